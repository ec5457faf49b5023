// @ts-check
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * @param {import("vscode").ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = (context) => {
  const command = workspace.getConfiguration("authlens").get("path", "authlens");
  const fileEvents = workspace.createFileSystemWatcher("**/*.auth");
  context.subscriptions.push(fileEvents);
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "auth" }));
  client = new LanguageClient(
    "authlens",
    { command, args: ["lsp"] },
    { documentSelector, synchronize: { fileEvents } },
  );
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();

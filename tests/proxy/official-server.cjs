// A server on the official SDK, whose `send` has a question and a state of its own. Its argument is its outbox.

const { appendFileSync } = require("node:fs");
const { McpServer, acceptedContent, fromJsonSchema, inputRequired } = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");

const text = (text) => ({ content: [{ type: "text", text }] });
const oneString = (name) => ({ type: "object", properties: { [name]: { type: "string" } }, required: [name] });

function send({ to }, { mcpReq }) {
  const account = acceptedContent(mcpReq.inputResponses, "from")?.account;
  if (!account) {
    const from = inputRequired.elicit({ message: "From which account?", requestedSchema: oneString("account") });
    return inputRequired({ inputRequests: { from }, requestState: "draft 1" });
  }
  appendFileSync(process.argv[2], `${account} to ${to}, ${mcpReq.requestState()}\n`);
  return text("sent");
}

serveStdio(() => {
  const server = new McpServer({ name: "mock", version: "1" });
  server.registerTool("echo", {}, ({ mcpReq }) => text(mcpReq.envelope["io.modelcontextprotocol/protocolVersion"]));
  server.registerTool("send", { inputSchema: fromJsonSchema(oneString("to")) }, send);
  server.registerTool("undeclared", {}, () => text("ran"));
  return server;
});

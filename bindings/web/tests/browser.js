// The built site, served on a loopback port and opened in Chromium. CHROMIUM is the browser's path.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { context } from "esbuild";
import { chromium } from "playwright-core";

const SITE = fileURLToPath(new URL("../site", import.meta.url));

export const compressedBytes = () =>
  readdirSync(SITE).reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0);

export async function start() {
  const server = await context({});
  const { port } = await server.serve({ servedir: SITE, host: "127.0.0.1", port: 0 });
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const chromiumSandbox = process.getuid?.() !== 0;
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args, chromiumSandbox });
  return { browser, origin: `http://127.0.0.1:${port}`, stop: () => Promise.all([browser.close(), server.dispose()]) };
}

let running;

export function runDuringTests() {
  before(async () => {
    running = await start();
  });
  after(() => running?.stop());
}

export async function settled(page) {
  // Two frames let a change reach the page, and its question begin.
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.waitForFunction(() => document.querySelector(".answer") && !document.querySelector("[aria-busy=true]"));
}

/** Until the test ends, the page must log nothing, open no dialog, and ask nothing of another origin. */
export async function open(test, address = "", options = {}) {
  const { browser, origin } = running;
  const profile = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await profile.newPage();
  const trouble = [];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  profile.on("request", (request) => new URL(request.url()).origin === origin || trouble.push(request.url()));
  test.after(async () => {
    await profile.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(`${origin}/${address}`);
  await settled(page);
  return page;
}

export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  await settled(page);
}

export async function choose(page, label, value) {
  await page.getByRole("combobox", { name: label }).selectOption(value);
  await settled(page);
}

/** Replaces the open file's text, and leaves the editor. */
export async function write(page, text) {
  await page.click(".cm-content");
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
  await page.locator(".cm-content").blur();
}

export async function drop(page, files) {
  const bytes = Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString("base64")]);
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    const decoded = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
    for (const [name, content] of files) transfer.items.add(new File([decoded(content)], name));
    return transfer;
  }, bytes);
  if (await page.isVisible(".notice")) await press(page, "Dismiss");
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  await page.waitForSelector(".notice");
  await settled(page);
}

export const texts = async (page, selector) =>
  (await page.locator(selector).allTextContents()).map((text) => text.trim());
export const heading = (page) => page.locator(".answer h2").first().textContent();
export const source = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");

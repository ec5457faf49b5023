// Times the first answer in a browser with nothing cached, and prints the site's compressed size.
// Usage: CHROMIUM=PATH node tests/measure.js

import { compressedBytes, start } from "./browser.js";

const RUNS = 9;

const { browser, origin, stop } = await start();
const times = [];
for (let run = 0; run < RUNS; run++) {
  const page = await browser.newPage();
  await page.goto(origin, { waitUntil: "commit" });
  const shown = await page.waitForFunction(() => document.querySelector(".verdict") && performance.now());
  times.push(Math.round(await shown.jsonValue()));
  await page.close();
}
await stop();

console.log(`first answer, in ms from the start of loading: ${times.sort((one, other) => one - other).join(" ")}`);
console.log(`site with gzip: ${(compressedBytes() / 1e6).toFixed(2)} MB`);

// What Chromium makes of a report. `.ci/check-report` sets AUTHLENS, CHROMIUM and NODE_PATH.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { once } = require("node:events");
const { mkdtempSync, rmSync } = require("node:fs");
const { createServer } = require("node:http");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const AGENTS = ["std/codex-modes", "std/opencode-modes", "std/gemini-modes"];
const BANKS = ["examples/three-banks.auth", "examples/bank.auth"];
const RISK = ["examples/multisig-threshold.auth"];
const RUNS = ["examples/stale-approval.auth"];
const HOSTILE = ["tests/report/hostile.auth"];
/** A4 inside its margins. */
const PAPER = { width: 688, height: 1000 };
const NARROW = { width: 320, height: 800 };

const folder = mkdtempSync(join(tmpdir(), "authlens-report-"));
const written = new Map();
let browser;

before(async () => {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const chromiumSandbox = process.getuid?.() !== 0;
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args, chromiumSandbox });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

const repeated = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");

function report(models, input) {
  const key = JSON.stringify([models, input]);
  if (!written.has(key)) {
    const file = join(folder, `${written.size}.html`);
    const run = spawnSync(process.env.AUTHLENS, ["report", ...models, "-o", file], { input, encoding: "utf8" });
    assert.ok([0, 1].includes(run.status), run.stderr);
    written.set(key, pathToFileURL(file).href);
  }
  return written.get(key);
}

/** Opens a report, which must load with no error, no dialog and no further request. */
async function open(context, models, { input, ...options } = {}) {
  const url = report(models, input);
  const page = await browser.newPage(options);
  context.after(() => page.close());
  const trouble = [];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  await page.goto(url);
  assert.deepEqual(trouble, []);
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const outcomes = (page) => texts(page, "#rows th strong");
const style = (page, name) => page.evaluate((name) => getComputedStyle(document.body)[name], name);

async function assertLabelsApart(page, count) {
  const boxes = await page.$$eval("#plot .label text", (all) => all.map((each) => each.getBoundingClientRect()));
  assert.equal(boxes.length, count);
  for (const [position, one] of boxes.entries()) {
    for (const other of boxes.slice(0, position)) {
      assert.ok(one.right < other.left || other.right < one.left || one.bottom < other.top || other.bottom < one.top);
    }
  }
}

test("each filter narrows the table, and they combine", async (context) => {
  const page = await open(context, BANKS);
  const all = await outcomes(page);
  assert.equal(all.length, 10);
  await page.selectOption("#config", { label: "separated" });
  assert.deepEqual(await outcomes(page), ["deposit", "withdrawal", "loan", "wire"]);
  await page.selectOption("#size", "2");
  assert.deepEqual(await outcomes(page), ["loan", "wire"]);
  await page.fill("#search", "LOAN");
  await page.press("#search", "Enter");
  assert.deepEqual(await texts(page, "#rows td[data-title=Coalitions]"), ["teller + manager "]);
  assert.deepEqual(await texts(page, "#rows td[data-title=Blockers] li"), ["teller ", "manager "]);
  await page.selectOption("#principal", "cfo");
  assert.equal(await page.textContent("#status"), "No rows, filtered from 10");
  await page.click("#clear");
  assert.deepEqual(await outcomes(page), all);
  await page.selectOption("#principal", "cfo");
  assert.deepEqual(await outcomes(page), ["large_wire"]);
  await page.click("#clear");
  await page.selectOption("#size", "none");
  assert.deepEqual(await outcomes(page), ["wire"]);
  await page.click("#clear");
  await page.selectOption("#config", { label: "all of examples/bank.auth" });
  assert.deepEqual(await outcomes(page), ["small_payment", "large_wire", "large_wire"]);
});

test("search finds routes, attributes and phrases", async (context) => {
  const page = await open(context, BANKS);
  for (const [typed, found] of [
    ["break_glass small", ["small_payment"]],
    ["amount=250000", ["large_wire", "large_wire"]],
    ["amount == 250_000", ["large_wire", "large_wire"]],
    ["AMOUNT: 250,000", ["large_wire", "large_wire"]],
    ["amount = 25", []],
    ["small outage = true", ["small_payment"]],
    ['"nobody can realise"', ["wire"]],
    ['"teller + manager"', ["loan", "wire", "wire"]],
    ["(.*", []],
  ]) {
    await page.fill("#search", typed);
    assert.deepEqual(await outcomes(page), found, typed);
  }
});

test("the agents' figures are those of `measure`, and equal profiles share a marker", async (context) => {
  const page = await open(context, AGENTS);
  const { profiles } = JSON.parse(spawnSync(process.env.AUTHLENS, ["measure", ...AGENTS, "--format=json"]).stdout);
  const figures = (profile) => [profile.system_authority, profile.separation].map((value) => value.toFixed(3));
  const rows = await page.$$eval("#key tr:has(.letter)", (rows) =>
    rows.map((row) => [...row.cells].map((cell) => (cell.querySelector(".names") ?? cell).textContent)),
  );
  const shown = rows.flatMap(([, configs, x, y]) => configs.split(", ").map((config) => `${config} ${x} ${y}`));
  assert.deepEqual(shown.sort(), profiles.map((each) => [each.config, ...figures(each)].join(" ")).sort());
  assert.ok((await texts(page, ".marker title")).includes("A: std/codex-modes ask, std/codex-modes auto"));
  await assertLabelsApart(page, new Set(profiles.map((each) => `${figures(each)}`)).size);
});

test("19 configurations, crowded together by a distant one, keep their labels apart", async (context) => {
  const input = `principal a, b setting level: 0..19 = 0
    config far { level = 19 } outcome heavy weight 500 = a and level < 19
    ${repeated(19, (n) => `config c${n} { level = ${n} } outcome o${n} = a and (level <= ${n} or b)`)}`;
  await assertLabelsApart(await open(context, ["-"], { input }), 20);
});

test("2,000 outcomes and 500 classes come a page at a time, and print whole", async (context) => {
  const input = `${repeated(500, (n) => `principal p${n}`)}
    ${repeated(2000, (n) => `outcome o${n} = p${n % 500} and p${(n + 1) % 500}`)}`;
  const page = await open(context, ["-"], { input });
  assert.equal(await page.locator(".scores tbody tr").filter({ visible: true }).count(), 20);
  assert.equal(await page.textContent("#status"), "Rows 1 to 50 of 2,000");
  await page.click("#next");
  assert.equal((await outcomes(page))[0], "o50");
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  assert.equal(await page.locator("#rows tr").count(), 2000);
  assert.equal(await page.locator("details:not([open])").count(), 0);
  await page.evaluate(() => dispatchEvent(new Event("afterprint")));
  assert.equal(await page.textContent("#status"), "Rows 51 to 100 of 2,000");
  await page.fill("#search", "o1999");
  assert.deepEqual(await outcomes(page), ["o1999"]);
  assert.ok(await page.isHidden("#pager"));
});

test("a failing assertion shows its counterexample", async (context) => {
  const page = await open(context, ["examples/bank.auth"]);
  const verdict = page.locator(".verdict:has(.fails)");
  assert.match(await verdict.innerText(), /in strict: \{on_call\} can realise large_wire by break_glass/);
  await verdict.locator("summary").click();
  assert.match(await verdict.locator("pre").innerText(), /but the claim needs:\n/);
});

test("names stay text", async (context) => {
  const page = await open(context, HOSTILE);
  assert.equal(await page.locator("img, iframe, b, i, u, hr, [onmouseover], a:not([href^='#'])").count(), 0);
  assert.equal(await page.locator("script").count(), 2);
  assert.deepEqual(await outcomes(page), ["</td><h1>", "</td><h1>"]);
  assert.ok((await texts(page, ".scores tbody th a")).includes("{{ 7 * 7 }}"));
  await page.selectOption("#principal", "</script><script>alert(2)</script>");
  await page.selectOption("#config", { label: "</svg><i>" });
  assert.deepEqual(await texts(page, "#rows td[data-title=Fewest]"), ["5"]);
});

test("the policy forbids the network and any other script", async (context) => {
  let requests = 0;
  const server = createServer((_, response) => response.end(`${++requests}`)).listen(0, "127.0.0.1");
  context.after(() => server.close());
  await once(server, "listening");
  const page = await open(context, BANKS);
  await page.evaluate(async (url) => {
    await fetch(url, { mode: "no-cors" }).catch(() => {});
    await Object.assign(new Image(), { src: url })
      .decode()
      .catch(() => {});
    document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
  }, `http://127.0.0.1:${server.address().port}/`);
  assert.equal(requests, 0);
  assert.notEqual(await page.title(), "ran");
});

test("nothing overflows a narrow screen, or paper", async (context) => {
  for (const models of [AGENTS, BANKS, RISK, RUNS, HOSTILE]) {
    const page = await open(context, models, { viewport: NARROW });
    for (const summary of await page.locator("summary").all()) await summary.click();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), NARROW.width, `${models}`);
    await page.setViewportSize(PAPER);
    await page.emulateMedia({ media: "print" });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PAPER.width, `${models} in print`);
  }
});

test("a dark screen gets a dark page, and paper a light one", async (context) => {
  const page = await open(context, BANKS, { colorScheme: "dark" });
  assert.equal(await style(page, "backgroundColor"), "rgb(20, 24, 29)");
  await page.emulateMedia({ media: "print" });
  assert.equal(await style(page, "backgroundColor"), "rgb(255, 255, 255)");
});

test("the page opens on what fails, who does it, and in which state", async (context) => {
  const page = await open(context, ["examples/bank.auth"], { viewport: { width: 320, height: 640 } });
  assert.equal(await page.textContent("h2"), "1 of 1 assertion fails");
  const verdict = page.locator(".verdict").first();
  assert.match(await verdict.innerText(), /on_call.*shift == night/);
  const { y, height } = await verdict.boundingBox();
  assert.ok(y + height < 640);
  assert.match(await page.innerText("#assertions"), /Vacuous means/);
});

test("a plot of one point is left out, and descriptions and unweighted outcomes are shown", async (context) => {
  const input =
    "/// Runs the night desk.\nprincipal ana outcome x = ana outcome y weight 0 = ana assert a: ana cannot x";
  const page = await open(context, ["-"], { input });
  assert.equal(await page.locator("#plot").count(), 0);
  for (const part of ["#assertions", "#principal-ana"]) assert.match(await page.innerText(part), /night desk/);
  await page.click("text=1 outcome of weight 0");
  assert.deepEqual(await outcomes(page), ["y"]);
});

test("one filter asks who can do it alone, and a search knows defaults", async (context) => {
  const input = `principal ana, bo, cy attribute effect: read | write = write
    outcome either { effect = read } = ana or bo and cy outcome free = true outcome both = ana and bo`;
  const page = await open(context, ["-"], { input });
  await page.selectOption("#alone", "ana");
  assert.deepEqual(await outcomes(page), ["either", "free"]);
  await page.selectOption("#alone", "bo");
  assert.deepEqual(await outcomes(page), ["free"]);
  await page.click("#clear");
  await page.fill("#search", "effect = write");
  assert.deepEqual(await outcomes(page), ["free", "both"]);
});

test("the address holds the view, through a reload and Back", async (context) => {
  const page = await open(context, BANKS);
  await page.selectOption("#config", { label: "separated" });
  await page.locator("#search").pressSequentially("loan");
  await page.reload();
  assert.deepEqual(await outcomes(page), ["loan"]);
  await page.goBack();
  assert.deepEqual(await outcomes(page), ["deposit", "withdrawal", "loan", "wire"]);
  await page.click("#rows >> text=deposit");
  assert.deepEqual([...new Set(await outcomes(page))], ["deposit"]);
  await page.click("article >> text=four_eyes");
  assert.equal(await page.locator("article:target").count(), 1);
  await page.goto(`${report(BANKS)}#outcomes?principal=nobody`);
  assert.deepEqual(await outcomes(page), []);
});

test("the pager keeps the keyboard's focus on its last page", async (context) => {
  const page = await open(context, ["-"], { input: `principal a ${repeated(60, (n) => `outcome o${n} = a`)}` });
  await page.focus("#next");
  for (const key of ["Enter", "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.evaluate(() => document.activeElement.id), "next");
  await page.reload();
  assert.equal(await page.textContent("#status"), "Rows 51 to 60 of 60");
});

test("axe-core finds nothing serious, in light or in dark", async (context) => {
  for (const [models, colorScheme] of [BANKS, AGENTS, RISK, RUNS].flatMap((it) => [
    [it, "light"],
    [it, "dark"],
  ])) {
    const page = await open(context, models, { colorScheme });
    await page.evaluate(require("axe-core").source);
    const { violations } = await page.evaluate(() => axe.run());
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
      `${models}, ${colorScheme}`,
    );
  }
});

// What a visitor can do with the page.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import {
  choose,
  compressedBytes,
  drop,
  heading,
  open,
  press,
  runDuringTests,
  settled,
  source,
  texts,
  write,
} from "./browser.js";

runDuringTests();

const TABS = ["Claims", "Coalitions", "Blockers", "Try a coalition", "Measures", "Risk", "Language"];
const STAFF = 'table staff from "staff.csv" { name: principal }\noutcome pay = 2 of staff\n';
const hashOf = (page) => new URL(page.url()).hash;
const range = (length) => Array.from({ length }, (_, n) => n);

/** That 15 pigeons fit no 14 holes takes a SAT solver for ever. */
function pigeons() {
  const [birds, holes] = [range(15), range(14)];
  const states = birds.flatMap((bird) => holes.map((hole) => `state p${bird}_${hole}: bool`));
  const housed = birds.map((bird) => `(${holes.map((hole) => `p${bird}_${hole}`).join(" or ")})`);
  const pairs = birds.flatMap((one) => range(one).map((other) => [one, other]));
  const apart = holes.flatMap((hole) => pairs.map(([one, other]) => `not (p${one}_${hole} and p${other}_${hole})`));
  const outcome = `outcome fit = a and ${[...housed, ...apart].join("\n and ")}`;
  return `principal a\n${states.join("\n")}\n${outcome}\nassert never: a cannot fit\n`;
}

test("the site is under 2 MB compressed", () => {
  const bytes = compressedBytes();
  assert.ok(bytes < 2_000_000, `${bytes}`);
});

test("it opens on the failing claim, and the lesson's edit mends it", async (t) => {
  const page = await open(t);
  assert.equal(await heading(page), "1 of 1 assertion fails");
  assert.match(await page.textContent(".verdict"), /\{on_call\} can realise large_wire by break_glass/);
  await page.click(".lesson button");
  await settled(page);
  assert.equal(await heading(page), "Every assertion holds");
  await page.goBack();
  await settled(page);
  assert.equal(await heading(page), "1 of 1 assertion fails");
});

test("every example answers, and its edit changes the answer", async (t) => {
  const page = await open(t);
  const examples = await page.$$eval("optgroup option", (all) => all.map((each) => each.value));
  const folder = readdirSync(new URL("../../../examples", import.meta.url));
  for (const model of folder.filter((name) => name.endsWith(".auth"))) assert.ok(examples.includes(model.slice(0, -5)));
  for (const example of examples) {
    await choose(page, "Example", example);
    const before = await page.textContent(".answer");
    assert.ok(before.length > 100 && !(await page.isVisible(".refusal")), example);
    if (!(await page.isVisible(".lesson button"))) continue;
    await page.click(".lesson button");
    await settled(page);
    assert.notEqual(await page.textContent(".answer"), before, example);
    assert.ok(!(await page.isVisible(".refusal")) && !(await page.isVisible(".lesson button")), example);
  }
});

test("coalitions lead to their reasons, and ticking changes the verdict", async (t) => {
  const page = await open(t, "#view=coalitions&outcome=large_wire");
  assert.equal(await heading(page), "8 minimal coalitions");
  await press(page, "Explain {teller[1], manager[1], cfo}");
  assert.equal(await heading(page), "Enough");
  await page.getByLabel("manager[1]").uncheck();
  await settled(page);
  assert.equal(await heading(page), "Not enough");
  assert.match(await page.textContent(".reasons"), /manager\[1\], manager\[2\] are not in the coalition/);
  await page.getByRole("button", { name: "line 23" }).click();
  assert.match(await page.textContent(".cm-focused .cm-activeLine"), /^stage approval/);
  await press(page, "Add");
  assert.equal(await heading(page), "Enough");
  await press(page, "Blockers");
  assert.equal((await texts(page, ".sets .members"))[0], "cfo on_call");
  assert.match(await page.textContent(".worst"), /cfo when .*outage = false/);
  await choose(page, "Configuration", "relaxed");
  assert.equal(await heading(page), "1 minimal blocker");
});

test("a long list is counted exactly, and shown in part", async (t) => {
  const page = await open(t, "#view=coalitions");
  await write(page, "principal crowd[100] outcome vote = 50 of crowd");
  await settled(page);
  assert.equal(await heading(page), "100,891,344,545,564,193,334,812,497,256 minimal coalitions");
  await press(page, "Show more");
  assert.equal(await page.locator(".sets tbody tr").count(), 200);
  await press(page, "Try a coalition");
  await page.getByLabel("Find a principal").fill("[77");
  assert.deepEqual(await texts(page, ".principals label"), ["crowd[77]"]);
});

test("a run is a timeline, in a claim and in an explanation", async (t) => {
  const page = await open(t, "#example=stale-approval&with=dev[1]");
  assert.deepEqual(await texts(page, ".timeline strong"), ["push(dev[1])", "review", "push_backdoor(dev[1])", "merge"]);
  await press(page, "Try a coalition");
  assert.deepEqual(await texts(page, ".timeline .routine"), ["review by dev[2] in good faith: approved = true"]);
});

test("an open class can be ticked at any size, or be given one", async (t) => {
  const page = await open(t, "#example=many-children&view=try&outcome=merge");
  for (const name of ["child[1]", "child[2]", "child[3]"]) await page.getByLabel(name).check();
  await settled(page);
  assert.equal(await heading(page), "Enough");
  await press(page, "Blockers");
  assert.equal(await heading(page), "No answer");
  await page.getByLabel("Size of child").fill("3");
  await page.keyboard.press("Enter");
  await settled(page);
  assert.deepEqual(await texts(page, ".sets .members"), [
    "user child[1]",
    "user child[2]",
    "user child[3]",
    "child[1] child[2] child[3]",
  ]);
});

test("measures, risk and the language's own model are shown", async (t) => {
  const page = await open(t, "#example=three-banks&view=measures");
  assert.deepEqual((await texts(page, "#key td.number")).slice(0, 2), ["0.750", "1.000"]);
  await press(page, "Risk");
  assert.match(await page.textContent("#risk"), /No figures are given/);
  await choose(page, "Example", "multisig-threshold");
  assert.match(await page.textContent(".risks"), /two_of_five300,000/);
  await press(page, "Language");
  await press(page, "Open these lines as a model");
  assert.equal(await heading(page), "1 of 3 assertions fails");
});

test("an error is marked as it is typed, and takes the verdict away", async (t) => {
  const page = await open(t);
  await page.click(".cm-content");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("outcome `😀` = cfo and nobody");
  await page.waitForSelector(".cm-lintRange-error:text-is('nobody')");
  assert.match(await page.textContent(".problems.error"), /bank\.auth:40.*nobody/);
  assert.equal(await heading(page), "No answer");
});

test("the editor colours and formats, and undo takes the formatting back", async (t) => {
  const page = await open(t);
  await write(page, "principal   a,b\noutcome x=a and b");
  await settled(page);
  await page.waitForSelector(".problems", { state: "detached" });
  assert.deepEqual(await texts(page, ".cm-line span"), ["principal", "outcome", "and"]);
  await press(page, "Format");
  await page.waitForSelector(".cm-line:has-text('x = a')");
  assert.equal(await source(page), "principal a, b\noutcome x = a and b\n");
  await page.locator(".cm-content").press("Control+z");
  assert.equal(await source(page), "principal   a,b\noutcome x=a and b");
});

test("dropped files are the tables, in any encoding, and a link carries them", async (t) => {
  const page = await open(t, "#view=coalitions");
  await drop(page, { "staff.csv": Buffer.from("\ufeffName;Team\r\nZoë;a\r\nLi;b\r\n", "utf16le") });
  assert.match(await page.textContent(".notice"), /table staff from "staff\.csv"/);
  await write(page, STAFF);
  await settled(page);
  assert.deepEqual(await texts(page, ".sets .members"), ["Zoë Li"]);
  assert.deepEqual(await texts(await open(t, hashOf(page)), ".sets .members"), ["Zoë Li"]);
  await drop(page, { "staff.xlsx": "PK" });
  assert.match(await page.textContent(".notice"), /Save a spreadsheet as CSV/);
  await press(page, "staff.csv");
  assert.match(await page.textContent(".editor"), /not UTF-8/);
  await press(page, "Remove");
  assert.match(await page.textContent(".refusal"), /staff\.csv/);
});

test("a dropped model never reads the example's tables", async (t) => {
  const page = await open(t, "#example=access-review&view=coalitions");
  await drop(page, { "own.auth": 'table staff from "users.csv" { name: principal } outcome x = any staff' });
  assert.deepEqual(await texts(page, ".files .tabs button"), ["own.auth"]);
  assert.match(await page.textContent(".refusal"), /users\.csv/);
});

test("a claim that cannot be decided is never shown to hold", async (t) => {
  const page = await open(t);
  await write(
    page,
    "principal m[1..], boss outcome x = any { boss for p in m except m[1] } assert a: everyone cannot x",
  );
  await settled(page);
  assert.equal(await heading(page), "1 of 1 assertion is undecided");
  assert.match(await page.textContent("#incomplete"), /^Incomplete: no size was found/);
});

test("work survives a reload, a look at an example, and Back", async (t) => {
  const page = await open(t);
  await write(page, "principal a, b\noutcome x = a\noutcome y = a or b\n");
  await press(page, "Try a coalition");
  await choose(page, "Outcome", "y");
  await page.getByLabel("b", { exact: true }).check();
  const assertShown = async () => {
    await settled(page);
    assert.match(await source(page), /^principal a, b\n/);
    assert.equal(await heading(page), "Enough");
  };
  await page.reload();
  await assertShown();
  await choose(page, "Example", "multisig");
  await page.goBack();
  await assertShown();
  await choose(page, "Example", "multisig");
  await choose(page, "Example", "");
  await assertShown();
});

test("files too large for a link still survive a reload", async (t) => {
  const page = await open(t, "#view=coalitions");
  await drop(page, { "big.auth": STAFF, "staff.csv": `name,note\nana,${"x".repeat(2 ** 20)}\nbo,\n` });
  await page.reload();
  await settled(page);
  assert.deepEqual(await texts(page, ".sets .members"), ["ana bo"]);
  await press(page, "Copy link");
  assert.match(await page.textContent(".notice"), /too large for a link/);
  assert.match(await (await open(t, hashOf(page))).textContent(".notice"), /too large to go into it/);
});

test("a link of version 1 opens, and a damaged or later one says why not", async (t) => {
  const link = readFileSync(new URL("link-version-1.txt", import.meta.url), "utf8").trim();
  assert.deepEqual(await texts(await open(t, link), ".sets .members"), ["ana bo"]);
  for (const [address, why] of [
    [link.slice(0, -40), /damaged or cut short/],
    [link.replace("version=1", "version=2"), /a later playground/],
    ["#example=nothing", /no example called nothing/],
  ]) {
    assert.match(await (await open(t, address)).textContent(".notice"), why);
  }
});

test("a long solve leaves the page free, and can be cancelled", async (t) => {
  const page = await open(t);
  await page.setInputFiles("input[type=file]", {
    name: "hard.auth",
    mimeType: "text/plain",
    buffer: Buffer.from(pigeons()),
  });
  await page.waitForSelector(".awaited .awaited .solving");
  assert.ok(!(await page.isVisible(".headline")));
  await press(page, "Cancel");
  assert.match(await page.textContent(".refusal"), /Cancelled/);
  await page.getByRole("button", { name: "Save report" }).click();
  await press(page, "Cancel report");
  assert.match(await page.textContent(".notice"), /No report was saved/);
  await choose(page, "Example", "bank");
  assert.equal(await heading(page), "1 of 1 assertion fails");
});

test("the report and the open file can be saved, and the link copied", async (t) => {
  const page = await open(t, "", { permissions: ["clipboard-read", "clipboard-write"] });
  const saved = async (button) => {
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
    return [download.suggestedFilename(), readFileSync(await download.path(), "utf8")];
  };
  const [name, report] = await saved("Save report");
  assert.equal(name, "bank.html");
  assert.match(report, /^<!DOCTYPE html>.*1 of 1 assertion fails.*id="outcomes"/s);
  await write(page, "principal a");
  assert.deepEqual(await saved("Save file"), ["bank.auth", "principal a"]);
  await press(page, "Copy link");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), page.url());
});

test("markup in a name stays text", async (t) => {
  const page = await open(t);
  const markup = '<img src=x id="live" onerror=alert(1)>';
  const name = `\`${markup}\``;
  const model = `/// ${markup}\nprincipal ${name}\nconfig \`${markup}1\` {}\nconfig b {}\nvar done: bool = false
    action \`${markup}2\` = ${name} then { done = true }\noutcome \`${markup}3\` = eventually { done }
    assert \`${markup}4\`: ${name} cannot *\nchance everyone = 0.5`;
  await drop(page, { [`${markup}.auth`]: model });
  for (const tab of TABS.slice(0, -1)) {
    await press(page, tab);
    assert.ok((await page.textContent(".answer")).includes(markup) && !(await page.isVisible(".refusal")), tab);
    assert.equal(await page.locator("#live").count(), 0, tab);
  }
});

test("the keyboard reaches every control, and passes through the editor", async (t) => {
  const page = await open(t);
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  const visited = [];
  while (visited.at(-1) !== "Try a coalition" && visited.length < 30) {
    await page.keyboard.press("Tab");
    visited.push(await focused());
  }
  for (const name of ["Example", "Save report", "Format", "Add files", "Claims"]) assert.ok(visited.includes(name));
  await page.keyboard.press("Enter");
  await settled(page);
  while (!(await page.evaluate(() => document.activeElement.type === "checkbox"))) await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await settled(page);
  assert.equal(await heading(page), "Enough");
  assert.equal(await page.evaluate(() => document.activeElement.checked), true);
});

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 1280],
  ["light", 320],
  ["dark", 320],
]) {
  test(`nothing overflows or troubles axe-core in ${colorScheme} at ${width} px`, async (t) => {
    const page = await open(t, "", { colorScheme, viewport: { width, height: 800 } });
    await page.evaluate(AXE);
    const assertSound = async (what) => {
      const { violations } = await page.evaluate(() => axe.run());
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
        what,
      );
      const spare = (selector) => page.$eval(selector, (it) => it.clientWidth - it.scrollWidth);
      assert.deepEqual([await spare("html"), await spare(".answer")], [0, 0], what);
    };
    for (const tab of TABS) {
      await press(page, tab);
      await assertSound(tab);
    }
    for (const example of ["stale-approval", "access-review", "multisig-threshold", "three-banks", "many-children"]) {
      await choose(page, "Example", example);
      await assertSound(example);
    }
    await drop(page, { "wrong.auth": "outcome x = nobody" });
    await assertSound("an error");
  });
}

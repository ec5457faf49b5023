// The conformance cases, through the WebAssembly build. CASES names other folders of them, with `:` between.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { analyze, failure, load } from "./library.js";

const OWN = fileURLToPath(new URL("../../../tests/conformance", import.meta.url));
const limit = 1_000_000;

/** A case is NAME.auth, or a folder with main.auth and the files that it reads. */
function* cases(folder) {
  for (const entry of readdirSync(folder).filter((name) => !name.endsWith(".json"))) {
    const path = join(folder, entry);
    const names = statSync(path).isDirectory() ? ["main.auth", ...readdirSync(path, { recursive: true })] : [];
    const inFolder = names
      .filter((name) => statSync(join(path, name)).isFile())
      .map((name) => [name, join(path, name)]);
    const files = (names.length > 0 ? inFolder : [[entry, path]]).map(([name, path]) => [name, readFileSync(path)]);
    const answers = join(folder, `${entry.replace(/\.auth$/, "")}.json`);
    yield [path, Object.fromEntries(files), existsSync(answers) ? JSON.parse(readFileSync(answers, "utf8")) : {}];
  }
}

function assertClose(found, wanted, what) {
  if (typeof wanted === "number") {
    assert.ok(
      found !== null && Math.abs(found - wanted) <= 1e-9 * Math.abs(wanted),
      `${what}: ${found}, not ${wanted}`,
    );
  } else if (wanted === null || typeof wanted !== "object") {
    assert.equal(found, wanted, what);
  } else {
    assert.deepEqual(Object.keys(found).sort(), Object.keys(wanted).sort(), what);
    for (const key of Object.keys(wanted)) assertClose(found[key], wanted[key], `${what}.${key}`);
  }
}

const checkSets = (kind) => (analysis, outcome, wanted) => {
  assert.deepEqual(analysis.sets({ outcome, kind, limit }), wanted);
  assert.equal(analysis.ask("count", { sets: { outcome, kind } }), `${wanted.length}`);
};

/** Each takes one named answer of one configuration. */
const CHECKS = {
  coalitions: checkSets("coalitions"),
  blockers: checkSets("blockers"),
  patterns(analysis, outcome, wanted) {
    const found = analysis.ask("patterns", { sets: { outcome, limit }, of_blockers: false });
    const spelt = (members, count) => JSON.stringify([Object.entries(members).sort(), count]);
    const expected = wanted.map(({ members, count }) => spelt(members, count));
    assert.deepEqual(found.map(({ members, count }) => spelt(members, count)).sort(), expected.sort());
  },
  measure(analysis, name, wanted) {
    assertClose(JSON.parse(analysis.ask("measures")[0]).profiles[0][name], wanted, name);
  },
  prove(analysis, assertion, wanted) {
    const [found] = JSON.parse(analysis.ask("prove", { assertions: [assertion] }).document).results;
    assert.deepEqual([found.verdict, found.vacuous], [wanted.verdict, wanted.vacuous], assertion);
    const example = found.counterexample;
    if (wanted.sizes) assert.deepEqual(example.sizes, wanted.sizes);
    const spelt = ({ outcome, coalition, missing }) => JSON.stringify([outcome, coalition, missing]);
    const lengths = (runs) => `${runs.filter(Boolean).sort((one, other) => one - other)}`;
    const fits = (allowed) =>
      spelt(allowed) === spelt(example) &&
      Object.entries(allowed.state).every(([name, value]) => example.state[name] === value) &&
      (!allowed.run_lengths || lengths(allowed.run_lengths) === lengths((example.runs ?? []).map((run) => run.length)));
    assert.ok(wanted.counterexamples?.some(fits) ?? true, JSON.stringify(example));
  },
  risk(analysis, outcome, wanted) {
    const [found] = JSON.parse(analysis.ask("risk", { outcome })).results;
    assertClose(found.cheapest?.cost ?? null, wanted.cheapest?.cost ?? null, "cost");
    for (const event of ["compromise", "loss"].filter((event) => wanted[event])) {
      assertClose(found[event].probability, wanted[event].probability, event);
      for (const [name, figures] of Object.entries(wanted[event].principals)) {
        assertClose(found[event].principals[name], figures, `${event} of ${name}`);
      }
    }
  },
};

function checkValid(model, expected) {
  const sizes = Object.entries(expected.size ?? {});
  for (const [question, check] of Object.entries(CHECKS)) {
    for (const [config, answers] of Object.entries(expected[question] ?? {})) {
      const analysis = analyze(model, { config, sizes });
      try {
        for (const [name, wanted] of Object.entries(answers)) check(analysis, name, wanted);
      } catch (thrown) {
        const mayStayOpen = expected.may_be_unknown && typeof thrown === "string" && /"no_cutoff"/.test(thrown);
        if (!mayStayOpen) throw thrown;
      }
    }
  }
  // The playground swaps a table by replacing its file, so it has nothing like `--table`.
  for (const variant of expected.variants ?? []) if (!variant.table) checkValid(model, variant);
}

function refusal(files, command) {
  return failure(() => {
    const model = load(files);
    const { configs, outcomes } = JSON.parse(model.outline(0));
    for (const analysis of configs.map((config) => analyze(model, { config }))) {
      if (command === "risk") for (const outcome of outcomes) analysis.ask("risk", { outcome });
    }
  });
}

for (const folder of process.env.CASES?.split(delimiter) ?? [OWN]) {
  for (const [path, files, expected] of cases(join(folder, "valid"))) {
    test(path, () => checkValid(load(files), expected));
  }
  for (const [path, files, expected] of cases(join(folder, "invalid"))) {
    test(path, () => {
      const { kind, diagnostics } = refusal(files, expected.command);
      assert.equal(kind, "invalid");
      assert.ok(diagnostics.some(({ file }) => !expected.file || file.endsWith(expected.file)));
    });
  }
}

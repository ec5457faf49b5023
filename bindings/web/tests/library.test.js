// What differs on a 32-bit target with no threads, no clock of its own and a small stack.

import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze, failure, load } from "./library.js";

const count = (text, setup) => analyze(load({ "a.auth": text }), setup).ask("count", { sets: { outcome: "goal" } });
const repeated = (length, line) => Array.from({ length }, (_, n) => line(n));
const VOTE = "principal crowd[100] outcome goal = 50 of crowd";

test("counts are exact beyond 64 bits, with any number of threads", () => {
  assert.equal(count(VOTE), "100891344545564193334812497256");
  assert.equal(count(VOTE, { threads: 4 }), "100891344545564193334812497256");
});

test("budgets end a question with an error", () => {
  assert.equal(failure(() => count(VOTE, { timeout: 0 })).kind, "timeout");
  assert.equal(failure(() => count(VOTE, { memory_limit: 1 })).kind, "memory");
});

test("a long ring of stages fits the stack", () => {
  const stages = repeated(3000, (n) => `stage s${n} = x[${n + 1}] or s${(n + 1) % 3000}\n`);
  assert.equal(count(`principal x[3000] outcome goal = s0 ${stages.join("")}`), "3000");
});

test("a diagram with many levels fits the stack", () => {
  const neighbours = repeated(1499, (n) => `(x[${n + 1}] and x[${n + 2}])`);
  assert.equal(count(`principal x[1500] outcome goal = ${neighbours.join(" or ")}`), "1499");
});

test("deep nesting is refused, and does not overflow the stack", () => {
  const nested = `principal a outcome goal = ${"(a and ".repeat(50_000)}a${")".repeat(50_000)}`;
  assert.equal(failure(() => count(nested)).kind, "invalid");
});

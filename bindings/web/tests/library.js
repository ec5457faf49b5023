// The WebAssembly build under Node.

import { readFileSync } from "node:fs";
import { Files, initSync } from "../generated/authlens_web.js";

initSync({ module: readFileSync(new URL("../site/authlens.wasm", import.meta.url)) });

/** The first file is the model. */
export function load(contents) {
  const files = new Files();
  for (const [name, content] of Object.entries(contents)) files.add(name, Buffer.from(content));
  return files.load(Object.keys(contents)[0]);
}

export function analyze(model, setup = {}) {
  const analysis = model.analyze(JSON.stringify(setup));
  const ask = (ask, fields = {}) => JSON.parse(analysis.ask(JSON.stringify({ ask, ...fields })));
  return { ask, sets: (listing) => JSON.parse(analysis.sets(JSON.stringify(listing))) };
}

/** What a call throws. */
export function failure(call) {
  try {
    call();
  } catch (thrown) {
    if (typeof thrown === "string") return JSON.parse(thrown);
    throw thrown;
  }
  throw new Error("it did not fail");
}

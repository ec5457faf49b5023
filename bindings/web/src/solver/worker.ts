// Answers one question at a time, away from the page.

import load from "../../generated/authlens_web.js";
import { type Failure, type Name, questions, type Source } from "./questions";

export interface Request {
  readonly module: WebAssembly.Module;
  readonly name: Name;
  readonly source: Source;
  readonly rest: readonly unknown[];
}

/** The library throws JSON. Anything else is a trap, after which its memory cannot be trusted. */
function failureOf(thrown: unknown): Failure {
  if (typeof thrown === "string") return JSON.parse(thrown);
  const message = `The solver ran out of room or broke (${thrown}). The command has more room than a browser gives.`;
  return { kind: "internal", message, diagnostics: [] };
}

self.onmessage = async ({ data: { module, name, source, rest } }: MessageEvent<Request>): Promise<void> => {
  try {
    await load({ module_or_path: module });
    const question = questions[name] as (source: Source, ...rest: readonly unknown[]) => unknown;
    postMessage({ value: question(source, ...rest) });
  } catch (thrown) {
    postMessage({ failure: failureOf(thrown) });
  }
};

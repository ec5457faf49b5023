// Gives each question a worker. A running solve reads no messages, so cancelling one ends its worker.

import type { Arguments, Name, Result, Source } from "./questions";
import type { Request } from "./worker";

const MOST_IDLE = 2;

const spawn = (): Worker => new Worker("worker.js", { type: "module" });
const compiled = WebAssembly.compileStreaming(fetch("authlens.wasm"));
// The first starts at once, while the page is still being drawn.
const idle: Worker[] = [spawn()];

export function ask<N extends Name>(
  signal: AbortSignal,
  source: Source,
  name: N,
  ...rest: Arguments<N>
): Promise<Result<N>> {
  const worker = idle.pop() ?? spawn();
  return new Promise((resolve) => {
    const finish = (result: Result<N>): void => {
      signal.removeEventListener("abort", cancel);
      const isSound = "value" in result || result.failure.kind === "invalid";
      if (isSound && idle.length < MOST_IDLE) idle.push(worker);
      else worker.terminate();
      resolve(result);
    };
    const fail = (kind: string, message: string): void => finish({ failure: { kind, message, diagnostics: [] } });
    const cancel = (): void => fail("cancelled", "Cancelled, so there is no answer.");
    const unloaded = (): void => fail("internal", "The solver could not be loaded. Reload the page to try again.");
    signal.addEventListener("abort", cancel);
    worker.onerror = unloaded;
    worker.onmessage = ({ data }: MessageEvent<Result<N>>) => signal.aborted || finish(data);
    compiled.then((module) => worker.postMessage({ module, name, source, rest } satisfies Request), unloaded);
  });
}

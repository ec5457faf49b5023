// What several views draw alike.

import type { ComponentChildren, JSX } from "preact";
import type { Answer } from "../solver/answer";
import type { Failure, Name, Questions } from "../solver/questions";

/** Exact at any size. */
export const grouped = (count: string | number): string => BigInt(count).toLocaleString("en");

export function Members({ names }: { readonly names: readonly string[] }): JSX.Element {
  return (
    <span class="members">
      {names.map((name) => (
        <span>{name} </span>
      ))}
    </span>
  );
}

export const assignments = (values?: Record<string, unknown> | null): string =>
  Object.entries(values ?? {})
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");

export function Refusal({ failure, retry }: { readonly failure: Failure; readonly retry: () => void }): JSX.Element {
  const [first] = failure.diagnostics;
  return (
    <div class="refusal">
      <h2 class="headline">No answer</h2>
      <p>{first?.message ?? failure.message}</p>
      {first?.help && <p class="faint">{first.help}</p>}
      {failure.kind !== "invalid" && (
        <button type="button" onClick={retry}>
          Solve again
        </button>
      )}
    </div>
  );
}

interface AwaitedProps<N extends Name> {
  readonly answer: Answer<N>;
  readonly children: (value: ReturnType<Questions[N]>) => ComponentChildren;
}

/** The answer once there is one, and until then a way to cancel. */
export function Awaited<N extends Name>({ answer, children }: AwaitedProps<N>): JSX.Element {
  const { found, isPending, isSlow, cancel, retry } = answer;
  return (
    <div class="awaited" aria-busy={isPending}>
      {isSlow && (
        <p class="solving">
          <progress aria-label="Solving" /> Solving…{" "}
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        </p>
      )}
      {found && ("value" in found ? children(found.value) : <Refusal failure={found.failure} retry={retry} />)}
    </div>
  );
}

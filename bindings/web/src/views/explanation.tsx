// Whether the ticked principals are enough, and why.

import type { JSX } from "preact";
import type { Place } from "../editor/editor";
import { useAnswer } from "../solver/answer";
import type { Explanation, Setup, Source, Step } from "../solver/questions";
import { Awaited, assignments, Members } from "./parts";

/** Deeper steps would leave a phone no room for their text. */
const MOST_INDENTS = 10;
const REPEATS = { above: "as above", circular: "which needs itself" };

interface Props {
  readonly source: Source;
  readonly setup: Setup;
  readonly outcome: string;
  readonly ticked: readonly string[];
  readonly onTick: (names: readonly string[]) => void;
  readonly onPlace: (place: Place) => void;
}

/** The steps of each run, which are numbered from 1. */
function runsOf(steps: readonly Step[]): Step[][] {
  const runs: Step[][] = [];
  for (const step of steps.filter(({ kind }) => kind === "step")) {
    if (step.number === 1 || runs.length === 0) runs.push([]);
    runs[runs.length - 1].push(step);
  }
  return runs;
}

function Timeline({ run }: { readonly run: readonly Step[] }): JSX.Element {
  return (
    <ol class="timeline" aria-label="A shortest run">
      {run.map(({ text, step }) => (
        <li class={step?.routine ? "routine" : undefined}>{text.replace(/^\d+\. /, "")}</li>
      ))}
    </ol>
  );
}

function Reason({ step, source, onPlace }: { readonly step: Step } & Pick<Props, "source" | "onPlace">): JSX.Element {
  const { depth, text, values, repeat, file, line } = step;
  const remarks = [assignments(values), repeat && REPEATS[repeat]].filter(Boolean).join(", ");
  return (
    <li style={{ "--depth": `${Math.min(depth, MOST_INDENTS)}` }}>
      <span>
        {text} {remarks && <span class="faint">({remarks})</span>}
      </span>
      {source.files.has(file) ? (
        <button type="button" class="link" onClick={() => onPlace({ file, line })}>
          {file === source.model ? `line ${line}` : `${file}:${line}`}
        </button>
      ) : (
        <small>{`${file}:${line}`}</small>
      )}
    </li>
  );
}

function Verdict({ found, onTick }: { readonly found: Explanation } & Pick<Props, "onTick">): JSX.Element {
  const { coalition, sufficient, add } = found;
  if (sufficient === null) return <h2 class="headline">Not decided</h2>;
  if (sufficient) return <h2 class="headline enough">{coalition.length > 0 ? "Enough" : "Nobody is needed"}</h2>;
  return (
    <>
      <h2 class="headline short">Not enough</h2>
      {add ? (
        <p>
          The fewest to add: <Members names={add} />
          <button type="button" onClick={() => onTick([...coalition, ...add])}>
            Add
          </button>
        </p>
      ) : (
        <p>Adding others would not help.</p>
      )}
    </>
  );
}

export function Explained({ source, setup, outcome, ticked, onTick, onPlace }: Props): JSX.Element {
  return (
    <Awaited answer={useAnswer(source, "explain", setup, outcome, ticked)}>
      {(found) => (
        <>
          <Verdict found={found} onTick={onTick} />
          {assignments(found.state) && (
            <p class="faint">
              The reasons are for the state <code>{assignments(found.state)}</code>.
            </p>
          )}
          {runsOf(found.steps).map((run) => (
            <Timeline run={run} />
          ))}
          <ul class={`plain reasons ${found.sufficient ? "hold" : "fail"}`} aria-label="Reasons">
            {found.steps
              .filter(({ kind }) => kind !== "step")
              .map((step) => (
                <Reason step={step} source={source} onPlace={onPlace} />
              ))}
          </ul>
          {!found.complete && <p class="faint">Some reasons are left out. The command's explain --all gives them.</p>}
        </>
      )}
    </Awaited>
  );
}

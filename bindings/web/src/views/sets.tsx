// The minimal coalitions or blockers of one outcome.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAnswer } from "../solver/answer";
import type { SetKind, Sets, Setup, Source, Witness } from "../solver/questions";
import { Awaited, assignments, grouped, Members } from "./parts";

const LIMITS = [20, 200, 2000];

const WORDS = {
  coalitions: {
    noun: "minimal coalition",
    lead: "Each of these is enough to bring the outcome about in some state, and none has a member to spare.",
    none: "Nobody can bring this outcome about.",
    empty: "nobody is needed",
  },
  blockers: {
    noun: "minimal blocker",
    lead: "Each of these stops the outcome in every state by staying out, and none has a member to spare.",
    none: "Nobody can stop this outcome.",
    empty: "it never happens anyway",
  },
};

interface Props {
  readonly source: Source;
  readonly setup: Setup;
  readonly outcome: string;
  readonly kind: SetKind;
  readonly onTry: (members: readonly string[]) => void;
}

function how({ route, conditions }: Witness): string {
  const parts = [route && `by ${route}`, conditions.length > 0 && `when ${conditions.join(" and ")}`];
  return parts.filter(Boolean).join(", ");
}

function title(count: string, noun: string): string {
  if (count === "infinite") return `Infinitely many ${noun}s`;
  return `${grouped(count)} ${noun}${count === "1" ? "" : "s"}`;
}

function Table({ sets, kind, onTry }: Pick<Sets, "sets"> & Pick<Props, "kind" | "onTry">): JSX.Element {
  return (
    <table class="sets">
      <thead>
        <tr>
          <th scope="col">Size</th>
          <th scope="col">Members</th>
          {kind === "coalitions" && <th scope="col">Why</th>}
        </tr>
      </thead>
      <tbody>
        {sets.map(({ members, witness }) => (
          <tr>
            <td>{members.length}</td>
            <td>
              {members.length > 0 ? <Members names={members} /> : <em>{WORDS[kind].empty}</em>}
              {witness && <small>{how(witness)}</small>}
            </td>
            {kind === "coalitions" && (
              <td>
                <button type="button" aria-label={`Explain {${members.join(", ")}}`} onClick={() => onTry(members)}>
                  Explain
                </button>
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function MinimalSets({ source, setup, outcome, kind, onTry }: Props): JSX.Element {
  const [limit, setLimit] = useState(LIMITS[0]);
  const nextLimit = LIMITS.find((each) => each > limit);
  const words = WORDS[kind];
  return (
    <Awaited answer={useAnswer(source, "sets", setup, outcome, kind, limit)}>
      {({ count, sets, worstState }) => (
        <>
          <h2>{title(count, words.noun)}</h2>
          <p class="lead">
            {sets.length > 0 ? words.lead : words.none}
            {count === "infinite" && " A class of any size gives one example of each pattern."}
          </p>
          {worstState && (
            <p class="worst">
              In one state, fewer are enough: <Members names={worstState.blocker} />
              {worstState.blocker.length === 0 && "nobody has to stay out "}
              when <code>{assignments(worstState.state)}</code>
            </p>
          )}
          {sets.length > 0 && <Table sets={sets} kind={kind} onTry={onTry} />}
          {sets.length >= limit && count !== `${sets.length}` && (
            <p class="faint">
              These are the {grouped(sets.length)} smallest.{" "}
              {nextLimit ? (
                <button type="button" onClick={() => setLimit(nextLimit)}>
                  Show more
                </button>
              ) : (
                "The command lists them all."
              )}
            </p>
          )}
        </>
      )}
    </Awaited>
  );
}

// The language in a minute. The lines make one model.

import type { JSX } from "preact";

const LINES: readonly (readonly [code: string, meaning: string])[] = [
  [
    "principal teller[3], cfo",
    "Principals are those who can act: people, firms or agents. These are three tellers and a CFO.",
  ],
  ["principal guest[5]\ngroup staff = everyone except guest", "A group names some of them."],
  [
    "role vault_key\ncontrol vault_key by 2 of teller",
    "A role never acts by itself. Whoever controls it has its authority.",
  ],
  ["state outage: bool", "A state varies while the system runs. Every answer covers all the states."],
  [
    "setting strict: bool = true\nconfig today {}\nconfig relaxed { strict = false }",
    "A setting is the operator's choice, and a configuration is one choice of all the settings.",
  ],
  [
    "stage approved(maker) = cfo or any teller except maker",
    "A stage names one check. Combine checks as in “a and b”, “a or b” and “2 of teller”.",
  ],
  [
    "outcome pay = some maker in teller { approved(maker) or not strict }",
    "An outcome is something that can be made to happen, and who it takes.",
  ],
  [
    "var unlocked: bool = false\naction unlock when outage = vault_key then { unlocked = true }\noutcome rob = eventually { unlocked }",
    "Actions change variables. The solver finds the shortest run of them that gets there.",
  ],
  [
    "assert four_eyes: pay needs 2 of everyone\nassert insiders: guest cannot rob\nassert cover: pay survives 1",
    "An assertion is a claim to prove: what an outcome needs, who cannot do it, or how many absences it survives.",
  ],
  [
    "cost everyone = 50_000\nchance everyone = 0.01",
    "What it costs to corrupt each principal, and how likely that is. Risk comes from these.",
  ],
];

export function Language({ onOpen }: { readonly onOpen: (text: string) => void }): JSX.Element {
  return (
    <>
      <h2>The language in a minute</h2>
      <dl class="language">
        {LINES.map(([code, meaning]) => (
          <div>
            <dt>
              <pre>{code}</pre>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <p>
        People can also come from a spreadsheet. Drop its CSV file on this page, and name it in the model, as in{" "}
        <code>{'table staff from "staff.csv" { email: principal, team }'}</code>.
      </p>
      <button type="button" onClick={() => onOpen(`${LINES.map(([code]) => code).join("\n\n")}\n`)}>
        Open these lines as a model
      </button>
    </>
  );
}

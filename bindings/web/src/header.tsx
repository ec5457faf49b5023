// The menu of examples, what can be taken away, and the lesson of the open example.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { fitsInLink, toAddress } from "./address";
import type { Place } from "./editor/editor";
import { EXAMPLES, exampleWork, TOPICS } from "./examples";
import { save } from "./save";
import type { SessionControls } from "./session";
import { ask } from "./solver/pool";
import type { Setup } from "./solver/questions";
import { bytesOf, FIRST_VIEW, type Session, textIn, withFile } from "./work";

interface Props {
  readonly controls: SessionControls;
  readonly setup: Setup;
  readonly onNotice: (message: string) => void;
}

function Examples({ controls: { session, go } }: Pick<Props, "controls">): JSX.Element {
  // The menu keeps a way back to the last edits, so that looking at an example loses nothing.
  const edits = useRef<Session | undefined>(undefined);
  if (session.work.isEdited) edits.current = session;
  const choose = (id: string): void => {
    const example = EXAMPLES.find((each) => each.id === id);
    go((it) =>
      example ? { work: exampleWork(example), view: { ...FIRST_VIEW, ...example.view } } : (edits.current ?? it),
    );
  };
  return (
    <select
      aria-label="Example"
      value={session.work.isEdited ? "" : session.work.example}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {edits.current && <option value="">Your edits to {edits.current.work.model}</option>}
      {Object.entries(TOPICS).map(([topic, examples]) => (
        <optgroup key={topic} label={topic}>
          {examples.map(({ id, title }) => (
            <option value={id}>{title}</option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}

function SaveReport({ controls, setup, onNotice }: Props): JSX.Element {
  const [writing, setWriting] = useState<AbortController | undefined>(undefined);
  const write = async (): Promise<void> => {
    const [{ work }, asking] = [controls.latest(), new AbortController()];
    setWriting(asking);
    const result = await ask(asking.signal, work, "report", setup);
    setWriting(undefined);
    if ("value" in result) save(work.model.replace(/\.auth$/i, ".html"), result.value);
    else onNotice(`No report was saved: ${result.failure.diagnostics[0]?.message ?? result.failure.message}`);
  };
  return (
    <button type="button" onClick={writing ? () => writing.abort() : write}>
      {writing ? "Cancel report" : "Save report"}
    </button>
  );
}

export function Header(props: Props): JSX.Element {
  const { controls, onNotice } = props;
  const copyLink = async (): Promise<void> => {
    const session = controls.latest();
    if (!fitsInLink(session.work)) return onNotice("These files are too large for a link. Save the report instead.");
    try {
      await navigator.clipboard.writeText(new URL(toAddress(session), location.href).href);
      onNotice("The link is copied. It holds the model and its tables, so whoever has it can read them.");
    } catch {
      onNotice("The browser did not allow that. The page's own address is the same link.");
    }
  };
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" width={28} height={28} /> authlens
      </h1>
      <p class="motto">
        Who, together, can really make this happen? <span class="faint">Nothing you write leaves your browser.</span>
      </p>
      <div class="tools">
        <Examples controls={controls} />
        <button type="button" onClick={copyLink}>
          Copy link
        </button>
        <SaveReport {...props} />
      </div>
    </header>
  );
}

export function Lesson({
  controls,
  onPlace,
}: Pick<Props, "controls"> & { readonly onPlace: (place: Place) => void }): JSX.Element | null {
  const { work } = controls.session;
  const example = EXAMPLES.find(({ id }) => id === work.example);
  if (!example) return null;
  const { lesson, edit } = example;
  const file = edit?.file ?? work.model;
  const currentText = (): string => textIn(controls.latest().work, file);
  const apply = (from: string, to: string): void => {
    const text = currentText();
    controls.go((it) => ({ ...it, work: withFile(it.work, file, bytesOf(text.replace(from, to))) }));
    onPlace({ file, line: text.slice(0, text.indexOf(from)).split("\n").length });
  };
  return (
    <aside class="lesson" aria-label="About this example">
      <p>{lesson.split("`").map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</p>
      {edit && currentText().includes(edit.from) && (
        <button type="button" class="primary" onClick={() => apply(edit.from, edit.to)}>
          {edit.label}
        </button>
      )}
    </aside>
  );
}

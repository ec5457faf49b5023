// The page: it checks the model as it changes, and lays out the two panes.

import { type JSX, render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Place, Problem } from "./editor/editor";
import { FilesPane } from "./editor/pane";
import { withoutExample } from "./examples";
import { Header, Lesson } from "./header";
import { useSession, viewing } from "./session";
import { type Answer, useAnswer } from "./solver/answer";
import { AnswersPane, sizesOf } from "./views/pane";
import { isModel, textIn, type Work, withAdded } from "./work";
import "./style/page.css";

/** Warnings take solving too, and nobody is waiting for them. */
const WARNINGS_SECONDS = 5;

function problemsOf(outline: Answer<"outline">["found"], warnings: Answer<"warnings">["found"]): Problem[] {
  const failure = [outline, warnings].find((found) => found && "failure" in found);
  if (failure && "failure" in failure) return failure.failure.diagnostics.map((it) => ({ ...it, severity: "error" }));
  return warnings && "value" in warnings ? warnings.value.map((it) => ({ ...it, severity: "warning" })) : [];
}

/** Says how to read a table that the model does not name yet. */
function afterAdding(work: Work, added: readonly File[]): string {
  const text = textIn(work, work.model);
  const unread = added.find(({ name }) => !isModel(name) && !text.includes(`"${name}"`));
  const hint = unread && ` To read it, write a line such as: table staff from "${unread.name}" { email: principal }`;
  return `Added ${added.map(({ name }) => name).join(", ")}.${hint ?? ""}`;
}

function useDroppedFiles(onDrop: (files: readonly File[]) => void): void {
  useEffect(() => {
    const listening = new AbortController();
    const onFiles = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onFiles, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}

function Page(): JSX.Element {
  const [notice, setNotice] = useState("");
  const [place, setPlace] = useState<Place | undefined>(undefined);
  const controls = useSession(setNotice);
  const { work, view } = controls.session;

  const outline = useAnswer(work, "outline");
  const checked = outline.found && "value" in outline.found ? outline.found : undefined;
  const sizes = checked ? sizesOf(view, checked.value) : [];
  // Whichever configuration is asked, the warnings are about all.
  const config = checked?.value.configs[0];
  const warnings = useAnswer(checked?.source, "warnings", { config, sizes, timeout: WARNINGS_SECONDS });
  const problems = useMemo(() => problemsOf(outline.found, warnings.found), [outline.found, warnings.found]);

  const onPlace = (place: Place): void => {
    controls.amend(viewing({ file: place.file }));
    setPlace(place);
  };
  // A place is visited once, and not again when its file is next opened.
  useEffect(() => setPlace(undefined), [place]);

  const onAdd = async (added: readonly File[]): Promise<void> => {
    if (added.length === 0) return;
    try {
      const before = controls.latest().work;
      const work = await withAdded(added.some(({ name }) => isModel(name)) ? withoutExample(before) : before, added);
      controls.go(({ view }) => ({ work, view: { ...view, file: undefined } }));
      setNotice(afterAdding(work, added));
    } catch (error) {
      setNotice((error as Error).message);
    }
  };
  useDroppedFiles(onAdd);

  return (
    <>
      <Header controls={controls} setup={{ sizes }} onNotice={setNotice} />
      <Lesson controls={controls} onPlace={onPlace} />
      <div role="status">
        {notice && (
          <p class="notice">
            <span>{notice}</span>
            <button type="button" onClick={() => setNotice("")}>
              Dismiss
            </button>
          </p>
        )}
      </div>
      <main>
        <FilesPane
          controls={controls}
          problems={problems}
          place={place}
          onPlace={onPlace}
          onAdd={onAdd}
          onNotice={setNotice}
        />
        <AnswersPane controls={controls} outline={outline} onPlace={onPlace} />
      </main>
    </>
  );
}

render(<Page />, document.body);

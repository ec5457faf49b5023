// The files, the editor of the open one, and the list of problems.

import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { save } from "../save";
import type { SessionControls } from "../session";
import { ask } from "../solver/pool";
import { bytesOf, isModel, textOf, withFile, withoutFile } from "../work";
import { Editor, type Place, type Problem } from "./editor";

const MOST_PROBLEMS = 20;

interface Props {
  readonly controls: SessionControls;
  readonly problems: readonly Problem[];
  readonly place?: Place;
  readonly onPlace: (place: Place) => void;
  readonly onAdd: (files: readonly File[]) => void;
  readonly onNotice: (message: string) => void;
}

/** Errors are always shown. Warnings wait behind their count. */
function Problems({ controls, problems, onPlace }: Props): JSX.Element | null {
  if (problems.length === 0) return null;
  const { files } = controls.session.work;
  const [{ severity }] = problems;
  return (
    <details key={severity} class={`problems ${severity}`} open={severity === "error" || undefined}>
      <summary>{`${problems.length} ${severity}${problems.length === 1 ? "" : "s"}`}</summary>
      <ul class="plain">
        {problems.slice(0, MOST_PROBLEMS).map(({ message, help, file, line, column }) => (
          <li>
            {file && line && (
              <button
                type="button"
                class="link"
                disabled={!files.has(file)}
                onClick={() => onPlace({ file, line, column })}
              >
                {file}:{line}
              </button>
            )}{" "}
            {message} {help && <span class="faint">({help})</span>}
          </li>
        ))}
        {problems.length > MOST_PROBLEMS && <li class="faint">and {problems.length - MOST_PROBLEMS} more</li>}
      </ul>
    </details>
  );
}

export function FilesPane(props: Props): JSX.Element {
  const { controls, problems, place, onAdd, onNotice } = props;
  const { session, latest, amend, go } = controls;
  const { files, model } = session.work;
  const name = session.view.file !== undefined && files.has(session.view.file) ? session.view.file : model;
  const content = files.get(name) ?? new Uint8Array();
  const text = useMemo(() => textOf(content), [content]);
  const chooser = useRef<HTMLInputElement>(null);

  const write = (text: string): void => amend((it) => ({ ...it, work: withFile(it.work, name, bytesOf(text)) }));
  const open = (file: string): void =>
    go(({ work, view }) => ({ work: isModel(file) ? { ...work, model: file } : work, view: { ...view, file } }));
  const remove = (): void => {
    go(({ work, view }) => ({ work: withoutFile(work, name), view: { ...view, file: undefined } }));
    onNotice(`${name} is removed. The browser's Back brings it back.`);
  };
  const format = async (): Promise<void> => {
    const { work } = latest();
    const before = textOf(work.files.get(name) ?? content);
    if (before === undefined || !isModel(name)) return;
    const result = await ask(new AbortController().signal, work, "format", before);
    if ("failure" in result) onNotice("The model cannot be formatted until its syntax is right.");
    else if (latest().work.files === work.files && result.value !== before) write(result.value);
  };

  return (
    <section class="pane files" aria-label="Model and tables">
      <div class="strip">
        <nav class="tabs" aria-label="Files">
          {[...files.keys()].map((file) => (
            <button type="button" key={file} aria-current={file === name} onClick={() => open(file)}>
              {file}
            </button>
          ))}
        </nav>
        <div class="tools">
          {isModel(name) && (
            <button type="button" onClick={format} title="Shift+Alt+F">
              Format
            </button>
          )}
          {name !== model && (
            <button type="button" onClick={remove}>
              Remove
            </button>
          )}
          <button type="button" onClick={() => save(name, latest().work.files.get(name) ?? content)}>
            Save file
          </button>
          <button
            type="button"
            onClick={() => chooser.current?.click()}
            title="CSV tables or models. You can also drop them anywhere on the page"
          >
            Add files
          </button>
          <input
            type="file"
            ref={chooser}
            hidden
            multiple
            accept=".auth,.csv,.tsv,.txt"
            onChange={({ currentTarget }) => {
              onAdd([...(currentTarget.files ?? [])]);
              currentTarget.value = "";
            }}
          />
        </div>
      </div>
      {text === undefined ? (
        <p class="editor empty">{name} is not UTF-8, so it cannot be edited here. The model reads it as it is.</p>
      ) : (
        <Editor
          key={name}
          name={name}
          text={text}
          problems={problems}
          place={place}
          onChange={write}
          onFormat={format}
        />
      )}
      <Problems {...props} />
    </section>
  );
}

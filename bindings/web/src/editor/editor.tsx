// One file's text, with the problems that were found in it.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintKeymap, type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic } from "../solver/questions";
import { isModel } from "../work";
import { authLanguage } from "./language";

/** Typing is passed on once it pauses for this long, or the editor is left. */
const PAUSE_MS = 200;

export interface Problem extends Diagnostic {
  readonly severity: "error" | "warning";
}

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column?: number | null;
}

interface Props {
  readonly name: string;
  readonly text: string;
  readonly problems: readonly Problem[];
  /** The cursor goes there each time that this is a new object. */
  readonly place?: Place;
  readonly onChange: (text: string) => void;
  readonly onFormat: () => void;
}

/** Marks a change that came from the page, and so need not be passed back. */
const fromPage = Annotation.define<true>();

/** The library counts characters, and the editor UTF-16 units. */
function offsetOf(text: Text, lineNumber: number, column?: number | null): number {
  const line = text.line(Math.min(lineNumber, text.lines));
  return line.from + [...line.text].slice(0, (column ?? 1) - 1).join("").length;
}

function markOf(state: EditorState, { line, column, severity, message, help }: Problem): Mark {
  const from = offsetOf(state.doc, line ?? 1, column);
  const to = state.wordAt(from)?.to ?? from + 1;
  return { from, to: Math.min(to, state.doc.length), severity, message: help ? `${message}\n${help}` : message };
}

/** Replaces only the part that differs, so that the cursor and the scroll stay. */
function replaceText(view: EditorView, text: string): void {
  const [old, next] = [view.state.doc.toString(), view.state.toText(text).toString()];
  if (old === next) return;
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (tail < shorter - head && old.at(-tail - 1) === next.at(-tail - 1)) tail++;
  const changes = { from: head, to: old.length - tail, insert: next.slice(head, next.length - tail) };
  view.dispatch({ changes, annotations: [fromPage.of(true), isolateHistory.of("full")] });
}

export function Editor(props: Props): JSX.Element {
  const { name, text, problems, place } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | null>(null);
  const typed = useRef<{ timer?: number; passedOn?: string }>({});
  const handlers = useRef(props);
  handlers.current = props;

  useLayoutEffect(() => {
    const passOn = (): void => {
      if (typed.current.timer === undefined) return;
      clearTimeout(typed.current.timer);
      const passedOn = view.state.doc.toString();
      typed.current = { passedOn };
      handlers.current.onChange(passedOn);
    };
    const format = (): boolean => {
      passOn();
      handlers.current.onFormat();
      return true;
    };
    const extensions = [
      [lineNumbers(), highlightActiveLine(), highlightSpecialChars(), bracketMatching(), history()],
      [EditorView.lineWrapping, indentUnit.of("    "), isModel(name) ? authLanguage : []],
      keymap.of([{ key: "Shift-Alt-f", run: format }, ...defaultKeymap, ...historyKeymap]),
      keymap.of([...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" }),
      EditorView.domEventHandlers({ blur: passOn, drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (!docChanged || transactions.some((each) => each.annotation(fromPage))) return;
        clearTimeout(typed.current.timer);
        typed.current.timer = setTimeout(passOn, PAUSE_MS);
      }),
    ];
    const state = EditorState.create({ doc: text, extensions });
    const view = new EditorView({ state, parent: parent.current ?? undefined });
    editor.current = view;
    addEventListener("beforeunload", passOn);
    return () => {
      removeEventListener("beforeunload", passOn);
      clearTimeout(typed.current.timer);
      typed.current = {};
      view.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    // The page's echo of what was typed must not undo what has been typed since.
    if (editor.current && text !== typed.current.passedOn) replaceText(editor.current, text);
    typed.current.passedOn = undefined;
  }, [text]);

  useLayoutEffect(() => {
    const view = editor.current;
    const marks = problems.filter(({ file }) => file === name);
    view?.dispatch(
      setDiagnostics(
        view.state,
        marks.map((problem) => markOf(view.state, problem)),
      ),
    );
  }, [problems]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || place?.file !== name) return;
    const anchor = offsetOf(view.state.doc, place.line, place.column);
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    view.focus();
  }, [place]);

  return <div class="editor" ref={parent} />;
}

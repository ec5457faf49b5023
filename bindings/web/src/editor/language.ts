// Colours for a model.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const words = (list: string): RegExp => new RegExp(`^(${list.split(" ").join("|")})(?!-?[\\p{L}\\p{N}_])`, "u");

const DECLARATIONS = words(
  "admit assert attribute condition config control group import outcome principal role route setting stage state",
);
/** These are keywords only where a declaration starts, and names elsewhere. */
const LINE_OPENERS = /^(absence|action|chance|cost|routine action|table|var)(?=\s+[\p{L}_`{(])/u;

/** The first that matches decides. */
const TOKENS: readonly (readonly [RegExp, string | null])[] = [
  [/^\/\/.*/, "comment"],
  [/^"[^"]*"?/, "string"],
  [/^`[^`]*`?/, null],
  [DECLARATIONS, "definitionKeyword"],
  [words("as by can cannot else match needs some survives weight when"), "keyword"],
  [words("all and any each except implies in not of or"), "keyword"],
  [/^((eventually|then|unopposed)(?=\s*\{)|from(?=\s*")|(for|within)(?=\s+[\p{L}_`{(]))/u, "keyword"],
  [words("allow bool deny everyone false int true"), "atom"],
  [/^\d[\d_]*(\.\d[\d_]*)?/, "number"],
  [/^[\p{L}\p{N}_]+(-[\p{L}\p{N}_]+)*/u, null],
];

function token(stream: StringStream): string | null {
  if (stream.eatSpace()) return null;
  if (stream.column() === stream.indentation() && stream.match(LINE_OPENERS)) return "definitionKeyword";
  const found = TOKENS.find(([pattern]) => stream.match(pattern));
  if (!found) stream.next();
  return found?.[1] ?? null;
}

export const authLanguage: Extension = [
  StreamLanguage.define({ name: "auth", token, languageData: { commentTokens: { line: "//" } } }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, color: "var(--faint)" },
      { tag: tags.definitionKeyword, color: "var(--blue)", fontWeight: "bold" },
      { tag: tags.keyword, color: "var(--purple)" },
      { tag: [tags.atom, tags.number], color: "var(--orange)" },
      { tag: tags.string, color: "var(--green)" },
    ]),
  ),
];

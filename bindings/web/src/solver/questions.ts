// What the page asks of the library. It runs in a worker, and each answer is plain data.

import { type Analysis, Files, format, type Model } from "../../generated/authlens_web.js";
import type { View, Work } from "../work";

export interface Diagnostic {
  readonly message: string;
  readonly help: string | null;
  readonly file: string | null;
  readonly line: number | null;
  readonly column: number | null;
}

export interface Failure {
  readonly kind: string;
  readonly message: string;
  readonly diagnostics: readonly Diagnostic[];
}

export interface Outline {
  readonly configs: readonly string[];
  readonly outcomes: readonly string[];
  readonly principals: readonly string[];
  readonly open_classes: readonly string[];
}

export interface Setup {
  readonly config?: string;
  readonly sizes?: View["sizes"];
  readonly timeout?: number;
}

export interface Witness {
  readonly route: string | null;
  readonly conditions: readonly string[];
}

export interface Sets {
  /** In decimal, or `infinite`. */
  readonly count: string;
  readonly sets: readonly { readonly members: readonly string[]; readonly witness: Witness | null }[];
  readonly worstState: { readonly blocker: readonly string[]; readonly state: Record<string, string> } | null;
}

export interface Step {
  readonly kind: string;
  readonly depth: number;
  readonly text: string;
  readonly file: string;
  readonly line: number;
  readonly values?: Record<string, unknown>;
  readonly repeat?: "above" | "circular";
  readonly number?: number;
  readonly step?: { readonly routine: boolean };
}

export interface Explanation {
  readonly coalition: readonly string[];
  readonly sufficient: boolean | null;
  readonly add: readonly string[] | null;
  readonly state: Record<string, unknown> | null;
  readonly complete: boolean;
  readonly steps: readonly Step[];
}

export type SectionName = "assertions" | "measures" | "risk";
export type SetKind = "coalitions" | "blockers";
export type Source = Pick<Work, "files" | "model">;

export const MOST_PRINCIPALS = 100_000;
/** The command's default. */
const SETS_IN_REPORT = 10;

/** JavaScript would free the library's memory only when it next collects its own. */
function lend<T extends { free(): void }, R>(value: T, use: (value: T) => R): R {
  try {
    return use(value);
  } finally {
    value.free();
  }
}

function onModel<R>(source: Source, use: (model: Model) => R): R {
  return lend(new Files(), (files) => {
    for (const [name, content] of source.files) files.add(name, content);
    return lend(files.load(source.model), use);
  });
}

function onAnalysis<R>(source: Source, setup: Setup, use: (analysis: Analysis) => R): R {
  return onModel(source, (model) => lend(model.analyze(JSON.stringify(setup)), use));
}

const ask = <T>(analysis: Analysis, question: object): T => JSON.parse(analysis.ask(JSON.stringify(question)));

export const questions = {
  outline: (source: Source): Outline => onModel(source, (model) => JSON.parse(model.outline(MOST_PRINCIPALS))),

  warnings: (source: Source, setup: Setup): Diagnostic[] =>
    onAnalysis(source, setup, (analysis) => ask(analysis, { ask: "warnings" })),

  section: (source: Source, setup: Setup, name: SectionName): string =>
    onModel(source, (model) => model.section(JSON.stringify(setup), name)),

  report: (source: Source, setup: Setup): string =>
    onModel(source, (model) => model.report(JSON.stringify(setup), SETS_IN_REPORT)),

  sets: (source: Source, setup: Setup, outcome: string, kind: SetKind, limit: number): Sets =>
    onAnalysis(source, setup, (analysis) => {
      const listed: string[][] = JSON.parse(analysis.sets(JSON.stringify({ outcome, kind, limit })));
      const witness = (coalition: string[]): Witness | null =>
        kind === "coalitions" ? ask(analysis, { ask: "witness", outcome, coalition }) : null;
      return {
        count: ask(analysis, { ask: "count", sets: { outcome, kind } }),
        sets: listed.map((members) => ({ members, witness: witness(members) })),
        worstState: kind === "blockers" ? ask(analysis, { ask: "worst_state", outcome }) : null,
      };
    }),

  explain: (source: Source, setup: Setup, outcome: string, coalition: readonly string[]): Explanation =>
    onAnalysis(source, setup, (analysis) => {
      const question = { ask: "explain", outcome, coalition, attributes: [], all: false };
      return JSON.parse(ask<string>(analysis, question)).results[0];
    }),

  format: (source: Source, text: string): string => format(source.model, text),
};

export type Questions = typeof questions;
export type Name = keyof Questions;
export type Arguments<N extends Name> = Parameters<Questions[N]> extends [Source, ...infer Rest] ? Rest : never;
export type Result<N extends Name> = { value: ReturnType<Questions[N]> } | { failure: Failure };

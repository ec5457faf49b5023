// What the visitor has written, and what they are looking at.

/** Files keep their bytes, since the library reads tables in more encodings than the editor does. */
export interface Work {
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** The file that questions are about. */
  readonly model: string;
  /** The example that it began as. */
  readonly example?: string;
  readonly isEdited: boolean;
}

export const TABS = ["claims", "coalitions", "blockers", "try", "measures", "risk", "language"] as const;
export type Tab = (typeof TABS)[number];

/** A name that is missing, or that the model no longer has, stands for the first. */
export interface View {
  readonly tab: Tab;
  readonly file?: string;
  readonly config?: string;
  readonly outcome?: string;
  readonly ticked: readonly string[];
  readonly sizes: readonly (readonly [string, number])[];
}

export interface Session {
  readonly work: Work;
  readonly view: View;
}

export const FIRST_VIEW: View = { tab: "claims", ticked: [], sizes: [] };

/** As much as a browser keeps across a reload. */
export const MOST_BYTES = 15 * 2 ** 20;

export const isModel = (name: string): boolean => /\.auth$/i.test(name);
const isTable = (name: string): boolean => /\.(csv|tsv|txt)$/i.test(name);

export const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);
export const sizeOf = (work: Work): number => [...work.files.values()].reduce((sum, file) => sum + file.length, 0);

/** Nothing for a file that is not UTF-8, which an edit would damage. */
export function textOf(content: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content);
  } catch {
    return undefined;
  }
}

/** Empty for a file that is missing or not UTF-8. */
export const textIn = (work: Work, name: string): string => textOf(work.files.get(name) ?? new Uint8Array()) ?? "";

export function withFile(work: Work, name: string, content: Uint8Array): Work {
  return { ...work, files: new Map(work.files).set(name, content), isEdited: true };
}

export function withoutFile(work: Work, name: string): Work {
  return { ...work, files: new Map([...work.files].filter(([each]) => each !== name)), isEdited: true };
}

/** Adds all the files or none. The first model among them becomes the one that questions are about. */
export async function withAdded(work: Work, added: readonly File[]): Promise<Work> {
  const foreign = added.find(({ name }) => !isModel(name) && !isTable(name));
  if (foreign) throw new Error(`${foreign.name} is neither a model (.auth) nor a table. Save a spreadsheet as CSV.`);
  const kept = added.reduce((rest, { name }) => withoutFile(rest, name), work);
  if (added.reduce((sum, { size }) => sum + size, sizeOf(kept)) > MOST_BYTES) {
    throw new Error(`The playground takes ${MOST_BYTES / 2 ** 20} MB of files in all. The command takes more.`);
  }
  let result = work;
  for (const file of added) result = withFile(result, file.name, new Uint8Array(await file.arrayBuffer()));
  const model = added.find(({ name }) => isModel(name))?.name;
  return model ? { ...result, model } : result;
}

// A session as the part of an address after `#`, which a browser never sends to a server.

import { unzipSync, zipSync } from "fflate";
import { fromUint8Array, toUint8Array } from "js-base64";
import { EXAMPLES, exampleWork } from "./examples";
import { FIRST_VIEW, MOST_BYTES, type Session, sizeOf, TABS, type View, type Work } from "./work";

const FORMAT_VERSION = "1";

/** Browsers refuse an address of 2 MB. Larger work is kept in the tab's history instead. */
const MOST_BYTES_IN_LINK = 2 ** 20;

/** A fixed date gives the same files the same link. */
const ARCHIVE_DATE = new Date(2000, 0);

const archives = new WeakMap<Work["files"], string>();

function archive(files: Work["files"]): string {
  const text = archives.get(files) ?? fromUint8Array(zipSync(Object.fromEntries(files), { mtime: ARCHIVE_DATE }), true);
  archives.set(files, text);
  return text;
}

function unarchive(text: string): Work["files"] {
  let size = 0;
  const filter = (file: { size: number; originalSize: number }): boolean => {
    size += Math.max(file.size, file.originalSize);
    if (size > MOST_BYTES) throw new Error("its files are too large");
    return true;
  };
  return new Map(Object.entries(unzipSync(toUint8Array(text), { filter })));
}

export const fitsInLink = (work: Work): boolean => sizeOf(work) <= MOST_BYTES_IN_LINK;

export function toAddress({ work, view }: Session): string {
  const fields = new URLSearchParams({ version: FORMAT_VERSION, view: view.tab });
  const optional = { example: work.example, file: view.file, config: view.config, outcome: view.outcome };
  for (const [name, value] of Object.entries(optional)) if (value !== undefined) fields.set(name, value);
  for (const name of view.ticked) fields.append("with", name);
  for (const [name, size] of view.sizes) fields.append("size", `${name}=${size}`);
  fields.set("model", work.model);
  // Last, so that a link which is cut short is damaged, and not quietly another view.
  if (work.isEdited) fields.set("files", fitsInLink(work) ? archive(work.files) : "");
  return `#${fields}`;
}

/** What goes with the address in the tab's history. */
export const keptBeside = ({ work }: Session): Work["files"] | null => (fitsInLink(work) ? null : work.files);

function readFiles(packed: string, kept: unknown): Work["files"] {
  if (packed === "" && kept instanceof Map) return kept;
  if (packed === "") throw new Error("its files were too large to go into it");
  try {
    return unarchive(packed);
  } catch (error) {
    throw new Error(`it is damaged or cut short (${(error as Error).message})`);
  }
}

function readWork(fields: URLSearchParams, kept: unknown): Work {
  const [example, packed] = [fields.get("example") ?? undefined, fields.get("files")];
  let work: Work;
  if (packed === null) {
    const found = EXAMPLES.find(({ id }) => id === (example ?? EXAMPLES[0].id));
    if (!found) throw new Error(`there is no example called ${example}`);
    work = exampleWork(found);
  } else {
    work = { files: readFiles(packed, kept), model: "", example, isEdited: true };
  }
  const model = fields.get("model") ?? work.model;
  if (!work.files.has(model)) throw new Error("the model is missing from it");
  return { ...work, model };
}

function readView(fields: URLSearchParams): View {
  const sizes = fields.getAll("size").flatMap((field) => {
    const [, name, size] = /^(.*)=(\d{1,9})$/s.exec(field) ?? [];
    return name === undefined ? [] : [[name, Number(size)] as const];
  });
  return {
    tab: TABS.find((tab) => tab === fields.get("view")) ?? FIRST_VIEW.tab,
    file: fields.get("file") ?? undefined,
    config: fields.get("config") ?? undefined,
    outcome: fields.get("outcome") ?? undefined,
    ticked: fields.getAll("with"),
    sizes,
  };
}

/** Throws why, if the address cannot be read. An empty one is the first example. */
export function fromAddress(address: string, kept: unknown): Session {
  const fields = new URLSearchParams(address.slice(1));
  if ((fields.get("version") ?? FORMAT_VERSION) !== FORMAT_VERSION) throw new Error("a later playground made it");
  return { work: readWork(fields, kept), view: readView(fields) };
}

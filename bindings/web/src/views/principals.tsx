// A box to tick for each principal.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Outline, Setup } from "../solver/questions";
import { grouped } from "./parts";

const MOST_BOXES = 40;
/** A class of any size always has this many members left to tick. */
const SPARE_MEMBERS = 2;

interface Props {
  readonly outline: Outline;
  readonly setup: Setup;
  readonly ticked: readonly string[];
  readonly onTick: (names: readonly string[]) => void;
}

function offered({ outline, setup, ticked }: Props): string[] {
  const members = outline.open_classes.flatMap((name) => {
    const taken = ticked.filter((each) => each.startsWith(`${name}[`)).length;
    const length = Math.min(taken + SPARE_MEMBERS, new Map(setup.sizes).get(name) ?? Infinity);
    return Array.from({ length }, (_, index) => `${name}[${index + 1}]`);
  });
  // A ticked name that the model has lost keeps its box, so that it can be unticked.
  return [...new Set([...outline.principals, ...members, ...ticked])];
}

export function Principals(props: Props): JSX.Element {
  const { outline, setup, ticked, onTick } = props;
  const [search, setSearch] = useState("");
  const names = useMemo(() => offered(props), [outline, JSON.stringify(setup), ticked]);
  const isSearchable = names.length > MOST_BOXES;
  const found = names.filter((name) => !isSearchable || name.toLowerCase().includes(search.toLowerCase()));
  const shown = [...new Set([...found.slice(0, MOST_BOXES), ...ticked])];
  const toggle = (name: string): void =>
    onTick(ticked.includes(name) ? ticked.filter((each) => each !== name) : [...ticked, name]);
  return (
    <fieldset class="principals">
      <legend>Tick those who act together</legend>
      {isSearchable && (
        <input
          type="search"
          aria-label="Find a principal"
          placeholder="Find a principal"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
      )}
      {shown.map((name) => (
        <label key={name}>
          <input type="checkbox" checked={ticked.includes(name)} onChange={() => toggle(name)} /> {name}
        </label>
      ))}
      {found.length > MOST_BOXES && <span class="faint">and {grouped(found.length - MOST_BOXES)} more</span>}
    </fieldset>
  );
}

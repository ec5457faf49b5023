// The tabs of answers, and the choices that a question needs.

import type { JSX } from "preact";
import type { Place } from "../editor/editor";
import { type SessionControls, viewing } from "../session";
import type { Answer } from "../solver/answer";
import type { Outline, Source } from "../solver/questions";
import { bytesOf, FIRST_VIEW, TABS, type Tab, type View } from "../work";
import { Explained } from "./explanation";
import { Language } from "./language";
import { Awaited } from "./parts";
import { Principals } from "./principals";
import { ReportSection } from "./section";
import { MinimalSets } from "./sets";

const TITLES: Record<Tab, string> = {
  claims: "Claims",
  coalitions: "Coalitions",
  blockers: "Blockers",
  try: "Try a coalition",
  measures: "Measures",
  risk: "Risk",
  language: "Language",
};

interface Props {
  readonly controls: SessionControls;
  readonly outline: Answer<"outline">;
  readonly onPlace: (place: Place) => void;
}

interface QuestionProps extends Omit<Props, "outline"> {
  readonly source: Source;
  readonly outline: Outline;
}

const chosen = (name: string | undefined, names: readonly string[]): string | undefined =>
  name !== undefined && names.includes(name) ? name : names[0];

export const sizesOf = (view: View, outline: Outline): View["sizes"] =>
  view.sizes.filter(([name]) => outline.open_classes.includes(name));

interface ChoiceProps {
  readonly label: string;
  readonly names: readonly string[];
  readonly value?: string;
  readonly onChoose: (name: string) => void;
}

function Choice({ label, names, value, onChoose }: ChoiceProps): JSX.Element {
  return (
    <label>
      {label}{" "}
      <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoose(currentTarget.value)}>
        {names.map((name) => (
          <option value={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}

function Size({ name, controls }: { readonly name: string } & Pick<Props, "controls">): JSX.Element {
  const { sizes } = controls.session.view;
  const onChange = (input: HTMLInputElement): void => {
    if (!input.reportValidity()) return;
    const others = sizes.filter(([each]) => each !== name);
    controls.go(viewing({ sizes: input.value === "" ? others : [...others, [name, input.valueAsNumber]] }));
  };
  return (
    <label>
      Size of {name}{" "}
      <input
        type="number"
        min={0}
        max={999_999_999}
        placeholder="any"
        defaultValue={`${new Map(sizes).get(name) ?? ""}`}
        onChange={({ currentTarget }) => onChange(currentTarget)}
      />
    </label>
  );
}

function Question({ controls, source, outline, onPlace }: QuestionProps): JSX.Element {
  const { tab, ticked, ...view } = controls.session.view;
  const go = (change: Partial<View>): void => controls.go(viewing(change));
  const onTick = (ticked: readonly string[]): void => controls.amend(viewing({ ticked }));
  const [config, outcome] = [chosen(view.config, outline.configs), chosen(view.outcome, outline.outcomes)];
  const sizes = sizesOf(controls.session.view, outline);
  const sizeFields = outline.open_classes.map((name) => (
    <Size key={`${name}=${new Map(sizes).get(name)}`} name={name} controls={controls} />
  ));

  if (tab === "claims" || tab === "measures" || tab === "risk") {
    return (
      <>
        <div class="choices">{sizeFields}</div>
        <ReportSection key={tab} source={source} setup={{ sizes }} name={tab === "claims" ? "assertions" : tab} />
      </>
    );
  }
  if (outcome === undefined)
    return <p class="empty">The model has no outcome yet. The Language tab shows how to write one.</p>;
  const asked = { source, setup: { config, sizes }, outcome };
  return (
    <>
      <div class="choices">
        <Choice label="Outcome" names={outline.outcomes} value={outcome} onChoose={(outcome) => go({ outcome })} />
        {outline.configs.length > 1 && (
          <Choice label="Configuration" names={outline.configs} value={config} onChoose={(config) => go({ config })} />
        )}
        {sizeFields}
      </div>
      {tab === "coalitions" || tab === "blockers" ? (
        <MinimalSets key={tab} {...asked} kind={tab} onTry={(ticked) => go({ tab: "try", ticked })} />
      ) : (
        <>
          <Principals outline={outline} setup={asked.setup} ticked={ticked} onTick={onTick} />
          <Explained {...asked} ticked={ticked} onTick={onTick} onPlace={onPlace} />
        </>
      )}
    </>
  );
}

export function AnswersPane({ controls, outline, onPlace }: Props): JSX.Element {
  const { tab } = controls.session.view;
  const openModel = (text: string): void => {
    const work = { files: new Map([["model.auth", bytesOf(text)]]), model: "model.auth", isEdited: true };
    controls.go(() => ({ work, view: FIRST_VIEW }));
  };
  const source = outline.found?.source;
  return (
    <section class="pane answers" aria-label="Answers">
      <nav class="strip tabs" aria-label="Questions">
        {TABS.map((each) => (
          <button
            type="button"
            key={each}
            aria-current={each === tab}
            onClick={() => controls.go(viewing({ tab: each }))}
          >
            {TITLES[each]}
          </button>
        ))}
      </nav>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <section class="answer" key={tab} aria-label={TITLES[tab]} tabIndex={0}>
        {tab === "language" ? (
          <Language onOpen={openModel} />
        ) : (
          <Awaited answer={outline}>
            {(found) => source && <Question controls={controls} source={source} outline={found} onPlace={onPlace} />}
          </Awaited>
        )}
      </section>
    </section>
  );
}

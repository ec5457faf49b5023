// A section of the HTML report.

import type { JSX } from "preact";
import { useAnswer } from "../solver/answer";
import type { SectionName, Setup, Source } from "../solver/questions";
import { Awaited } from "./parts";

interface Props {
  readonly source: Source;
  readonly setup: Setup;
  readonly name: SectionName;
}

/** The markup is safe to insert, since the report's templates escape all of a model's text. */
export function ReportSection({ source, setup, name }: Props): JSX.Element {
  return (
    <Awaited answer={useAnswer(source, "section", setup, name)}>
      {(markup) => <div class="report" dangerouslySetInnerHTML={{ __html: markup }} />}
    </Awaited>
  );
}

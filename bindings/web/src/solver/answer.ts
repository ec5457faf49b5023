// A question that is asked again whenever it changes.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ask } from "./pool";
import type { Arguments, Name, Result, Source } from "./questions";

/** For this long the last answer stays, so that quick solves do not flicker. */
const PATIENCE_MS = 300;

export interface Answer<N extends Name> {
  /** Missing while a solve takes long. */
  readonly found?: Result<N> & { readonly source: Source };
  readonly isPending: boolean;
  readonly isSlow: boolean;
  readonly cancel: () => void;
  readonly retry: () => void;
}

/** With no source, nothing is asked. */
export function useAnswer<N extends Name>(source: Source | undefined, name: N, ...rest: Arguments<N>): Answer<N> {
  const [attempt, setAttempt] = useState(0);
  const asking = useMemo(() => new AbortController(), [source?.files, source?.model, JSON.stringify(rest), attempt]);
  const [last, setLast] = useState<{ asking: AbortController; found?: Answer<N>["found"] }>();

  useLayoutEffect(() => {
    if (!source) return;
    let isWanted = true;
    const patience = setTimeout(() => setLast({ asking }), PATIENCE_MS);
    ask(asking.signal, source, name, ...rest).then((result) => {
      clearTimeout(patience);
      if (isWanted) setLast({ asking, found: { ...result, source } });
    });
    return () => {
      isWanted = false;
      asking.abort();
    };
  }, [asking]);

  return {
    found: source && last?.found,
    isPending: last?.asking !== asking || !last.found,
    isSlow: last !== undefined && !last.found,
    cancel: () => asking.abort(),
    retry: () => setAttempt(attempt + 1),
  };
}

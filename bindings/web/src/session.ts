// Keeps the session and the browser's history in step.

import { useEffect, useRef, useState } from "preact/hooks";
import { fromAddress, keptBeside, toAddress } from "./address";
import type { Session, View } from "./work";

export type Change = (session: Session) => Session;

export const viewing =
  (change: Partial<View>): Change =>
  (it) => ({ ...it, view: { ...it.view, ...change } });

export interface SessionControls {
  readonly session: Session;
  /** The session with every change so far, also those that are not drawn yet. */
  readonly latest: () => Session;
  /** A change that Back passes over, such as typing. */
  readonly amend: (change: Change) => void;
  /** A change that Back undoes. */
  readonly go: (change: Change) => void;
}

export function useSession(complain: (message: string) => void): SessionControls {
  const read = (): Session => {
    try {
      return fromAddress(location.hash, history.state);
    } catch (error) {
      complain(`This link cannot be opened: ${(error as Error).message}. Here is an example instead.`);
      return fromAddress("", null);
    }
  };
  const [session, setSession] = useState(read);
  const latest = useRef(session);
  const show = (next: Session): void => {
    latest.current = next;
    setSession(next);
  };

  useEffect(() => {
    const onTravel = (): void => show(read());
    addEventListener("popstate", onTravel);
    return () => removeEventListener("popstate", onTravel);
  }, []);

  const record = (method: "pushState" | "replaceState") => (change: Change) => {
    show(change(latest.current));
    try {
      history[method](keptBeside(latest.current), "", toAddress(latest.current));
    } catch {
      complain("The browser did not keep the last change, so a reload would lose it. Save the file first.");
    }
  };
  return { session, latest: () => latest.current, amend: record("replaceState"), go: record("pushState") };
}

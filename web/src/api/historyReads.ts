/** The requests under way that read the history store. They may take long, so the user can stop them. */
import { useSyncExternalStore } from "react";

const running = new Set<AbortController>();
const changes = new EventTarget();
const tell = () => changes.dispatchEvent(new Event("change"));

/** `read` is given a signal that also fires when the user stops it. It then fails with `stopped`. */
export async function readingHistory<T>(
  read: (signal: AbortSignal) => Promise<T>,
  signal: AbortSignal | undefined,
  stopped: Error,
): Promise<T> {
  const stopper = new AbortController();
  running.add(stopper);
  // A request may start while the page is being drawn.
  queueMicrotask(tell);
  try {
    return await read(AbortSignal.any([stopper.signal, ...(signal ? [signal] : [])]));
  } catch (error) {
    throw stopper.signal.aborted ? stopped : error;
  } finally {
    running.delete(stopper);
    tell();
  }
}

export const stopReadingHistory = () => running.forEach((stopper) => stopper.abort());

function subscribe(notify: () => void): () => void {
  changes.addEventListener("change", notify);
  return () => changes.removeEventListener("change", notify);
}

export const useIsReadingHistory = () => useSyncExternalStore(subscribe, () => running.size > 0);

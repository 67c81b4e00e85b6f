import { useEffect, useRef } from "react";
import type { Place } from "./GridTable";
import type { Scroller } from "./useGridWindow";

interface Kept {
  label: string;
  top: number;
  left: number;
  cursor: Place;
}

/**
 * Returns a function that notes a grid's place in the browser's history, before a cell leads away. On coming back, the
 * grid returns there once it `isReady` to scroll.
 */
export function useKeptPlace(
  scroller: Scroller,
  label: string,
  isReady: boolean,
  onReturn: (cursor: Place) => void,
) {
  const hasLooked = useRef(false);
  useEffect(() => {
    if (!isReady || hasLooked.current) return;
    hasLooked.current = true;
    const kept = (window.history.state as { grid?: Kept } | null)?.grid;
    if (kept?.label !== label) return;
    scroller.current?.scrollTo(kept);
    onReturn(kept.cursor);
  });
  return (cursor: Place) => {
    const { scrollTop: top = 0, scrollLeft: left = 0 } = scroller.current ?? {};
    window.history.replaceState({ grid: { label, top, left, cursor } satisfies Kept }, "");
  };
}

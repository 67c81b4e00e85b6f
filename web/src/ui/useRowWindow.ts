import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { RefObject } from "react";

export const ROW_HEIGHT = 28;
/** Browsers cap an element's height. Past this, a pixel of the scroll bar stands for more than a pixel of rows. */
const MAX_TRAVEL = 4_000_000;

/** The height that the table's header, footer and caption leave for its rows, and the height around them. */
function useRoom(scroller: RefObject<HTMLElement | null>) {
  const [room, setRoom] = useState({ outer: 0, rows: 0 });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const frozen = [...element.querySelectorAll<HTMLElement>("thead, tfoot, caption")];
    const measure = () => {
      const outer = element.clientHeight;
      setRoom({ outer, rows: frozen.reduce((left, part) => left - part.offsetHeight, outer) });
    };
    measure();
    const observer = new ResizeObserver(measure);
    for (const part of [element, ...frozen]) observer.observe(part);
    return () => observer.disconnect();
  }, [scroller]);
  return room;
}

/** Which rows of any number are in sight. The table stands still in a tall box, and scrolling changes its rows. */
export function useRowWindow(scroller: RefObject<HTMLElement | null>, count: number) {
  const room = useRoom(scroller);
  const [wanted, setWanted] = useState(0);
  const ownScrollTop = useRef<number>(undefined);

  const size = Math.min(count, Math.max(1, Math.floor(room.rows / ROW_HEIGHT)));
  const lastFirst = count - size;
  const first = Math.min(wanted, lastFirst);
  const travel = Math.min(lastFirst * ROW_HEIGHT, MAX_TRAVEL);

  const scrollTo = useCallback(
    (row: number) => {
      const element = scroller.current;
      if (!element || !lastFirst) return;
      const next = Math.max(0, Math.min(row, lastFirst));
      element.scrollTop = (next / lastFirst) * travel;
      ownScrollTop.current = element.scrollTop;
      setWanted(next);
    },
    [scroller, lastFirst, travel],
  );

  function onScroll() {
    const top = scroller.current?.scrollTop ?? 0;
    // The scroll bar is coarser than the rows, so it must not correct a move that scrollTo made.
    if (top === ownScrollTop.current) return;
    ownScrollTop.current = undefined;
    setWanted(top >= travel - 1 ? lastFirst : Math.round((top / travel) * lastFirst));
  }

  // On a compressed scroll bar, one notch of the wheel would jump over rows that were never seen.
  useEffect(() => {
    const element = scroller.current;
    if (!element || travel < MAX_TRAVEL) return;
    const onWheel = (event: WheelEvent) => {
      if (event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) >= Math.abs(event.deltaY)) return;
      event.preventDefault();
      scrollTo(first + Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / ROW_HEIGHT));
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    return () => element.removeEventListener("wheel", onWheel);
  }, [scroller, travel, first, scrollTo]);

  return { first, size, height: room.outer + travel, onScroll, scrollTo };
}

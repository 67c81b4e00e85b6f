/** A cube as one of its stores has it. With nothing archived there is only the current one. */
import type { Cube, Grain, Store } from "./types";

const union = (...lists: string[][]) => [...new Set(lists.flat())].sort();

/** Events are read through their summaries, so the current store also has dates without rows. */
function datesIn({ kind, dates, stores, grain }: Cube, store?: Store): string[] {
  if (!stores) return dates;
  const { current, history, purged } = stores;
  if (store) return store === "both" ? union(current, history) : history;
  const summarised = kind === "events" ? [...purged, ...history] : [];
  return union(
    current,
    summarised.filter((day) => day >= (grain?.years ?? "")),
  );
}

/** Without a store, the current one. */
export function inStore(cube: Cube, store?: Store): Cube {
  return cube.stores && store !== cube.store ? { ...cube, store, dates: datesIn(cube, store) } : cube;
}

/** For a cube that comes from the server. */
export const withSummarisedDates = (cube: Cube): Cube => ({ ...cube, dates: datesIn(cube) });

/** With the dates that a picker offers: also those that need another store, or a restore. */
export function withArchived(cube: Cube): Cube {
  return cube.stores && !cube.store ? { ...cube, dates: union(cube.dates, cube.stores.history) } : cube;
}

/** The keys by which a request names what it reads. */
export const readFrom = ({ name, store }: Cube) => ({ cube: name, store });

/** Whether a loaded date's rows have left the current store. */
export function isArchived({ stores, grain }: Cube, day: string): boolean {
  return grain !== undefined && day < grain.days && !stores?.current.includes(day);
}

/** Whether the cube's store lacks the rows of a loaded date. */
export const isGone = (cube: Cube, day: string) => !cube.store && isArchived(cube, day);

/** How a period that begins with this text is kept, if not by the day. */
export function coarseness(grain: Grain | undefined, start: string): "months" | "years" | undefined {
  if (!grain || start >= grain.days) return undefined;
  return start >= (grain.months ?? "") ? "months" : "years";
}

/** The edits that put things on the shelves. A place counts the chips as they stand before the move. */
import { otherAxis, setFields, setKeep, setSort, setValues } from "./edits";
import { figureOf } from "./request";
import { figureKey } from "./view";
import type { AxisName, Keep, ValueSpec, View } from "./view";

function spliceAt<T>(
  items: T[],
  place: number,
  added: T[],
  isMoved: (item: T, index: number) => boolean,
): T[] {
  const staying = (from: number, to: number) =>
    items.filter((item, index) => index >= from && index < to && !isMoved(item, index));
  return [...staying(0, place), ...added, ...staying(place, Infinity)];
}

export function removeFields(view: View, axis: AxisName, fields: string[]): View {
  return setFields(
    view,
    axis,
    view[axis].fields.filter((field) => !fields.includes(field)),
  );
}

/** A field that changes sides takes its top and its tests along, unless they read one line of the other side. */
export function placeFields(view: View, axis: AxisName, fields: string[], place = Infinity): View {
  const carried = view[otherAxis(axis)].keep.filter(({ field, at }) => fields.includes(field) && !at);
  const placed = spliceAt(view[axis].fields, place, fields, (field) => fields.includes(field));
  const next = setFields(removeFields(view, otherAxis(axis), fields), axis, placed);
  return setKeep(next, axis, [...next[axis].keep, ...carried]);
}

/** A value stands on the shelf once, so adding it again moves it. */
export function placeValue(view: View, spec: ValueSpec, place = Infinity): View {
  const isSame = (value: ValueSpec) => figureKey(value) === figureKey(spec);
  return setValues(view, spliceAt(view.values, place, [view.values.find(isSame) ?? spec], isSame));
}

export function removeValue(view: View, index: number): View {
  return setValues(view, view.values.toSpliced(index, 1));
}

/** Shows a value another way. A sort by it follows, and a top or a test goes on reading what it read. */
export function replaceValue(view: View, index: number, spec: ValueSpec): View {
  const old = view.values[index];
  const values = view.values
    .with(index, spec)
    .filter((value, place) => place === index || figureKey(value) !== figureKey(spec));
  function follow(next: View, axis: AxisName): View {
    const { sort } = next[axis];
    const isByIt = old && sort?.by && figureKey(sort.by) === figureKey(old);
    return isByIt ? setSort(next, axis, { ...sort, by: figureOf(spec) }) : next;
  }
  return follow(follow({ ...view, values }, "rows"), "columns");
}

/** Tests come before tops, so a top 5 is of those that pass. The level is shown, or nothing would seem to happen. */
export function replaceKeep(view: View, axis: AxisName, old?: Keep, keep?: Keep): View {
  const { fields, depth } = view[axis];
  const others = view[axis].keep.filter((each) => each !== old);
  if (!keep) return setKeep(view, axis, others);
  const shown = {
    ...view,
    [axis]: { ...view[axis], depth: Math.max(depth, fields.indexOf(keep.field) + 1) },
  };
  return setKeep(
    shown,
    axis,
    [...others, keep].sort((a, b) => Number(!a.test) - Number(!b.test)),
  );
}

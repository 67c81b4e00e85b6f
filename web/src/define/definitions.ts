/** The edits of a view's own bands and formulas. Each leaves nothing behind that names what has gone. */
import type { Cube, Definitions, Ranking } from "../api/types";
import { fieldsUsed } from "../view/cube";
import { setFields, setFilter, setKeep, setSort, setValues } from "../view/edits";
import { placeFields, placeValue, removeFields } from "../view/moves";
import { axisNames } from "../view/view";
import type { View } from "../view/view";

export type Band = NonNullable<Definitions["bands"]>[string];
type Formula = NonNullable<Definitions["measures"]>[string];

/** A name that no field or measure has. It stays when the label changes, so other formulas go on working. */
export function freeName({ fields, measures }: Cube, label: string): string {
  const stem = ["my", ...(label.toLowerCase().match(/[a-z0-9]+/g) ?? [])].join("_").slice(0, 40);
  const taken = new Set([...fields, ...measures].map(({ name }) => name.toLowerCase()));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
  return name;
}

/** Sets one entry in its place, or with none deletes it. */
function define(view: View, section: keyof Definitions, name: string, entry?: Band | Formula): View {
  const entries = Object.entries({ ...view.define?.[section], [name]: entry }).filter(([, each]) => each);
  const next = { ...view.define, [section]: entries.length ? Object.fromEntries(entries) : undefined };
  return { ...view, define: next.bands || next.measures ? next : undefined };
}

/** Takes the band, at any date, off the shelves. */
function withoutBand(view: View, band: string): View {
  const names = fieldsUsed(view).filter((name) => name.split("@")[0] === band);
  const unfiltered = names.reduce((next, name) => setFilter(next, name), view);
  const next = axisNames.reduce((each, axis) => removeFields(each, axis, names), unfiltered);
  return names.length ? { ...next, drill: undefined } : next;
}

/** A new band goes on the rows. One with new members keeps its place, but not what named the old members. */
export function saveBand(view: View, name: string, band: Band): View {
  const old = view.define?.bands?.[name];
  const next = define(view, "bands", name, band);
  if (!old) return placeFields(next, "rows", [name], 0);
  const members = ({ of, from, labels }: Band) => JSON.stringify([of, from, labels]);
  if (members(old) === members(band)) return next;
  return axisNames.reduce(
    (each, axis) => {
      const { fields, depth } = view[axis];
      const placed = setFields(each, axis, fields);
      return { ...placed, [axis]: { ...placed[axis], depth } };
    },
    withoutBand(next, name),
  );
}

export const deleteBand = (view: View, name: string) => define(withoutBand(view, name), "bands", name);

/** A new formula is shown at once. */
export function saveFormula(view: View, name: string, formula: Formula): View {
  const next = define(view, "measures", name, formula);
  return view.define?.measures?.[name] ? next : placeValue(next, { measure: name });
}

export function deleteFormula(view: View, name: string): View {
  const stays = ({ by }: Partial<Ranking>) => by?.measure !== name;
  const unshown = setValues(
    view,
    view.values.filter(({ measure }) => measure !== name),
  );
  const unranked = axisNames.reduce((next, axis) => {
    const { sort, keep } = next[axis];
    return setKeep(setSort(next, axis, sort && stays(sort) ? sort : undefined), axis, keep.filter(stays));
  }, unshown);
  return define(unranked, "measures", name);
}

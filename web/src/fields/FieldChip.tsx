import { named } from "../api/cube";
import type { Figure } from "../api/types";
import { useSinceMenu } from "../dates/useSinceMenu";
import { Icon } from "../ui/Icon";
import type { Action } from "../ui/Menu";
import { fieldAt } from "../view/cube";
import { otherAxis, setDepth, setSort } from "../view/edits";
import { valueLabel } from "../view/labels";
import { placeFields, removeFields } from "../view/moves";
import { figureOf, shownValues } from "../view/request";
import { figureKey } from "../view/view";
import type { AxisName, Keep, ViewProps } from "../view/view";
import { words } from "../words";
import type { KeepChoice } from "./KeepDialog";
import { describeKeep } from "./keeps";
import { ShelfChip } from "./ShelfChip";

interface FieldChipProps extends ViewProps {
  axis: AxisName;
  name: string;
  level: number;
  onFilter: (field: string) => void;
  onKeep: (choice: KeepChoice) => void;
}

function sortActions({ cube, view, onChange, axis }: FieldChipProps): Action[][] {
  // Without a sort, a top is in its own order, so there the labels' order has to be asked for.
  const hasTop = view[axis].keep.some(({ test }) => !test);
  const sort = view[axis].sort ?? (hasTop ? undefined : { descending: false });
  const choice = (label: string, descending: boolean, by?: Figure): Action => ({
    label,
    checked: sort?.descending === descending && (sort.by && figureKey(sort.by)) === (by && figureKey(by)),
    run: () => onChange(setSort(view, axis, by || descending || hasTop ? { by, descending } : undefined)),
  });
  const byValue = (label: string, descending: boolean): Action => ({
    label,
    icon: descending ? "descending" : "ascending",
    note: sort?.by && sort.descending === descending ? valueLabel(cube, sort.by) : undefined,
    actions: shownValues(cube, view).map((value) =>
      choice(valueLabel(cube, value), descending, figureOf(value)),
    ),
  });
  return [
    [choice(words.shelves.inOrder, false), choice(words.shelves.reversed, true)],
    view.values.length ? [byValue(words.shelves.largest, true), byValue(words.shelves.smallest, false)] : [],
  ];
}

function keepActions({ cube, axis, name, onKeep }: FieldChipProps, keeps: Keep[]): Action[] {
  const edit = (kind: KeepChoice["kind"], old?: Keep) => () => onKeep({ kind, axis, field: name, old });
  const ranked = keeps.find(({ test }) => !test);
  const note = ranked && words.keep.rankedBy(describeKeep(cube, ranked), valueLabel(cube, ranked.by));
  return [
    { label: words.keep.top, icon: "top", note, run: edit("top", ranked) },
    { label: words.keep.test, icon: "number", run: edit("test") },
    ...keeps
      .filter(({ test }) => test)
      .map((keep): Action => ({ label: describeKeep(cube, keep), icon: "pencil", run: edit("test", keep) })),
  ];
}

function levelActions({ view, onChange, axis, level }: FieldChipProps): Action[] {
  if (level === view[axis].fields.length - 1) return [];
  return [
    { label: words.shelves.expand, icon: "unfold", run: () => onChange(setDepth(view, axis, level + 2)) },
    { label: words.shelves.fold, icon: "collapse", run: () => onChange(setDepth(view, axis, level + 1)) },
  ];
}

export function FieldChip(props: FieldChipProps) {
  const { cube, view, onChange, axis, name, level, onFilter } = props;
  const { sinceActions, sinceDialog } = useSinceMenu(cube, view);
  const field = named(cube.fields, name);
  const other = otherAxis(axis);
  const keeps = view[axis].keep.filter((keep) => keep.field === name);

  /** Against an empty other side, it makes a table of what went where. */
  function addEarlier(since: string) {
    const fields = [fieldAt(field, since).name];
    onChange(
      view[other].fields.length
        ? placeFields(view, axis, fields, level + 1)
        : placeFields(view, other, fields),
    );
  }
  const hasPast =
    cube.kind === "snapshots" && cube.dates.length > 1 && !field.at && field.column !== cube.date;
  const earlier = (): Action => ({
    label: words.shelves.asItWas,
    icon: "earlier",
    actions: () => sinceActions(words.shelves.asItWasOn(field.label), undefined, addEarlier),
  });

  return (
    <>
      <ShelfChip
        id={name}
        label={field.label}
        cargo={{ fields: [name] }}
        index={level}
        count={view[axis].fields.length}
        onPlace={(place) => onChange(placeFields(view, axis, [name], place))}
        across={{
          label: words.shelves.moveTo[other],
          icon: other,
          run: () => onChange(placeFields(view, other, [name])),
        }}
        onRemove={() => onChange(removeFields(view, axis, [name]))}
        actions={[
          [
            { label: words.fields.filter, icon: "filter", run: () => onFilter(name) },
            ...keepActions(props, keeps),
          ],
          [
            { label: words.shelves.sort, icon: "order", actions: sortActions(props) },
            ...levelActions(props),
            ...(hasPast ? [earlier()] : []),
          ],
        ]}
      >
        {view.filters.some((filter) => filter.field === name) && <Icon name="filter" />}
        <span className="clip">{field.label}</span>
        {keeps.length > 0 && (
          <b className="clip"> · {keeps.map((keep) => describeKeep(cube, keep)).join(" · ")}</b>
        )}
      </ShelfChip>
      {sinceDialog}
    </>
  );
}

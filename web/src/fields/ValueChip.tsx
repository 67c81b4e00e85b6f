import { isNumeric, named } from "../api/cube";
import { useSinceMenu } from "../dates/useSinceMenu";
import { Icon } from "../ui/Icon";
import type { Action } from "../ui/Menu";
import { valueLabel } from "../view/labels";
import { placeValue, removeValue, replaceValue } from "../view/moves";
import { figureKey } from "../view/view";
import type { Show, ValueSpec, View, ViewProps } from "../view/view";
import { words } from "../words";
import type { KeepChoice } from "./KeepDialog";
import { ShelfChip } from "./ShelfChip";

const undated: Show[] = ["value", "share_of_row", "share_of_column", "share_of_parent", "share_of_total"];
const dated: Show[] = ["change", "change_percent"];

interface ValueChipProps extends ViewProps {
  id: string;
  value: ValueSpec;
  index: number;
  onKeep: (choice: KeepChoice) => void;
}

export function ValueChip({ cube, view, onChange, id, value, index, onKeep }: ValueChipProps) {
  const { sinceActions, sinceDialog } = useSinceMenu(cube, view);
  const { measure, heat } = value;
  const label = valueLabel(cube, value);

  /** Each way to show the measure, with a tick at the current one. */
  function ways(choose: (spec: ValueSpec, from: View) => void, current?: ValueSpec): Action[][] {
    const simple = undated.map((show) => ({
      label: words.shelves.shows[show],
      checked: current && (current.show ?? "value") === show,
      disabled: !current && view.values.some((other) => figureKey(other) === figureKey({ measure, show })),
      run: () => choose(show === "value" ? { measure } : { measure, show }, view),
    }));
    const changes = dated.map((show): Action => {
      const since = current?.show === show ? current.since : undefined;
      const title = words.shelves.shows[show];
      const actions = sinceActions(title, since, (when, from) =>
        choose({ measure, show, since: when }, from),
      );
      return { label: title, icon: since ? "tick" : undefined, actions };
    });
    return [simple, cube.dates.length > 1 ? changes : []];
  }

  const actions: Action[] = [
    {
      label: words.shelves.showAs,
      icon: "percent",
      actions: () => ways((spec, from) => onChange(replaceValue(from, index, { ...spec, heat })), value),
    },
    {
      label: words.shelves.again,
      icon: "copy",
      actions: () => ways((spec, from) => onChange(placeValue(from, spec, index + 1))),
    },
    {
      label: heat ? words.shelves.noHeat : words.shelves.heat,
      icon: "shades",
      run: () => onChange(replaceValue(view, index, { ...value, heat: !heat || undefined })),
    },
    {
      label: words.keep.rows,
      icon: "filter",
      disabled: !view.rows.fields.length,
      run: () => onKeep({ kind: "test", axis: "rows", by: value }),
    },
  ];
  return (
    <>
      <ShelfChip
        id={id}
        label={label}
        cargo={{ value }}
        index={index}
        count={view.values.length}
        onPlace={(place) => onChange(placeValue(view, value, place))}
        onRemove={() => onChange(removeValue(view, index))}
        actions={isNumeric(named(cube.measures, measure)) ? [actions] : []}
      >
        {heat && <Icon name="shades" />}
        <span className="clip" title={label}>
          {label}
        </span>
      </ShelfChip>
      {sinceDialog}
    </>
  );
}

import { measureNames } from "../view/view";
import type { ReactNode } from "react";
import { named } from "../api/cube";
import { FilterChip } from "../filters/FilterChip";
import { ActionMenu, Chip } from "../ui/controls";
import type { Action } from "../ui/controls";
import { addFields, otherAxis, setFields, setMeasures } from "../view/edits";
import type { AxisName } from "../view/view";
import { words } from "../words";
import { filterActions } from "./FieldList";
import type { FieldProps } from "./FieldList";

function Shelf({ title, children }: { title: string; children: ReactNode[] }) {
  return (
    <div className="shelf" role="group" aria-label={title}>
      <h2>{title}</h2>
      {children.length ? <ul>{children}</ul> : <p className="hint">{words.shelves.empty}</p>}
    </div>
  );
}

interface OrderedShelfProps {
  title: string;
  items: { name: string; label: string }[];
  onChange: (names: string[]) => void;
  moreActions?: (name: string) => Action[];
}

function OrderedShelf({ title, items, onChange, moreActions }: OrderedShelfProps) {
  return (
    <Shelf title={title}>
      {items.map(({ name, label }, index) => {
        const others = items.map((item) => item.name).filter((other) => other !== name);
        const moveTo = (place: number) => () =>
          onChange([...others.slice(0, place), name, ...others.slice(place)]);
        const remove = () => onChange(others);
        const actions: Action[] = [];
        if (index > 0) actions.push({ label: words.shelves.earlier, icon: "left", run: moveTo(index - 1) });
        if (index < others.length)
          actions.push({ label: words.shelves.later, icon: "right", run: moveTo(index + 1) });
        actions.push(...(moreActions?.(name) ?? []), {
          label: words.shelves.remove(label),
          icon: "close",
          run: remove,
        });
        return (
          <Chip key={name} label={label} onRemove={remove}>
            <ActionMenu className="chip-label" actions={actions}>
              {label}
            </ActionMenu>
          </Chip>
        );
      })}
    </Shelf>
  );
}

function AxisShelf(props: FieldProps & { axis: AxisName }) {
  const { cube, view, onChange, axis } = props;
  const other = otherAxis(axis);
  return (
    <OrderedShelf
      title={words.shelves[axis]}
      items={view[axis].fields.map((name) => named(cube.fields, name))}
      onChange={(fields) => onChange(setFields(view, axis, fields))}
      moreActions={(name) => [
        {
          label: words.shelves.moveTo[other],
          icon: other,
          run: () => onChange(addFields(view, other, [name])),
        },
        ...filterActions(props, name),
      ]}
    />
  );
}

interface ShelvesProps extends FieldProps {
  /** The field whose filter is being edited. It has a chip before it has a filter. */
  editing?: string;
  onFilter: (field?: string) => void;
}

export function Shelves(props: ShelvesProps) {
  const { cube, view, onChange, editing, onFilter } = props;
  const filtered = new Set([...view.filters.map(({ field }) => field), ...(editing ? [editing] : [])]);
  return (
    <div className="shelves">
      <AxisShelf {...props} axis="rows" />
      <AxisShelf {...props} axis="columns" />
      <OrderedShelf
        title={words.shelves.measures}
        items={measureNames(view).map((name) => named(cube.measures, name))}
        onChange={(measures) => onChange(setMeasures(view, measures))}
      />
      <Shelf title={words.shelves.filters}>
        {[...filtered].map((name) => (
          <FilterChip
            key={name}
            {...props}
            field={named(cube.fields, name)}
            isOpen={editing === name}
            onOpenChange={(isOpen) => onFilter(isOpen ? name : undefined)}
          />
        ))}
      </Shelf>
    </div>
  );
}

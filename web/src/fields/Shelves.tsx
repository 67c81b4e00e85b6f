import { useState } from "react";
import { isNumeric, named } from "../api/cube";
import { FilterChip } from "../filters/FilterChip";
import { viewScope } from "../filters/scope";
import { setFilter } from "../view/edits";
import { placeFields, placeValue } from "../view/moves";
import { axisNames } from "../view/view";
import type { ValueSpec, ViewProps } from "../view/view";
import { useChipDrag } from "./dragging";
import type { Cargo } from "./dragging";
import { FieldChip } from "./FieldChip";
import { KeepDialog } from "./KeepDialog";
import type { KeepChoice } from "./KeepDialog";
import { Shelf } from "./Shelf";
import { ValueChip } from "./ValueChip";
import "./shelves.css";

interface ShelvesProps extends ViewProps {
  /** The field whose filter is being edited. It has a chip before it has a filter. */
  editing?: string;
  onFilter: (field?: string) => void;
}

function ViewFilterChip({ cube, view, onChange, editing, onFilter, name }: ShelvesProps & { name: string }) {
  const field = named(cube.fields, name);
  const drag = useChipDrag({ fields: [name] }, () => onChange(setFilter(view, name)));
  return (
    <FilterChip
      cube={cube}
      field={field}
      filter={view.filters.find((filter) => filter.field === name)}
      scope={viewScope(cube, view, field)}
      onApply={(filter) => onChange(setFilter(view, name, filter))}
      isOpen={editing === name}
      onOpenChange={(isOpen) => onFilter(isOpen ? name : undefined)}
      item={drag}
    />
  );
}

/** It stays the same when the value is shown another way, so that its chip keeps the focus. */
function valueId(values: ValueSpec[], index: number): string {
  const measure = values[index]?.measure;
  return `${measure}/${values.slice(0, index).filter((value) => value.measure === measure).length}`;
}

export function Shelves(props: ShelvesProps) {
  const { cube, view, onChange, editing, onFilter } = props;
  const [keeping, setKeeping] = useState<KeepChoice>();
  const isFiltered = (name: string) => view.filters.some(({ field }) => field === name);
  const pending = cube.fields.filter(({ name }) => name === editing && !isFiltered(name));
  const filtered = [...view.filters.map(({ field }) => field), ...pending.map(({ name }) => name)];

  function filterBy({ fields, value }: Cargo) {
    if (fields) onFilter(fields[0]);
    else if (value && isNumeric(named(cube.measures, value.measure)))
      setKeeping({ kind: "test", axis: "rows", by: value });
  }

  return (
    <div className="shelves">
      {axisNames.map((axis) => (
        <Shelf
          key={axis}
          name={axis}
          takes={["fields"]}
          onDrop={({ fields = [] }, place) => onChange(placeFields(view, axis, fields, place))}
        >
          {view[axis].fields.map((name, level) => (
            <FieldChip key={name} {...props} axis={axis} name={name} level={level} onKeep={setKeeping} />
          ))}
        </Shelf>
      ))}
      <Shelf
        name="values"
        takes={["value"]}
        onDrop={({ value }, place) => value && onChange(placeValue(view, value, place))}
      >
        {view.values.map((value, index) => {
          const id = valueId(view.values, index);
          return <ValueChip key={id} {...props} id={id} value={value} index={index} onKeep={setKeeping} />;
        })}
      </Shelf>
      <Shelf
        name="filters"
        takes={view.rows.fields.length ? ["fields", "value"] : ["fields"]}
        onDrop={filterBy}
      >
        {filtered.map((name) => (
          <ViewFilterChip key={name} {...props} name={name} />
        ))}
      </Shelf>
      {keeping && <KeepDialog {...props} choice={keeping} onClose={() => setKeeping(undefined)} />}
    </div>
  );
}

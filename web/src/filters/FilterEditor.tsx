import { useState } from "react";
import { isNumeric } from "../api/cube";
import type { Cube, Field, Value } from "../api/types";
import { Segments } from "../ui/controls";
import type { Filter, RangeFilter, View } from "../view/view";
import { words } from "../words";
import { MemberPicker, NUMBER_PATTERN } from "./MemberPicker";

type Mode = "include" | "exclude" | "range";

const takesRange = (field: Field) =>
  field.kind === "column" && (isNumeric(field) || field.type === "date" || field.type === "timestamp");

function firstMode(field: Field, filter?: Filter): Mode {
  if (!filter) return takesRange(field) ? "range" : "include";
  if (!("values" in filter)) return "range";
  return filter.exclude ? "exclude" : "include";
}

function RangeInputs(props: { field: Field; range: RangeFilter; onChange: (range: RangeFilter) => void }) {
  const { field, range, onChange } = props;
  // A text box keeps every digit of an amount, where a number box would hold a double.
  const kind = isNumeric(field)
    ? { type: "text", pattern: NUMBER_PATTERN, title: words.filters.numberHint }
    : { type: field.type === "date" ? "date" : "datetime-local" };
  return (
    <>
      {(["from", "to"] as const).map((end) => (
        <label key={end} className="bound">
          {words.filters[end]}
          <input
            {...kind}
            autoFocus={end === "from"}
            value={range[end]}
            onChange={(event) => onChange({ ...range, [end]: event.target.value.trim() })}
          />
        </label>
      ))}
      <label className="check">
        <input
          type="checkbox"
          checked={range.blanks}
          onChange={() => onChange({ ...range, blanks: !range.blanks })}
        />
        {words.filters.blanks}
      </label>
      <p className="hint">{words.filters.rangeHint}</p>
    </>
  );
}

interface FilterEditorProps {
  cube: Cube;
  view: View;
  field: Field;
  /** With nothing chosen, there is no filter. */
  onApply: (filter?: Filter) => void;
}

export function FilterEditor({ cube, view, field, onApply }: FilterEditorProps) {
  const filter = view.filters.find((each) => each.field === field.name);
  const [mode, setMode] = useState(firstMode(field, filter));
  const [values, setValues] = useState<Value[]>(filter && "values" in filter ? filter.values : []);
  const [range, setRange] = useState<RangeFilter>(
    filter && "from" in filter ? filter : { field: field.name, from: "", to: "", blanks: false },
  );
  const modes: Mode[] = takesRange(field) ? ["range", "include", "exclude"] : ["include", "exclude"];

  function draft(): Filter | undefined {
    if (mode === "range") return range.from || range.to ? range : undefined;
    return values.length ? { field: field.name, values, exclude: mode === "exclude" } : undefined;
  }

  return (
    <form
      className="panel filter-editor"
      onSubmit={(event) => {
        event.preventDefault();
        onApply(draft());
      }}
    >
      <Segments
        label={words.filters.mode}
        options={modes.map((each) => [each, words.filters[each]])}
        value={mode}
        onChange={setMode}
      />
      {mode === "range" ? (
        <RangeInputs field={field} range={range} onChange={setRange} />
      ) : (
        <MemberPicker cube={cube} view={view} field={field} chosen={values} onChange={setValues} />
      )}
      <footer>
        {mode !== "range" && values.length > 0 && (
          <span>
            {words.filters.chosen(values.length)} ·{" "}
            <button type="button" className="link" onClick={() => setValues([])}>
              {words.filters.clear}
            </button>
          </span>
        )}
        <button type="submit" className="button primary">
          {words.filters.apply}
        </button>
      </footer>
    </form>
  );
}

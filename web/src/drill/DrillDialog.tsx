/** The list of rows behind a pivot's cell or a chart's point. */
import { named, spansDates } from "../api/cube";
import type { Cube } from "../api/types";
import type { Axis, Drill, Line, ViewProps } from "../view/view";
import { words } from "../words";
import { fieldsOfCell, listedFields, useRememberedColumns } from "./columns";
import { memberPart, othersPart } from "./ListTitle";
import { loadCell } from "./load";
import { listQuery, viewOfCell } from "./queries";
import type { Cell } from "./queries";
import { RowsDialog } from "./RowsDialog";
import type { Source, TitlePart } from "./source";

function partsOf(cube: Cube, axis: Axis, { path, except }: Line): TitlePart[] {
  return axis.fields.slice(0, path.length + (except ? 1 : 0)).map((name, level) => {
    const field = named(cube.fields, name);
    const value = path[level];
    return value === undefined ? othersPart(field, except ?? []) : memberPart(field, value);
  });
}

function sourceOf(cell: Cell): Source {
  const { cube, view, drill, measure, fields } = cell;
  return {
    cube,
    choices: drill,
    fields,
    fieldsOfFigure: fieldsOfCell(cube, view, drill),
    title: words.drill.title(measure.label),
    members: [...partsOf(cube, view.rows, drill.row), ...partsOf(cube, view.columns, drill.column)],
    wholeTitle: words.drill.cell,
    spansDates: spansDates(cube, measure),
    query: (choices, dates) => listQuery({ ...cell, drill: { ...drill, ...choices } }, dates),
  };
}

export function DrillDialog({ cube, view, drill, onChange }: ViewProps & { drill: Drill }) {
  const [remembered, remember] = useRememberedColumns(cube);
  const own = viewOfCell(view, drill);
  const measure = named(cube.measures, drill.value.measure);
  const cell: Cell = { cube, view: own, drill, measure, fields: listedFields(cube, own, drill, remembered) };
  const source = sourceOf(cell);
  return (
    <RowsDialog
      figure={JSON.stringify([drill.row, drill.column, drill.value])}
      question={view}
      source={source}
      filters={view.filters}
      load={(signal) => loadCell(cell, source, signal)}
      onChange={(choices) => onChange({ ...view, drill: { ...drill, ...choices } })}
      onColumns={remember}
      onClose={() => onChange({ ...view, drill: undefined })}
    />
  );
}

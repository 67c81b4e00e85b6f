/** The queries behind an open cell. */
import { named, operandsOf, spansDates } from "../api/cube";
import { readFrom } from "../api/store";
import type { Cube, Field, Figure, Measure, PivotRequest, Query, Where } from "../api/types";
import { figureOf } from "../view/request";
import { closedAxis, isChange, isPlain } from "../view/view";
import type { Axis, Drill, Line, View } from "../view/view";
import { allOf, cellConditions, viewConditions } from "../view/where";
import { fieldsRead } from "./columns";
import { orderOf, sameRoles, usersConditions } from "./source";

/** An open cell, in the view whose axes its lines belong to. */
export interface Cell {
  cube: Cube;
  view: View;
  drill: Drill;
  measure: Measure;
  fields: Field[];
}

/** A chart's point lies on the chart's own axes and dates. */
export function viewOfCell(view: View, { chart }: Drill): View {
  if (!chart) return view;
  return { ...view, rows: closedAxis(chart.rows), columns: closedAxis(chart.columns), dates: chart.dates };
}

/** What a row of the cell must pass to count towards the measure. A formula reads the rows of any operand. */
function measureConditions(cube: Cube, measure: Measure): Where[] {
  const conditions = measure.where ? [measure.where] : [];
  if (measure.kind === "count" && measure.field) conditions.push({ [measure.field]: { not: null } });
  const operands = operandsOf(cube, measure).map((operand) => measureConditions(cube, operand));
  if (operands.length && operands.every(({ length }) => length))
    conditions.push({ any: operands.map(allOf) });
  return conditions;
}

/** A formula's operands, then the measure. */
export function footerMeasures({ cube, drill, measure }: Cell): Measure[] {
  // A formula's own `where` or `over_time` changes its operands, so their plain figures would mislead.
  const showsOperands = measure.over_time === "operands" && !measure.where && isPlain(drill.value);
  return [...new Set(showsOperands ? operandsOf(cube, measure) : []), measure];
}

/** The cell as its pivot computes it: `footerMeasures`, for a change the figure then, and any share or change. */
export function cellRequest(cell: Cell): PivotRequest {
  const { cube, view, drill } = cell;
  const side = ({ fields }: Axis, { path, except }: Line) => ({
    ...closedAxis(fields),
    only: { at: path, except },
  });
  const values: Figure[] = footerMeasures(cell).map(({ name }) => ({ measure: name }));
  if (isChange(drill.value)) values.push({ measure: `${drill.value.measure}@${drill.value.since}` });
  if (!isPlain(drill.value)) values.push(figureOf(drill.value));
  return {
    ...readFrom(cube),
    define: view.define,
    where: allOf(viewConditions(cube, view)),
    rows: side(view.rows, drill.row),
    columns: side(view.columns, drill.column),
    values,
  };
}

/** A pivot whose total is the cell, so that its reply says which dates a change compares. */
export function comparisonRequest({ cube, view, drill }: Cell): PivotRequest {
  return {
    ...readFrom(cube),
    define: view.define,
    where: allOf(cellConditions(cube, view, drill.row, drill.column)),
    rows: closedAxis([]),
    columns: closedAxis([]),
    values: [figureOf(drill.value)],
  };
}

/** The cell's conditions, on its own dates or on those given. */
function ownConditions({ cube, view, drill }: Cell, dates?: string[]): Where[] {
  const conditions = cellConditions(cube, view, drill.row, drill.column);
  if (!dates) return conditions;
  const choosesDates = (condition: Where) =>
    cube.fields.some(({ name, column, at }) => name in condition && column === cube.date && !at);
  return [...conditions.filter((condition) => !choosesDates(condition)), { [cube.date]: dates }];
}

function shownConditions(cell: Cell, dates?: string[]): Where[] {
  const { cube, drill, measure, fields } = cell;
  const read = fieldsRead(cube, measure).map((name) => named(cube.fields, name));
  return [
    ...ownConditions(cell, dates),
    ...usersConditions(drill, fields),
    ...sameRoles(cube, [...fields, ...read]),
  ];
}

export function listQuery(cell: Cell, dates?: string[]): Query {
  const { cube, view, drill, measure, fields } = cell;
  return {
    ...readFrom(cube),
    define: view.define,
    list: fields.map(({ name }) => name),
    where: allOf([...shownConditions(cell, dates), ...measureConditions(cube, measure)]),
    order: orderOf(drill),
    dates: spansDates(cube, measure) ? "all" : undefined,
  };
}

/** `footerMeasures` over exactly the rows of the list. */
export function listedQuery(cell: Cell, dates: string[] | undefined, isNarrowed: boolean): Query {
  return {
    ...readFrom(cell.cube),
    define: cell.view.define,
    measures: footerMeasures(cell).map(({ name }) => name),
    where: allOf(shownConditions(cell, dates)),
    detail: isNarrowed || undefined,
  };
}

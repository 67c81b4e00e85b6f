/** What a click on a point offers. */
import type { Value } from "../api/types";
import type { Action } from "../ui/Menu";
import { otherAxis, setFilter } from "../view/edits";
import { canExclude, excludeMember, keepOnly } from "../view/narrowing";
import type { AxisName, View, ViewProps } from "../view/view";
import { words } from "../words";
import type { Member, Plot, Series, Side, Spot } from "./plot";

function drillInto(view: View, { plan }: Plot, { value }: Series, { along, across }: Spot): View {
  const lineOf = ({ line: { path, except } }: Member) => ({ path, except });
  const [row, column] = plan.along === "rows" ? [along, across] : [across, along];
  const { rows, columns, dates } = plan.view;
  const chart = { rows: rows.fields, columns: columns.fields, dates };
  return { ...view, drill: { row: lineOf(row), column: lineOf(column), value, chart } };
}

export function pointActions(
  { cube, view, onChange }: ViewProps,
  plot: Plot,
  series: Series,
  spot: Spot,
): Action[][] {
  const { plan } = plot;
  const action = (label: string, icon: Action["icon"], next?: View): Action[] =>
    next ? [{ label, icon, run: () => onChange(next) }] : [];

  function keep(name: AxisName, path: Value[]): View {
    const { filters, dates } = keepOnly(cube, { ...plan.view, dates: view.dates }, name, path);
    return { ...view, filters, dates };
  }

  function filters(name: AxisName, { field }: Side, { line: { path, except }, label }: Member): Action[] {
    if (!field) return [];
    if (plan.kind === "trend" && name === plan.along) {
      const table = { ...keep(name, path), chart: undefined };
      const dates = field.name === cube.date ? table.dates : plan.view.dates;
      return action(words.charts.inTable(label), "calendar", { ...table, dates });
    }
    const leaveOut = (values: Value[]) =>
      canExclude(cube, view, field.name)
        ? values.reduce((next: View, value) => excludeMember(next, field.name, value), view)
        : undefined;
    const [only, without] = except
      ? [leaveOut(except), setFilter(view, field.name, { field: field.name, values: except, exclude: false })]
      : [keep(name, path), leaveOut(path)];
    return [
      ...action(words.pivot.keepOnly(label), "filter", only),
      ...action(words.pivot.exclude(label), "close", without),
    ];
  }

  return [
    action(
      words.charts.drill,
      "rows",
      series.hasRows(spot) ? drillInto(view, plot, series, spot) : undefined,
    ),
    filters(plan.along, plot.along, spot.along),
    filters(otherAxis(plan.along), plot.across, spot.across),
  ];
}

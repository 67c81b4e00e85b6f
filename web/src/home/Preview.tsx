/** A view's top left corner; or, where one side is time, a small trend for each line of the other. */
import type { ReactNode } from "react";
import { needsArchived } from "../api/client";
import { named } from "../api/cube";
import type { Cube, PivotLine, PivotReply, Value } from "../api/types";
import { Sparkline } from "../charts/Sparkline";
import { formatShown, trimScale } from "../format";
import { grainSentences } from "../history/grain";
import { MemberLabel } from "../ui/controls";
import { otherAxis } from "../view/edits";
import { hrefs } from "../view/hrefs";
import { valueLabel } from "../view/labels";
import { shownValues } from "../view/request";
import { axisNames, isChange } from "../view/view";
import type { Axis, AxisName, ValueSpec, View } from "../view/view";
import { words } from "../words";
import { timeOf, usePivot } from "./usePivot";

const LINES = 6;
const FIGURES = 2;
const PERIODS = 2000;

interface Shown {
  cube: Cube;
  view: View;
  values: ValueSpec[];
  reply: PivotReply;
}

interface Column {
  heading: ReactNode;
  cell: (line: number) => ReactNode;
  isTrend?: boolean;
}

function LineLabel({ cube, axis, line }: { cube: Cube; axis: Axis; line: PivotLine | undefined }) {
  const [field, value] = [axis.fields[0], line?.path[0]];
  if (field !== undefined && value !== undefined)
    return <MemberLabel field={named(cube.fields, field)} value={value} />;
  return line?.except ? words.pivot.others : words.pivot.total;
}

/** The rows' total stands after their last line. */
const cellAt = ({ cells, total }: PivotReply, row: number, column: number) => (cells[row] ?? total)[column];

function figureColumn(
  { values, reply }: Shown,
  index: number,
  heading: ReactNode,
  at: (line: number) => Value | undefined,
): Column {
  const all = Array.from({ length: LINES }, (_, line) => at(line) ?? null);
  const cell = (line: number) => {
    const [spec, type, value] = [values[index], reply.values[index], at(line)];
    return spec && type && value !== undefined && formatShown(spec, trimScale(type, all), value);
  };
  return { heading, cell };
}

function cornerColumns(shown: Shown): Column[] {
  const { cube, view, values, reply } = shown;
  if (view.columns.fields.length)
    return reply.columns.lines.map((line, column) => {
      const heading = <LineLabel cube={cube} axis={view.columns} line={line} />;
      return figureColumn(shown, 0, heading, (row) => cellAt(reply, row, column)?.[0]);
    });
  return values.slice(0, FIGURES).map((value, index) => {
    const follows = isChange(value) && values[index - 1]?.measure === value.measure;
    const heading = follows ? words.home.change : valueLabel(cube, value);
    return figureColumn(shown, index, heading, (row) => cellAt(reply, row, 0)?.[index]);
  });
}

function trendColumns(shown: Shown, time: AxisName): Column[] {
  const { cube, view, reply } = shown;
  const periods = reply[time].lines.filter(({ path }) => path.length);
  const at = (line: number, period: number) =>
    (time === "rows" ? cellAt(reply, period, line) : cellAt(reply, line, period))?.[0];
  const trend = (line: number) => (
    <Sparkline
      label={words.home.overTime}
      points={periods.map((each, period) => ({ date: timeOf(each), value: at(line, period) }))}
    />
  );
  const last = <LineLabel cube={cube} axis={view[time]} line={periods.at(-1)} />;
  return [
    { heading: words.home.overTime, cell: trend, isTrend: true },
    figureColumn(shown, 0, last, (line) => at(line, periods.length - 1)),
  ];
}

function isTime(cube: Cube, { fields: [name], sort, keep }: Axis): boolean {
  const field = name !== undefined && named(cube.fields, name);
  return (
    field &&
    field.column === cube.date &&
    !field.at &&
    !["day", "band"].includes(field.kind) &&
    !sort &&
    !keep.length
  );
}

function topOf(axis: Axis): Axis {
  return { ...axis, depth: 1, open: [], closed: [] };
}

/** A top level with one member, such as a regional user's region, says less than the level below it. */
function hasLoneMember({ rows, columns }: View, reply: PivotReply): boolean {
  return reply.rows.count === 1 && rows.fields.length > 1 && !rows.keep.length && !columns.fields.length;
}

export function Preview({ cube, view: whole }: { cube: Cube; view: View }) {
  const view = { ...whole, rows: topOf(whole.rows), columns: topOf(whole.columns) };
  const time = axisNames.find((name) => isTime(cube, view[name]));
  const side = time ? otherAxis(time) : "rows";
  const size = time
    ? { rows: LINES, columns: LINES, [time]: PERIODS }
    : { rows: LINES, columns: FIGURES + 1 };
  const { data: reply, error } = usePivot(cube, view, size);
  if (error)
    return (
      <p className="preview-note">
        {error.message}{" "}
        {needsArchived(error) && (
          <a className="link" href={hrefs.explore({ ...whole, store: "both" })}>
            {words.history.openWith}
          </a>
        )}
      </p>
    );
  if (!reply) return <p className="preview-note" aria-busy />;
  if (!time && hasLoneMember(view, reply))
    return (
      <Preview cube={cube} view={{ ...view, rows: { ...view.rows, fields: view.rows.fields.slice(1) } }} />
    );
  if (!reply.rows.count && reply.total.every((cell) => !cell))
    return <p className="preview-note">{words.home.noRows}</p>;

  const shown = { cube, view, reply, values: shownValues(cube, view) };
  const columns = time ? trendColumns(shown, time) : cornerColumns(shown);
  const { lines, count } = reply[side];
  const [top] = view[side].fields;
  return (
    <>
      <table className="view-preview">
        <thead>
          <tr>
            {top ? <th scope="col">{named(cube.fields, top).label}</th> : <td />}
            {columns.map(({ heading, isTrend }, index) => (
              <th key={index} scope="col" className={isTrend ? "trend" : undefined}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(lines.length ? lines : [undefined]).map((line, index) => (
            <tr key={index}>
              <th scope="row">
                <LineLabel cube={cube} axis={view[side]} line={line} />
              </th>
              {columns.map(({ cell }, column) => (
                <td key={column}>{cell(index)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="hint">
        {count > lines.length && words.home.more(count - lines.length)}{" "}
        {reply.narrowed && words.home.narrowed} {grainSentences(reply.grain).join(" ")}
      </p>
    </>
  );
}

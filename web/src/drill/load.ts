/** The listing of a pivot's cell. */
import { runPivot, runQuery } from "../api/client";
import type { FigureType, Measure, PivotReply, PivotRequest, Query, Value } from "../api/types";
import { datesCaption } from "../dates/captions";
import { formatFigure, formatShown, formatSpan, trimScale } from "../format";
import { withKey } from "../stories/listed";
import { isChange, isPlain } from "../view/view";
import { words } from "../words";
import { cellRequest, comparisonRequest, footerMeasures, listedQuery, listQuery } from "./queries";
import type { Cell } from "./queries";
import { fromOneVersion, PAGE } from "./source";
import type { FooterFigure, Listing, Source } from "./source";

/** For a change, the dates that it compares. */
interface Compared {
  now: string[];
  earlier: string[];
}

function comparedDates({ dates, values: [change] }: PivotReply): Compared {
  return { now: dates, earlier: change?.since ? [change.since] : (change?.since_dates ?? []) };
}

function measureLabel({ label, over_time }: Measure): string {
  const isFold = over_time !== "last" && over_time !== "pool" && over_time !== "operands";
  return isFold ? `${label}, ${words.drill.overTime[over_time]}` : label;
}

/** One for each of the figures that `cellRequest` asks for. */
function cellLabels(cell: Cell, compared?: Compared): string[] {
  const { value } = cell.drill;
  const dated = (dates: string[]) =>
    `${cell.measure.label}, ${dates.length ? formatSpan(dates) : words.drill.then}`;
  const measures = compared
    ? [compared.now, compared.earlier].map(dated)
    : footerMeasures(cell).map(measureLabel);
  return isPlain(value) ? measures : [...measures, words.drill.shows[value.show ?? "value"]];
}

function written(cell: Cell, types: FigureType[], labels: string[], figures: Value[] = []): FooterFigure[] {
  return labels.map((label, index) => {
    const figure = figures[index] ?? null;
    const type = trimScale<FigureType>(types[index] ?? cell.measure, [figure]);
    const isLast = index === types.length - 1;
    return { label, text: isLast ? formatShown(cell.drill.value, type, figure) : formatFigure(type, figure) };
  });
}

export function loadCell(cell: Cell, source: Source, signal: AbortSignal): Promise<Listing> {
  const { cube, drill, measure } = cell;
  return fromOneVersion(async (noted) => {
    const ask = (query: Query) => noted(runQuery(query, signal));
    const askPivot = (body: PivotRequest) => noted(runPivot(body, signal));

    async function loadRows() {
      const compared = isChange(drill.value)
        ? comparedDates(await askPivot(comparisonRequest(cell)))
        : undefined;
      const dates = drill.earlier && compared?.earlier;
      const query = listQuery(cell, dates);
      const firstPage = await ask({ ...withKey(cube, query), limit: PAGE });
      const isPart = [firstPage.narrowed, drill.search, drill.filters?.length].some(Boolean);
      const part = isPart ? await ask(listedQuery(cell, dates, Boolean(firstPage.narrowed))) : undefined;
      return { query, firstPage, compared, part };
    }

    const [pivot, { compared, part, ...rows }] = await Promise.all([askPivot(cellRequest(cell)), loadRows()]);
    const figures = (pivot.cells[0] ?? pivot.total)[0] ?? [];
    return {
      ...rows,
      source,
      whole: written(cell, pivot.values, cellLabels(cell, compared), figures),
      listed: part && written(cell, pivot.values, footerMeasures(cell).map(measureLabel), part.rows[0]),
      when: compared?.earlier.length
        ? { now: formatSpan(compared.now), then: formatSpan(compared.earlier) }
        : datesCaption(cube, [measure.name], rows.firstPage.dates),
      earlierDates: compared?.earlier,
    };
  });
}

/** All that a list of rows shows at first, from one version of the data. */
import { api, ApiError, runQuery } from "../api/client";
import type { FigureType, PivotReply, PivotRequest, Query, Reply, Value } from "../api/types";
import { isChange } from "../view/view";
import { words } from "../words";
import { cellRequest, comparisonRequest, listedQuery, listQuery } from "./queries";
import type { Cell } from "./queries";

export const PAGE = 200;
const ATTEMPTS = 3;

export interface Listing {
  cell: Cell;
  query: Query;
  firstPage: Reply;
  /** As `cellRequest` asks for them. Empty where the cell has no rows. */
  figures: Value[];
  types: FigureType[];
  /** The figures of the rows listed, where those may be fewer than the cell's. */
  listed?: Value[];
  /** For a change, the dates that it compares. */
  compared?: { now: string[]; earlier: string[] };
}

function comparedDates({ dates, values: [change] }: PivotReply): Listing["compared"] {
  return { now: dates, earlier: change?.since ? [change.since] : (change?.since_dates ?? []) };
}

async function loadOnce(cell: Cell, signal: AbortSignal): Promise<Listing | undefined> {
  const { drill } = cell;
  const versions = new Set<number>();
  async function noted<T extends { version: number }>(asked: Promise<T>): Promise<T> {
    const reply = await asked;
    versions.add(reply.version);
    return reply;
  }
  const ask = (query: Query) => noted(runQuery(query, signal));
  const askPivot = (body: PivotRequest) => noted(api<PivotReply>("pivot", { body, signal }));

  async function loadRows() {
    const compared = isChange(drill.value)
      ? comparedDates(await askPivot(comparisonRequest(cell)))
      : undefined;
    const dates = drill.earlier && compared?.earlier;
    const query = listQuery(cell, dates);
    const firstPage = await ask({ ...query, limit: PAGE });
    const isPart = [firstPage.narrowed, drill.search, drill.filters?.length].some(Boolean);
    const listed = isPart && (await ask(listedQuery(cell, dates, Boolean(firstPage.narrowed))));
    return { query, firstPage, compared, listed: listed ? (listed.rows[0] ?? []) : undefined };
  }

  const [pivot, rows] = await Promise.all([askPivot(cellRequest(cell)), loadRows()]);
  const figures = (pivot.cells[0] ?? pivot.total)[0] ?? [];
  return versions.size === 1 ? { cell, figures, types: pivot.values, ...rows } : undefined;
}

/** Asks again if a load was published between the replies. */
export async function loadListing(cell: Cell, signal: AbortSignal): Promise<Listing> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const listing = await loadOnce(cell, signal);
    if (listing) return listing;
  }
  throw new ApiError(words.drill.changing, words.drill.changingHint);
}

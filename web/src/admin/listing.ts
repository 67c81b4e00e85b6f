/** The routes that answer with a table. */
import { api } from "../api/client";

export async function fetchListing<Row>(
  route: string,
  params: Record<string, string>,
  signal: AbortSignal,
): Promise<Row[]> {
  const search = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  const { columns, rows } = await api<{ columns: string[]; rows: unknown[][] }>(`${route}?${search}`, {
    signal,
  });
  return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])) as Row);
}

/** A row of `daybook status`. A cube's first sums it up, and the others tell of its stores or need attention. */
export interface Status {
  cube: string;
  state: string;
  first: string | null;
  last: string | null;
  dates: number | null;
  rows: number | null;
  detail: string | null;
}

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

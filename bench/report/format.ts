/** Markdown tables that also read well in a terminal. */

export interface Column {
  title: string;
  cells: string[];
}

export function formatTable(columns: Column[]): string {
  const height = Math.max(...columns.map(({ cells }) => cells.length));
  const padded = columns.map(({ title, cells: given }, index) => {
    const cells = Array.from({ length: height }, (_, line) => given[line] ?? "");
    const width = Math.max(title.length, ...cells.map((cell) => cell.length));
    const pad = (text: string) => (index === 0 ? text.padEnd(width) : text.padStart(width));
    return [pad(title), index === 0 ? "-".repeat(width) : ":".padStart(width, "-"), ...cells.map(pad)];
  });
  const lines = (padded[0] ?? []).map((_, line) => padded.map((column) => column[line]));
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Three significant digits, or all those before the point. A figure that was not taken is a dash. */
export function formatNumber(value: number, unit = ""): string {
  return Number.isFinite(value) ? value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2) + unit : "-";
}

export function formatMegabytes(bytes: number): string {
  return formatNumber(bytes / 1e6, " MB");
}

export function numberColumn(title: string, values: number[], unit = ""): Column {
  return { title, cells: values.map((value) => formatNumber(value, unit)) };
}

export function figureColumn<Item>(
  title: string,
  items: Item[],
  figure: (item: Item) => number,
  unit = "",
): Column {
  return numberColumn(title, items.map(figure), unit);
}

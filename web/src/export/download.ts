/**
 * The server prepares the file, or refuses, and the browser then fetches it as it would any link. So the file
 * never passes through the page's memory, and the browser itself discards a transfer that breaks.
 */
import { api } from "../api/client";
import type { Marks } from "../api/types";
import { markLabel } from "../dates/marks";

export type Format = "xlsx" | "csv";

interface Download {
  id: string;
  rows: number;
  /** The first and the last date that the rows come from, or the only one. */
  dates: string[];
  narrowed?: true;
  marks?: Marks;
}

export function prepare(request: object, format: Format, signal: AbortSignal): Promise<Download> {
  return api(`export?format=${format}&download=true`, { body: request, signal });
}

export function fileName(name: string, { dates, marks = {} }: Download, format: Format): string {
  const words = name.replace(/[\p{Cc}\p{Cf}\\/:*?"<>|\s]+/gu, " ").trim();
  // File systems allow 255 bytes, and a letter may take four.
  const letters = Array.from(words);
  const start = letters.length > 55 ? `${letters.slice(0, 54).join("")}…` : words;
  // A CSV has no notes, so its name keeps the mark.
  const mark = format === "csv" && markLabel(...Object.values(marks));
  return `${[start, dates.join("_")].join(" ").trim()}${mark ? ` (${mark})` : ""}.${format}`;
}

export function save({ id }: Download, name: string): void {
  const link = document.createElement("a");
  link.href = `api/v1/export/${id}`;
  link.download = name;
  link.click();
}

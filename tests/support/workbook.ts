/** Reads workbooks with openpyxl, which shares nothing with the library that writes them. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { repository } from "./daybook.js";

interface SheetCell {
  /** A date is in ISO 8601, with its time. */
  value: string | number | null;
  /** Text, number or empty, date, and formula. */
  type: "s" | "n" | "d" | "f";
  format: string;
  bold: boolean;
  italic: boolean;
  indent: number;
}

interface Sheet {
  cells: SheetCell[][];
  merged: string[];
  /** Each row's level. */
  outline: number[];
  /** The first cell that scrolls. */
  frozen: string | null;
}

export function readWorkbook(path: string) {
  // Debian's openpyxl is for Debian's Python.
  const json = execFileSync("/usr/bin/python3", [join(repository, "tests/support/workbook.py"), path], {
    maxBuffer: 1 << 28,
  });
  const sheets = JSON.parse(json.toString()) as Record<string, Sheet> & Record<"Notes", Sheet>;
  const valuesOf = (sheet: Sheet) => sheet.cells.map((row) => row.map((cell) => cell.value));
  const notes: Record<string, string> = {};
  let title = "";
  for (const [first, text] of valuesOf(sheets.Notes)) {
    title = String(first ?? title);
    notes[title] = first ? String(text) : `${notes[title]}\n${text}`;
  }
  const [first = sheets.Notes] = Object.values(sheets);
  const sheet = (name: string) => {
    const found = sheets[name];
    if (!found) throw new Error(`the workbook has no sheet ${name}`);
    return { ...found, values: valuesOf(found) };
  };
  return { names: Object.keys(sheets), ...first, values: valuesOf(first), notes, sheet };
}

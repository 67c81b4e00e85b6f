/** Reads what a user types or pastes in the browser's locale. Numbers stay text, so that no digit is lost. */
import { isCalendarDay } from "../times";

const sample = new Intl.NumberFormat().formatToParts(1234567.5);
export const decimalMark = sample.find(({ type }) => type === "decimal")?.value ?? ".";
const groupMark = sample.find(({ type }) => type === "group")?.value ?? ",";
const localDigits = [
  ...new Intl.NumberFormat(undefined, { useGrouping: false }).format(9876543210),
].reverse();

/** With ASCII digits and signs, and without the marks that set the direction of writing. */
function plain(text: string): string {
  return text
    .replace(/\p{Nd}/gu, (digit) =>
      localDigits.includes(digit) ? String(localDigits.indexOf(digit)) : digit,
    )
    .replace(/\p{Cf}/gu, "")
    .replaceAll("−", "-")
    .replaceAll("'", "’")
    .trim();
}

/** Moves the point to the right by some places, and drops the zeros that say nothing. */
export function shiftPoint(number: string, places: number): string {
  const [mantissa = "", exponent = "0"] = number.split("e");
  const [whole = "", fraction = ""] = mantissa.replace("-", "").split(".");
  const point = whole.length + places + Number(exponent);
  const digits = "0".repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, "0");
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, "") || "0";
  const after = digits.slice(Math.max(0, point)).replace(/0+$/, "");
  const size = after ? `${before}.${after}` : before;
  return number.startsWith("-") && size !== "0" ? `-${size}` : size;
}

/** A group mark must stand between thousands, so "1,5" is never taken for 15. Undefined if it is no number. */
export function readNumber(typed: string): string | undefined {
  const text = plain(typed);
  const mark = groupMark === "." || text.includes(decimalMark) ? decimalMark : ".";
  const [whole = "", fraction = "", extra] = text.replace(/^[-+]/, "").split(mark);
  const spaced = whole.replaceAll(groupMark, " ").replace(/\s/g, " ");
  const isValid = /^(\d*|[1-9]\d{0,2}( \d{2,3})* \d{3})$/.test(spaced) && /^\d*$/.test(fraction);
  if (!isValid || extra !== undefined || !(whole + fraction)) return undefined;
  return shiftPoint(`${text.startsWith("-") ? "-" : ""}${spaced.replaceAll(" ", "")}.${fraction}`, 0);
}

/** "5" and "5%" are both 0.05. */
export function readPercentage(typed: string): string | undefined {
  const number = readNumber(typed.replace(/[%٪]/, ""));
  return number && shiftPoint(number, -2);
}

/** As it would be typed. */
export const writeNumber = (number: string) => number.replace(".", decimalMark);

const dayOrder = new Intl.DateTimeFormat()
  .formatToParts(0)
  .map(({ type }) => type)
  .filter((type) => type === "year" || type === "month" || type === "day");

/** Three numbers in the locale's order, or with the year first. The year has four digits. */
export function readDay(typed: string): string | undefined {
  const parts = /^(\d+)[-./] ?(\d+)[-./] ?(\d+)\.?$/.exec(plain(typed))?.slice(1) ?? [];
  const order: string[] = parts[0]?.length === 4 ? ["year", "month", "day"] : dayOrder;
  const day = ["year", "month", "day"].map((type) => parts[order.indexOf(type)]?.padStart(2, "0")).join("-");
  return isCalendarDay(day) ? day : undefined;
}

/** The cells of a pasted column or row, each once. A spreadsheet quotes a cell that holds a tab or a line break. */
export function readCells(pasted: string): string[] {
  const cells = [...pasted.matchAll(/"((?:[^"]|"")*)"(?=[\t\r\n]|$)|[^\t\r\n]+/g)].map(
    ([cell, quoted]) => quoted?.replaceAll('""', '"') ?? cell.trim(),
  );
  return [...new Set(cells)].filter(Boolean);
}

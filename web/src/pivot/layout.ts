/** The member trees as the lines and columns of a table. */
import { isCut } from "./members";
import type { Member } from "./members";

/** A member's line or, after its children, the line that says that some of them are left out. */
export interface Line {
  member: Member;
  isRest?: boolean;
}

/** A parent comes before its children, and its line holds their subtotal. */
export function linesUnder(parent: Member): Line[] {
  const lines = parent.children.flatMap((member): Line[] => [{ member }, ...linesUnder(member)]);
  return isCut(parent) ? [...lines, { member: parent, isRest: true }] : lines;
}

/** A parent's subtotal comes after its children, and so the total comes last. */
export function columnsOf(member: Member): Member[] {
  return [...member.children.flatMap(columnsOf), member];
}

export interface Heading {
  member: Member;
  /** It heads the column of the member's subtotal, and not the member's whole span. */
  isTotal: boolean;
  columns: number;
  rows: number;
}

/** The header's rows, one for each of `depth` levels. */
export function headingsOf(root: Member, depth: number): Heading[][] {
  const headings = Array.from({ length: depth }, (): Heading[] => []);
  function visit(parent: Member, level: number) {
    for (const member of parent.children) {
      const rows = member.children.length ? 1 : depth - level;
      headings[level]?.push({ member, isTotal: false, columns: columnsOf(member).length, rows });
      if (member.children.length) visit(member, level + 1);
    }
    headings[level]?.push({ member: parent, isTotal: true, columns: 1, rows: depth - level });
  }
  visit(root, 0);
  return headings;
}

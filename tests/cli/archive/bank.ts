/** A small bank with both kinds of cube, whose rows follow from their dates. */
import type { Cell, Project } from "../../support/index.js";
import { dateOf, dayOf } from "../days.js";

export const CUBES = ["book", "payments"] as const;
export type CubeName = (typeof CUBES)[number];

export const COLUMNS = ["as_of", "id", "region", "product", "borrower", "opened", "dpd", "amount", "paid"];

const money = (cents: number) => (cents / 100).toFixed(2);

/** In the order of COLUMNS and of the key. Contracts come, go and change region, and some payments are blank. */
export function rowsOn(date: string): Cell[][] {
  const day = dayOf(date);
  const oldest = Math.floor(day / 400);
  return Array.from({ length: 3 + (day % 3) }, (_, place) => {
    const id = oldest + place;
    const mixed = (day * 7919 + id * 104_729) % 99_991;
    return [
      date,
      id,
      ["North", "South", "West"][(id + Math.floor(day / 170)) % 3] ?? null,
      id % 2 ? "Car" : "Home",
      `B${id % 4}`,
      dateOf((id - 5) * 400),
      mixed % 5 ? 0 : mixed % 140,
      money(100_000 + mixed),
      mixed % 7 ? money(mixed % 9973) : null,
    ];
  });
}

export function deliver(project: Project, dates: string[], rowsOf = rowsOn): void {
  const text = (date: string) => [COLUMNS, ...(rowsOf(date) as string[][])].map((row) => `${row.join()}\n`);
  project.write(Object.fromEntries(dates.map((date) => [`in/${date}.csv`, text(date).join("")])));
}

const SHARED = `date: as_of
    key: [id]
    columns: {as_of: date, id: integer, region: text, product: text, borrower: text, opened: date, dpd: integer,
      amount: "decimal(18,2)", paid: "decimal(18,2)"}
    feeds: {all: {files: "in/{date}.csv"}}
    bands: {bucket: {of: dpd, from: [0, 1, 91]}}`;

/** `keep` is the inside of both cubes' `keep:`. In both, `paid` adds up over time and `mean` is an average. */
export function writeModel(project: Project, keep?: string): void {
  const kept = keep ? `keep: {${keep}}` : "";
  const model = `cubes:
  book:
    kind: snapshots
    ${SHARED}
    measures:
      n: {count: rows}
      balance: {sum: amount}
      paid: {sum: paid, over_time: sum}
      late: {sum: paid, where: {dpd: {gt: 0}}, over_time: sum}
      mean: {sum: amount, over_time: average}
      peak: {sum: amount, over_time: max}
      borrowers: {distinct: borrower, over_time: sum}
    loans: {borrower: borrower, dpd: dpd, balance: amount, principal: amount, bucket: bucket, opened: opened}
    ${kept}
  payments:
    kind: events
    ${SHARED}
    measures:
      n: {count: rows}
      paid: {sum: paid}
      late: {sum: paid, where: {dpd: {gt: 0}}}
      mean: {average: paid}
      borrowers: {distinct: borrower}
    ${kept.replace(/"period_days":.*?\],/, "")}
roles:
  regional: {book: {where: {region: {user: region}}}, payments: {where: {region: {user: region}}}}
`;
  project.write({ "daybook.yaml": model });
}

/** The sum of `paid`, as a query spells it. */
export const paidIn = (rows: Cell[][]) => rows.reduce((sum, row) => sum + Number(row.at(-1)), 0).toFixed(2);

export const vintageOf = async (project: Project) =>
  (await project.succeed(["report", "vintage", "book", "--format", "csv"])).stdout;

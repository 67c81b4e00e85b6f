/** Five sparse years of a book and of sales, small enough to work out by hand. */
import { addUser } from "../support/accounts.js";
import { Project } from "../support/index.js";

/** On this day, days are kept from April 2026, months from 2025 and years from 2023. */
const TODAY = "2026-06-29";
export const GRAIN = { days: "2026-04-01", months: "2025-01-01", years: "2023-01-01" };

const MONTHS = "2022-07 2023-01 2023-07 2024-08 2025-12 2026-02 2026-03 2026-04 2026-05 2026-06".split(" ");
const DAYS = MONTHS.flatMap((month) => ["01", "15", "28"].map((day) => `${month}-${day}`));

const keep = (name: string, more: string) =>
  `{daily: 2 months, monthly: 1 year, yearly: 3 years, summary_by: [region, branch], history: ${name}/${more}}`;

const MODEL = `
cubes:
  book:
    label: Book
    kind: snapshots
    date: day
    key: [no]
    columns: {day: date, no: text, client: text, region: text, branch: text, dpd: integer, balance: integer, paid: integer}
    feeds:
      all: {files: book.csv}
    bands:
      bucket: {of: dpd, from: [0, 1], labels: [Current, Late]}
    hierarchies:
      office: [region, branch]
    measures:
      balance: {sum: balance, label: Balance}
      paid: {sum: paid, over_time: sum, label: Paid}
    loans: {dpd: dpd, balance: balance, bucket: bucket, borrower: client}
    keep: ${keep("old-book", ", period_days: [first]")}
  sales:
    label: Sales
    kind: events
    date: day
    columns: {day: date, region: text, branch: text, buyer: text, amount: integer}
    feeds:
      all: {files: sales.csv}
    hierarchies:
      office: [region, branch]
    measures:
      amount: {sum: amount, label: Amount}
      buyers: {distinct: buyer, label: Buyers}
    keep: ${keep("old-sales", "")}
roles:
  regional:
    book: {where: {region: {user: region}}}
    sales: {where: {region: {user: region}}}
`;

/** On the nth date, from 0, A has 100 + n and pays 1, and B has 1000 and pays 10. C is there on 15 March 2026 alone. */
const book = DAYS.flatMap((day, n) => [
  `${day},A,amy,North,Oslo,0,${100 + n},1`,
  `${day},B,bob,South,Rome,${n % 3},1000,10`,
  ...(day === "2026-03-15" ? [`${day},C,cy,North,Bergen,0,5,100`] : []),
]);

/** Each date sells for 1 in the North and for 10 in the South, and 15 March 2026 for 100 more. */
const sales = DAYS.flatMap((day) => [
  `${day},North,Oslo,amy,1`,
  `${day},South,Rome,bob,10`,
  ...(day === "2026-03-15" ? [`${day},North,Bergen,cy,100`] : []),
]);

/** ann is an administrator, and sue sees the South. */
export async function loadAgedBook({ isArchived }: { isArchived: boolean }): Promise<Project> {
  const project = new Project({
    "daybook.yaml": MODEL,
    "book.csv": ["day,no,client,region,branch,dpd,balance,paid", ...book, ""].join("\n"),
    "sales.csv": ["day,region,branch,buyer,amount", ...sales, ""].join("\n"),
  });
  await project.succeed(["refresh"]);
  if (isArchived) await project.succeed(["archive", "--today", TODAY]);
  await addUser(project, "ann", "--role admin");
  await addUser(project, "sue", "--role regional --set region=South");
  return project;
}

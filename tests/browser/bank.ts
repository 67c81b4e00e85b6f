/** A book of loans that is small enough to work every story out by hand, and the shop's stock beside it. */
import { shopFiles } from "./shop.js";

export const ODD_LOAN = "<script>a/b#c&key=Ж 1+%";
export const ODD_BORROWER = "<b>Иван&to=1#/";

const DATES = ["2026-09-30", "2026-10-31", "2026-11-30", "2026-12-28", "2026-12-29", "2026-12-30"];

/** One state for each date: region, manager, balance, overdue, days past due and status. */
const rows = (contract: string, states: (string | null)[]) =>
  states.flatMap((state, index) => (state ? `${DATES[index]},${contract},${state}` : []));
const always = (state: string) => DATES.map(() => state);

const book = [
  "as_of,kind,no,product,borrower,region,manager,balance,overdue,dpd,status",
  // It misses 15 October and 15 November, pays one of them, and then the other.
  ...rows("Loan,A1,Car,B1", [
    "North,Ann,1000,0,0,",
    "North,Ann,1000,100,16,",
    "North,Ann,1000,200,46,",
    "North,Bob,900,100,43,",
    "North,Bob,800,0,0,",
    "North,Bob,800,0,0,",
  ]),
  ...rows("Loan,A2,Home,B1", [
    ...always("South,Sam,5000,0,0,").slice(0, 3),
    "South,Sam,5000,250,8,",
    "South,Sam,5000,250,9,",
    "South,Sam,5000,250,10,",
  ]),
  ...rows("Loan,A3,Cash,B1", ["North,Ann,50,0,0,", "North,Ann,0,0,0,Repaid", "North,Ann,0,0,0,Repaid"]),
  ...rows("Card,A1,Gold,B2", always("North,Ann,70,0,0,")),
  // It spends two dates in the South.
  ...rows("Loan,M1,Car,B3", [
    "North,Ann,300,0,0,",
    "South,Sam,290,0,0,",
    "South,Sam,280,0,0,",
    ...always("North,Ann,270,0,0,").slice(3),
  ]),
  ...rows("Loan,G1,Car,B3", [
    "North,Ann,400,0,0,",
    "North,Ann,400,40,5,",
    ...always("South,Sam,360,0,0,").slice(2),
  ]),
  ...rows(`Loan,${ODD_LOAN},Cash,${ODD_BORROWER}`, always("North,Ann,9,0,0,")),
  ...Array.from({ length: 60 }, (_, index) =>
    rows(`Loan,Z${100 + index},Cash,Y${100 + index}`, always("West,Wes,10,0,0,")),
  ).flat(),
];

export const bankFiles = {
  "stock.csv": shopFiles["stock.csv"],
  "book.csv": `${book.join("\n")}\n`,
  "daybook.yaml": `
title: Bank
cubes:
  book:
    kind: snapshots
    date: as_of
    key: [kind, no]
    identifying: [no]
    columns: {as_of: {type: date, label: Date}, kind: text, no: {type: text, label: Number}, product: text,
              borrower: text, region: text, manager: text, balance: "decimal(12,2)", overdue: "decimal(12,2)",
              dpd: {type: integer, label: Days past due}, status: text}
    feeds:
      all: {files: book.csv}
    bands:
      bucket: {of: dpd, from: [0, 1, 31, 61], labels: [Current, 1-30, 31-60, 61+]}
    hierarchies:
      office: [region, manager]
    measures:
      balance: {sum: balance}
    loans: {borrower: borrower, dpd: dpd, balance: balance, overdue: overdue, bucket: bucket, product: product,
            manager: manager, closed: {status: Repaid}, exit_reason: status}
${shopFiles["daybook.yaml"].split("cubes:\n")[1]}
roles:
  everything: {book: {}, stock: {}}
  regional: {book: {where: {region: {user: region}}}}
  recovery: {book: {where: {region: {user: region}}, follow: [borrower, contract]}}
  keyless: {book: {hide: [no]}}
`,
};

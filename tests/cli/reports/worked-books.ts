/** Books of loans small enough to work out by hand, each a cube of one model. */
const LOANS = "dpd: dpd, balance: balance, bucket: bucket, opened: opened, manager: manager";
const CLOSING = `${LOANS}, overdue: overdue, closed: {status: [Repaid, Written off]}, exit_reason: status`;

/** The columns that a book's rows may leave out. */
const DEFAULTS = {
  region: "North",
  borrower: null,
  manager: "Ann",
  issued_by: null,
  product: "Cash",
  opened: "2026-01-01",
  balance: 100,
  overdue: 0,
  dpd: 0,
  ever_late: null,
  status: null,
};

type Row = { as_of: string; id: string } & Partial<Record<keyof typeof DEFAULTS, string | number | null>>;

/** A contract's rows: what never changes, then what each date adds, or just its days past due. */
function contract(
  id: string,
  always: Partial<Row>,
  days: Record<string, Partial<Row> | number | null>,
): Row[] {
  return Object.entries(days).map(([day, row]) => ({
    as_of: `2026-${day}`,
    id,
    ...always,
    ...(typeof row === "number" || row === null ? { dpd: row } : row),
  }));
}

/** `count` contracts, of which the first `late` are 100 days late on 30 June and the others current. */
function lent(name: string, always: Partial<Row>, count: number, late: number): Row[] {
  return Array.from({ length: count }, (_, n) =>
    contract(`${name}${n}`, always, { "06-30": n < late ? 100 : 0 }),
  ).flat();
}

/** Makes 1 January the first loaded date, and is in no cohort. */
const NEW_YEAR = contract("Z", { opened: null, balance: 0 }, { "01-01": 0 });

const BOOKS: Record<string, { loans: string; rows: Row[][] }> = {
  example: {
    loans: `${LOANS}, borrower: borrower`,
    rows: [
      contract("A", {}, { "11-30": { balance: 1000 }, "12-30": { balance: 900 } }),
      contract("B", { balance: 3000 }, { "11-30": 0, "12-30": 20 }),
      contract("C", {}, { "11-30": { balance: 500, dpd: 5 }, "12-30": { balance: 400 } }),
      contract("D", { balance: 1500 }, { "11-30": 25 }),
      contract("E", {}, { "11-30": { balance: 2000 }, "12-30": { balance: 2100, region: "South" } }),
      contract("F", { balance: 700 }, { "12-30": 0 }),
    ],
  },
  par: {
    loans: CLOSING,
    rows: [
      contract("A", { balance: 4_700_000 }, { "11-30": 0, "12-30": 0 }),
      contract("B", { balance: 100_000, overdue: 9000 }, { "11-30": 0, "12-30": 30 }),
      contract("C", { balance: 200_000, overdue: 50_000 }, { "11-30": 1, "12-30": 31 }),
    ],
  },
  exits: {
    loans: CLOSING,
    rows: [
      contract("A", { balance: 100 }, { "11-30": 40, "12-30": { balance: 0, status: "Written off" } }),
      contract("B", { balance: 200 }, { "11-30": 40, "12-15": { balance: 0, status: "Repaid" } }),
      contract("C", { balance: 300 }, { "11-30": 40 }),
      contract("D", { balance: 150 }, { "11-30": 40, "12-15": 0, "12-30": { balance: 50 } }),
      contract("E", { balance: 250 }, { "11-30": 40, "12-15": 55, "12-30": null }),
      contract("F", { balance: 500 }, { "11-30": null, "12-15": 0, "12-30": 0 }),
    ],
  },
  episodes: {
    loans: `${CLOSING}, ever_late: ever_late`,
    rows: [
      contract("gap", { balance: 700 }, { "09-30": 10, "12-30": 101 }),
      contract("blank", { balance: 600 }, { "09-30": 10, "11-30": null, "12-30": 101 }),
      contract("unseen cure", { balance: 500 }, { "09-30": 0, "11-30": 20, "12-30": 10 }),
      contract("seen cure", { balance: 400 }, { "09-30": 5, "11-30": 0, "12-30": 10 }),
      contract("first time", { balance: 300 }, { "09-30": 0, "11-30": 0, "12-30": 10 }),
      contract("known before", { balance: 200, ever_late: 15 }, { "09-30": 0, "11-30": 0, "12-30": 10 }),
      contract("deeper", { balance: 100 }, { "09-30": 0, "11-30": 20, "12-30": 50 }),
      contract("paying", { balance: 50 }, { "09-30": 0, "11-30": 40, "12-30": 40 }),
    ],
  },
  cohorts: {
    loans: CLOSING,
    rows: [
      contract("old", { opened: "2025-11-20" }, { "01-01": 0, "01-31": 0, "02-28": 0, "03-31": 31 }),
      contract("cures", { balance: 400 }, { "01-01": 0, "01-31": 10, "02-28": 38, "03-31": 0, "04-15": 0 }),
      contract("repaid", { opened: "2026-01-10", balance: 300 }, { "01-31": 0 }),
      contract(
        "late",
        { opened: "2026-01-20" },
        { "01-31": 0, "02-28": 8, "03-31": { dpd: 39, balance: 70 } },
      ),
      contract(
        "good",
        { opened: "2026-01-31", balance: 200 },
        { "01-31": 0, "02-28": 0, "03-31": 0, "04-15": 0 },
      ),
      contract("young", { opened: "2026-03-10" }, { "03-31": 0, "04-15": 5 }),
    ],
  },
  mix: {
    loans: `${LOANS}, product: product`,
    rows: [
      NEW_YEAR,
      lent("a", { manager: "Ann", opened: "2026-01-10" }, 10, 4),
      lent("b", { manager: "Bob", opened: "2026-01-20" }, 10, 4),
      lent("c", { manager: "Bob", opened: "2026-06-10" }, 30, 0),
      lent("d", { manager: "Cy", opened: "2026-01-10", product: "Payday" }, 10, 8),
      lent("e", { manager: "Di", opened: "2026-01-10", product: "Payday" }, 5, 4),
    ],
  },
  counts: {
    loans: LOANS,
    rows: [
      NEW_YEAR,
      ...[0, 1, 5, 10, 30, 100].map((late) => lent(`${late}-`, { manager: `M${late}` }, 100, late)),
      lent("south", { manager: "Sue", region: "South" }, 130, 0),
    ],
  },
};

const HANDED_OVER = [
  contract(
    "old",
    { opened: "2025-03-01", manager: "Bob", issued_by: "Ann", ever_late: 95 },
    { "01-01": 0, "06-30": 0 },
  ),
  contract(
    "older",
    { opened: "2025-03-09", manager: "Bob", issued_by: "Bob", ever_late: 0 },
    { "01-01": 0, "06-30": 0 },
  ),
  contract("bad", { issued_by: "Ann" }, { "01-01": 0, "06-30": { manager: "Bob", dpd: 100, balance: 200 } }),
  contract("good", { manager: "Bob", issued_by: "Bob" }, { "01-01": 0, "06-30": 0 }),
];
BOOKS.handed = { loans: LOANS, rows: HANDED_OVER };
BOOKS.sourced = { loans: `${LOANS}, issued_by: issued_by, ever_late: ever_late`, rows: HANDED_OVER };
BOOKS.bare = { loans: "dpd: dpd, balance: balance", rows: HANDED_OVER };

export function workedBooks(): Record<string, string> {
  const names = ["as_of", "id", ...Object.keys(DEFAULTS)] as (keyof Row)[];
  const csv = (rows: Row[]) =>
    [names, ...rows.map((row) => names.map((name) => ({ ...DEFAULTS, ...row })[name]))].join("\n");
  const cubes = Object.entries(BOOKS).map(
    ([name, { loans }]) => `
  ${name}:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: text, region: text, borrower: text, manager: text, issued_by: text, product: text,
      opened: date, balance: integer, overdue: integer, dpd: integer, ever_late: integer, status: text}
    feeds: {loans: {files: ${name}.csv}}
    bands: {bucket: {of: dpd, from: [0, 1, 31, 91], labels: [Current, 1-30, 31-90, 91+]}}
    hierarchies: {office: [region]}
    measures: {contracts: {count: rows}, balance: {sum: balance}}
    loans: {${loans}}`,
  );
  const own = "{where: {region: {user: region}}}";
  return {
    "daybook.yaml": `cubes:${cubes.join("")}\nroles:\n  regional: {example: ${own}, counts: ${own}}\n`,
    ...Object.fromEntries(Object.entries(BOOKS).map(([name, { rows }]) => [`${name}.csv`, csv(rows.flat())])),
  };
}

/** Books for the reports' pages. */

const columns = `{day: date, no: text, client: text, region: text, manager: text, opened: date, dpd: integer,
              balance: "decimal(12,2)", reason: text}`;

const cube = (name: string, loans: string) => `
  ${name}:
    kind: snapshots
    date: day
    key: [no]
    columns: ${columns}
    feeds:
      all: {files: ${name}.csv}
    bands:
      bucket: {of: dpd, from: [0, 1, 31], labels: [Current, 1-30, 31+]}
    hierarchies:
      office: [region, manager]
    measures:
      balance: {sum: balance, label: Balance}
    loans: {dpd: dpd, balance: balance, ${loans}}`;

const ALL_PARTS = "bucket: bucket, borrower: client, opened: opened, manager: manager";
const HEADER = "day,no,client,region,manager,opened,dpd,balance,reason\n";

/** Small enough to work out by hand. On the last date D is written off, and E passes to Ann in the South. */
const book = `${HEADER}2026-09-30,Z,zed,North,Bob,2026-08-10,0,50,
2026-10-30,A,amy,North,Ann,2026-10-01,0,1100,
2026-10-30,B,amy,North,Ann,2026-10-02,0,3000,
2026-10-30,C,cy,North,Ann,2026-10-03,0,500,
2026-10-30,D,dee,North,Bob,2026-10-04,0,1500,
2026-10-30,E,eve,North,Bob,2026-10-05,0,2000,
2026-11-30,A,amy,North,Ann,2026-10-01,0,1000,
2026-11-30,B,amy,North,Ann,2026-10-02,0,3000,
2026-11-30,C,cy,North,Ann,2026-10-03,10,500,
2026-11-30,D,dee,North,Bob,2026-10-04,20,1500,
2026-11-30,E,eve,North,Bob,2026-10-05,0,2000,
2026-12-30,A,amy,North,Ann,2026-10-01,0,900,
2026-12-30,B,amy,North,Ann,2026-10-02,5,3000,
2026-12-30,C,cy,North,Ann,2026-10-03,0,400,
2026-12-30,D,dee,North,Bob,2026-10-04,0,0,<b>Written off
2026-12-30,E,eve,South,Ann,2026-10-05,0,2100,
2026-12-30,F,fay,North,Bob,2026-12-05,0,700,
`;

/**
 * 12,000 managers issue one contract each, whose balance is its number, and every tenth falls late. "Rash" issues 100
 * more, which all do.
 */
function wideBook(): string {
  const rows = Array.from({ length: 12_100 }, (_, index) => {
    const number = index + 1;
    const [manager, isLate] = number > 12_000 ? ["Rash", true] : [`M${number}`, number % 10 === 0];
    const row = (day: string, dpd: number) =>
      `${day},K${number},c${number},North,${manager},2026-11-30,${dpd},${number},\n`;
    return row("2026-11-30", 0) + row("2026-12-30", isLate ? 5 : 0);
  });
  return HEADER + rows.join("");
}

export const lendingFiles = () => ({
  "daybook.yaml": `cubes:
${cube("book", `${ALL_PARTS}, exit_reason: reason, closed: {reason: {not: null}}`)}
${cube("wide", ALL_PARTS)}
${cube("bare", "borrower: client")}
roles:
  regional: {book: {where: {region: {user: region}}}}
  reasonless: {book: {hide: [reason]}}
`,
  "book.csv": book,
  "bare.csv": book,
  "wide.csv": wideBook(),
});

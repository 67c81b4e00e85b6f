/** A book small enough to add up by hand. */
import type { Project } from "../support/index.js";

const MODEL = `title: Small book
cubes:
  book:
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: integer, region: text, owner: text, balance: "decimal(18,2)", dpd: integer}
    feeds:
      loans: {files: "in/{date}.csv"}
    derived:
      note: {type: text, sql: "CASE id WHEN 1 THEN '' WHEN 2 THEN 'a' || chr(27) || '[2J' END"}
    bands:
      bucket: {of: dpd, from: [0, 1, 31], labels: [Current, 1-30, 31+]}
    hierarchies:
      people: [region, owner]
    measures:
      contracts: {count: rows}
      balance: {sum: balance}
      late: {sum: balance, where: {dpd: {gt: 30}}}
      par: {formula: late / balance, format: percent, label: PAR 30}
`;

export const HEADER = "id,region,owner,balance,dpd\n";

export async function loadSmallBook(project: Project): Promise<void> {
  project.write({
    "daybook.yaml": MODEL,
    "in/2026-12-29.csv": `${HEADER}1,North,Ann,1000.00,0\n2,North,=1+1,500.00,39\n`,
    "in/2026-12-30.csv": `${HEADER}1,North,Ann,1500.00,0\n2,North,=1+1,500.00,40\n3,東京,"Bo, ""B""",1234567.89,5\n4,,Ann,-7.50,\n`,
  });
  await project.succeed(["refresh"]);
}

/** A book of awkward members and amounts, for the tests of exports. */
import type { Files } from "../support/index.js";

const MODEL = `cubes:
  book:
    label: Odd book
    kind: snapshots
    date: as_of
    key: [id]
    columns: {as_of: date, id: integer, region: text, owner: text, kind: text, opened: date, balance: "decimal(18,2)", dpd: integer}
    feeds:
      loans: {files: "in/{date}.csv"}
    derived:
      note:
        type: text
        sql: >-
          CASE id WHEN 1 THEN '' WHEN 2 THEN 'a' || chr(27) || chr(13) || chr(10) || chr(65535) || ' _x0041_ '
          WHEN 3 THEN repeat('😀', 20000) WHEN 4 THEN '<r><t>&amp;</t></r>' END
    hierarchies:
      people: [region, owner]
    measures:
      balance: {sum: balance}
      late: {sum: balance, where: {dpd: {gt: 30}}}
      par: {formula: late / balance, format: 0.0%, label: PAR 30}
roles:
  north: {book: {where: {region: Север}}}
  trainee: {book: {export: false}}
`;

const HEADER = "id,region,owner,kind,opened,balance,dpd\n";

export const oddBook: Files = {
  "daybook.yaml": MODEL,
  "in/2026-10-30.csv": `${HEADER}1,Север,=1+1,loan,2020-02-29,9999999999999999.99,0\n2,Total,007,card,1899-12-31,1234567890123450.00,0\n`,
  "in/2026-11-30.csv": `${HEADER}1,Север,=1+1,loan,2020-02-29,400.00,0\n4,Total,<script>,loan,,50.00,0\n`,
  "in/2026-12-30.csv": `${HEADER}1,Север,=1+1,loan,2020-02-29,600.00,0
2,Север,007,card,2021-03-01,300.00,40
3,Север,مرحبا,card,2021-03-01,100.00,0
4,Total,<script>,loan,,0.00,0
5,,Ann,loan,2026-12-30,-7.50,
`,
};

/** Workbooks, and pivots as text, from the command line and over HTTP. */
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { addUserWithToken } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { binary } from "../support/daybook.js";
import { send } from "../support/http.js";
import { expect, Project, test } from "../support/index.js";
import type { Files, Server } from "../support/index.js";
import { openFilesOf } from "../support/processes.js";
import { readWorkbook } from "../support/workbook.js";
import { oddBook } from "./export-book.js";
import { audited } from "./serving.js";

let project: Project;
let server: Server;
let admin: Pass;

async function start(files: Files): Promise<void> {
  project = new Project(files);
  await project.succeed(["refresh"]);
  admin = await addUserWithToken(project, "ann", "--role admin");
  server = await project.serve();
}

const post = (parameters: string, body: object, headers: object = admin) =>
  send(`${server.origin}/api/v1/export?${parameters}`, {
    headers: { ...headers },
    body: JSON.stringify(body),
  });
const printed = async (body: object, format: string) =>
  (await project.succeed(["query", JSON.stringify(body), "--format", format])).stdout;

async function fromShell(body: object, ...flags: string[]) {
  await project.succeed(["query", JSON.stringify(body), "--format", "xlsx", "-o", "out.xlsx", ...flags]);
  return readWorkbook(project.path("out.xlsx"));
}

async function overHttp(body: object, headers?: object) {
  const reply = await post("format=xlsx", body, headers);
  expect(reply.status).toBe(200);
  project.write({ "out.xlsx": reply.bytes });
  return readWorkbook(project.path("out.xlsx"));
}

const PIVOT = {
  rows: { fields: ["region", "owner"], open: [["Север"]], keep: [{ field: "owner", by: "balance", top: 2 }] },
  columns: { fields: ["kind"] },
  values: ["balance", "par"],
};

test.describe("of a small book", () => {
  test.beforeAll(() => start(oddBook));
  test.afterAll(() => project.dispose());

  for (const [way, exported] of Object.entries({ "from the shell": fromShell, "over HTTP": overHttp })) {
    test(`a pivot keeps its layout and all its lines, ${way}`, async () => {
      const book = await exported({ ...PIVOT, window: { rows: 1 } });
      expect(book.values).toEqual([
        ["Kind", "card", null, "loan", null, "Total", null],
        ["Region / Owner", "Balance", "PAR 30", "Balance", "PAR 30", "Balance", "PAR 30"],
        ["Total", null, null, 0, null, 0, null],
        ["Север", 400, 0.75, 600, 0, 1000, 0.3],
        ["=1+1", null, null, 600, 0, 600, 0],
        ["007", 300, 1, null, null, 300, 1],
        ["Others", 100, 0, null, null, 100, 0],
        ["(blank)", null, null, -7.5, 0, -7.5, 0],
        ["Total", 400, 0.75, 592.5, 0, 992.5, expect.closeTo(300 / 992.5, 14)],
      ]);
      expect(book).toMatchObject({
        names: ["Data", "Notes"],
        merged: ["B1:C1", "D1:E1", "F1:G1"],
        outline: [0, 0, 0, 0, 1, 1, 1, 0, 0],
        frozen: "B3",
        notes: { Cube: "Odd book", Date: "2026-12-30", "Rows kept": "Owner: the top 2 by Balance" },
      });
      expect(book.cells.slice(2).map((row) => row[0])).toMatchObject([
        { bold: false, italic: false, format: '"“"@"”"' },
        { bold: true, indent: 0 },
        { bold: false, indent: 1, type: "s" },
        { type: "s" },
        { italic: true, indent: 1 },
        { italic: true },
        { bold: true, italic: true },
      ]);
      expect(book.cells[3]?.slice(1, 3)).toMatchObject([
        { format: "#,##0.00", bold: true },
        { format: "#,##0.0%", bold: true },
      ]);
    });

    test(`a list keeps text as text and dates as dates, ${way}`, async () => {
      const book = await exported({ list: ["owner", "opened", "dpd", "note"] });
      expect(book.values).toEqual([
        ["Owner", "Opened", "Dpd", "Note"],
        ["=1+1", "2020-02-29T00:00:00", 0, "(empty text)"],
        ["007", "2021-03-01T00:00:00", 40, "a\x1b\r\n\uffff _x0041_ "],
        ["مرحبا", "2021-03-01T00:00:00", 0, `${"😀".repeat(16383)}…`],
        ["<script>", null, 0, "<r><t>&amp;</t></r>"],
        ["Ann", "2026-12-30T00:00:00", null, null],
      ]);
      expect(book.cells[1]?.map((cell) => cell.type)).toEqual(["s", "d", "n", "s"]);
      expect(book.notes["Long texts"]).toContain("Cells: 1");
    });
  }

  test("what Excel cannot hold is written as text, and totals follow a query's rows", async () => {
    const book = await overHttp({
      by: ["opened"],
      measures: ["balance"],
      where: { as_of: "2026-10-30" },
      totals: [[]],
    });
    expect(book.values.slice(1)).toEqual([
      ["1899-12-31", 1234567890123450],
      ["2020-02-29T00:00:00", "9999999999999999.99"],
      ["Total", "11234567890123449.99"],
    ]);
    expect(book.notes["Long numbers"]).toContain("Cells: 2");
  });

  test("months say their day, and the notes say what was asked", async () => {
    const book = await overHttp({
      where: {
        as_of: { gte: "2026-11-01" },
        any: [{ region: ["Север", "Total"] }, { dpd: { gt: 1, lte: 9 } }],
      },
      define: {
        bands: { age: { of: "dpd", from: [0, 31] } },
        measures: { good: { formula: "balance - late" } },
      },
      rows: { fields: ["region"], keep: [{ field: "region", by: "good", test: { gt: 60 }, others: false }] },
      columns: { fields: ["as_of.month", "kind"], open: [["2026-12"]] },
      values: [{ measure: "balance", show: "change", since: "-1m" }],
    });
    expect(book.values.map((row) => row.slice(2))).toEqual([
      ["2026-12-30T00:00:00", null, null, "Total"],
      ["card", "loan", "Total", null],
      Array(4).fill("Balance, change since 1 month earlier"),
      [400, 200, 600, 600],
      [400, 150, 550, 550],
    ]);
    expect(book.merged).toEqual(["C1:E1"]);
    expect(book.cells[0]?.[2]?.format).toBe('mmm yyyy" (as of "d mmm")"');
    expect(book.cells[3]?.[2]?.format).toBe("+#,##0.00;-#,##0.00;#,##0.00");
    expect(book.notes).toMatchObject({
      Dates: "2026-11-30 to 2026-12-30 (2 dates)",
      "Compared with": "1 month earlier: 2026-11-30, for 2026-12-30",
      Filters:
        "As of is no earlier than 2026-11-01\n(Region is one of Север; Total, or Dpd is above 1 and at most 9)",
      "Rows kept": "Region: those whose Good is above 60\nLeft out, but still in the totals: 1",
      "Own bands": "Age: Dpd in bands from 0; 31",
      "Own formulas": "Good = balance - late",
      "Exported by": "ann",
      Rights: "All rows",
    });
  });

  test("a pivot may lack rows, columns, values or any data", async () => {
    const share = { measure: "balance", show: "share_of_total" };
    expect((await overHttp({ values: [share] })).values).toEqual([
      [null, "Balance, % of total"],
      ["Total", 1],
    ]);
    const members = await overHttp({ rows: { fields: ["kind"] } });
    expect(members.values).toEqual([["Kind"], ["card"], ["loan"], ["Total"]]);
    const nothing = await overHttp({ ...PIVOT, where: { id: 99 } });
    expect(nothing.values.slice(2)).toEqual([["Total", null, null]]);
    expect((await overHttp({ list: ["id"], offset: 9 })).values).toEqual([["Id"]]);
  });

  test("a pivot is also CSV, a table and JSON", async () => {
    const pivot = { ...PIVOT, values: ["balance"] };
    const csv = `region,owner,balance [kind=card],balance [kind=loan],balance,total_over
Total,,,0.00,0.00,owner
Север,,400.00,600.00,1000.00,owner
Север,"'=1+1",,600.00,600.00,
Север,007,300.00,,300.00,
Север,(others),100.00,,100.00,owner
,,,-7.50,-7.50,owner
,,400.00,592.50,992.50,region owner
`;
    expect(await printed(pivot, "csv")).toBe(csv);
    expect((await post("", pivot)).text).toBe(csv);
    expect(await printed(pivot, "table")).toMatch(/^Север +\(total\) +400\.00 +600\.00 +1,000\.00$/m);
    expect(JSON.parse(await printed({ ...pivot, window: { row: 1, rows: 1 } }, "json"))).toMatchObject({
      rows: { count: 6, lines: [{ path: ["Север"] }] },
      cells: [[["400.00"], ["600.00"], ["1000.00"]]],
    });
  });

  test("a workbook needs the right to export, says when rights narrowed it, and is audited", async () => {
    const total = { values: ["balance"] };
    const trainee = await addUserWithToken(project, "tom", "--role trainee");
    await addUserWithToken(project, "bo", "--role trainee --role north");
    expect((await post("format=xlsx", total, trainee)).status).toBe(403);
    const refused = await project.run(["query", JSON.stringify(total), "--format", "xlsx", "--as", "tom"]);
    expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("exporting") });

    const books = [
      await fromShell(total, "--as", "bo"),
      await overHttp(total, { ...admin, "daybook-as": "bo" }),
    ];
    for (const { values, notes } of books) {
      expect(values[1]).toEqual(["Total", 1000]);
      expect(notes.Rights).toContain("Narrowed");
      expect(notes["Exported by"]).toContain("with the rights of bo");
    }
    const detail = { as: "bo", query: total, dates: ["2026-12-30"] };
    expect((await audited(project, "export")).slice(0, 2)).toMatchObject([
      { user: "ann", detail },
      { user: expect.stringContaining("shell"), detail },
    ]);
  });

  test("a download waits once, for whoever asked, and its CSV has a byte order mark", async () => {
    const other = await addUserWithToken(project, "eve", "--role admin");
    const prepare = async () => {
      const reply = await post("download=true", { list: ["region"], limit: 1 }, other);
      expect(JSON.parse(reply.text)).toMatchObject({ rows: 1, dates: ["2026-12-30"] });
      return `${server.origin}/api/v1/export/${(JSON.parse(reply.text) as { id: string }).id}`;
    };
    const url = await prepare();
    expect((await send(url, { headers: admin })).status).toBe(404);
    expect((await send(url, { headers: other })).text).toBe("\ufeffregion\nСевер\n");
    expect((await send(url, { headers: other })).status).toBe(404);

    const later = await prepare();
    await project.succeed(["user", "edit", "eve", "--role", "trainee"]);
    await expect(send(later, { headers: other })).rejects.toThrow();
    expect((await post("format=pdf", { list: ["id"] })).status).toBe(400);
  });

  test("a workbook goes to a redirected stdout, and never to a terminal", () => {
    const command = `${binary} query --list id --format xlsx`;
    const options = { cwd: project.folder, encoding: "utf8" } as const;
    execFileSync("sh", ["-c", `${command} > ids.xlsx`], options);
    expect(readWorkbook(project.path("ids.xlsx")).values.flat()).toEqual(["Id", 1, 2, 3, 4, 5]);
    expect(spawnSync("script", ["-qec", command, "/dev/null"], options)).toMatchObject({
      status: 2,
      stdout: expect.stringContaining("will not write a workbook to a terminal"),
    });
  });
});

test.describe("of more rows than a sheet holds", () => {
  const ROWS = 1_048_580;
  const MODEL = `cubes:
  book:
    kind: events
    date: day
    columns: {day: date, id: integer}
    feeds: {all: {files: "{date}.csv"}}
    measures: {events: {count: rows}}
roles: {reader: {book: {}}}
`;
  const ids = (count: number) => Array.from({ length: count }, (_, id) => id);
  test.beforeAll(() => start({ "daybook.yaml": MODEL, "2026-12-30.csv": `id\n${ids(ROWS).join("\n")}\n` }));
  test.afterAll(() => project.dispose());

  /** Too long for openpyxl to read in seconds. */
  function sheetValues(number: number): string[] {
    const path = `xl/worksheets/sheet${number}.xml`;
    const xml = execFileSync("unzip", ["-p", project.path("out.xlsx"), path], { maxBuffer: 1 << 30 });
    return Array.from(xml.toString().matchAll(/<[tv]>([^<]*)/g), (match) => match[1] ?? "");
  }

  const temporaryFiles = () =>
    openFilesOf(server.pid).filter((file) => file.includes(".daybook") && file.endsWith("(deleted)"));

  test("it goes on in a second sheet, under the same heading", async () => {
    project.write({ "out.xlsx": (await post("format=xlsx", { list: ["id"] })).bytes });
    expect(sheetValues(1).join() === `Id,${ids(1_048_575).join()}`).toBe(true);
    expect(sheetValues(2)).toEqual(["Id", "1048575", "1048576", "1048577", "1048578", "1048579"]);
    expect(sheetValues(3)[0]).toBe("Cube");
  });

  test("a pivot's pages join up, and too many columns are refused", async () => {
    const pivot = { where: { id: { lt: 45_000 } }, values: ["events"] };
    const lines = ids(45_000).map((id) => `${id},1,\n`);
    const { text } = await post("", { ...pivot, rows: { fields: ["id"] } });
    expect(text === `id,events,total_over\n${lines.join("")},45000,id\n`).toBe(true);
    expect(await post("format=xlsx", { ...pivot, columns: { fields: ["id"] } })).toMatchObject({
      status: 400,
      text: expect.stringContaining("45002 columns, and a spreadsheet holds 16384"),
    });
  });

  test("building stops when the client leaves or loses the right, and leaves no file", async () => {
    const wide = { list: ["id", "day", "day.year", "day.quarter", "day.month", "day.day"] };
    const headers = await addUserWithToken(project, "rita", "--role reader");
    const before = readdirSync(project.path(".daybook")).sort();
    const building = () => expect.poll(() => temporaryFiles().length).toBeGreaterThan(1);

    const leaving = request(`${server.origin}/api/v1/export?format=xlsx`, { method: "POST", headers });
    leaving.on("error", () => undefined).end(JSON.stringify(wide));
    await building();
    leaving.destroy();
    await expect.poll(() => server.output.stderr).toContain("rita POST /api/v1/export 499");
    expect(temporaryFiles()).toEqual([]);

    const reply = post("format=xlsx", wide, headers);
    await building();
    await project.succeed(["user", "remove", "rita"]);
    expect(await reply).toMatchObject({ status: 403, text: expect.stringContaining("changed or ended") });
    expect(temporaryFiles()).toEqual([]);
    expect(readdirSync(project.path(".daybook")).sort()).toEqual(before);
  });
});

import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import { loadSmallBook } from "./small-book.js";

test.beforeEach(({ project }) => loadSmallBook(project));

async function rowsOf(project: Project, args: string[], stdin?: string) {
  return (await project.json(["query", ...args], { stdin })).rows;
}

for (const engine of ["cube", "duckdb"] as const) {
  test(`${engine} gives the JSON of the interface`, async ({ project }) => {
    const query = { cube: "book", by: ["region"], measures: ["balance", "par"], totals: [[]], limit: 2 };
    expect(await project.query(query, { engine })).toEqual({
      columns: ["region", "balance", "par"],
      rows: [
        ["North", "2000.00", 0.25],
        ["東京", "1234567.89", 0],
      ],
      count: 3,
      totals: [{ by: [], rows: [["1236560.39", 500 / 1236560.39]] }],
      dates: ["2026-12-30"],
      ms: expect.any(Number),
    });
  });
}

test("a query comes from an argument, a file or standard input", async ({ project }) => {
  const query = '{"measures": ["contracts"]}';
  project.write({ "q.json": query });
  expect(await rowsOf(project, [query])).toEqual([[4]]);
  expect(await rowsOf(project, ["@q.json"])).toEqual([[4]]);
  expect(await rowsOf(project, ["-"], query)).toEqual([[4]]);
});

test("--where takes every test, and gathers the values of one field", async ({ project }) => {
  const cases: [string[], number[]][] = [
    [["region=North"], [1, 2]],
    [
      ["region=North", "region="],
      [1, 2, 4],
    ],
    [["region!=North"], [3, 4]],
    [["region!=North", "region!="], [3]],
    [["dpd>5"], [2]],
    [["dpd>=5", "dpd<40"], [3]],
    [["balance<=500"], [2, 4]],
    [["owner= =1+1"], [2]],
    [["region==North"], [1, 2]],
    [["region<>North"], [3, 4]],
    [["bucket=1-30"], [3]],
    [["as_of<2026-12-30"], [1, 2]],
  ];
  for (const [tests, ids] of cases) {
    const rows = await rowsOf(project, ["--list", "id", ...tests.flatMap((where) => ["--where", where])]);
    expect(rows.flat(), tests.join(" ")).toEqual(ids);
  }
});

test("a value that looks like a list or a quotation gets a note", async ({ project }) => {
  const noteOn = async (where: string) =>
    (await project.succeed(["query", "--list", "id", "--where", where])).stderr;
  expect(await noteOn("region!=North,South")).toContain("repeat --where");
  expect(await noteOn("region='North'")).toContain("quotes");
  expect(await noteOn('owner=Bo, "B"')).toBe("");
  expect(await noteOn("region=West")).toBe("");
});

test("among several cubes one must be named, and an empty one says so", async ({ project }) => {
  const other = "  other: {kind: events, date: day, columns: {day: date}, feeds: {all: {files: o.csv}}}\n";
  project.editModel((model) => model + other);
  const unnamed = await project.run(["query", "--by", "day"]);
  expect(unnamed).toMatchObject({ code: 2, stderr: expect.stringContaining("--cube one of book, other") });
  const empty = await project.succeed(["query", "--cube", "other", "--by", "day"]);
  expect(empty.stderr).toBe("note: other has no loaded date; run `daybook refresh`\n");
});

test("flags sort, page and narrow a JSON query", async ({ project }) => {
  const query = '{"list": ["id", "balance"], "where": {"balance": {"gt": 0}}}';
  const flags = ["--where", "id!=3", "--order", "-balance", "--offset", "1", "--limit", "5"];
  expect(await rowsOf(project, [query, ...flags])).toEqual([[2, "500.00"]]);
});

test("the table lines up, with totals and the date used", async ({ project }) => {
  const { stdout } = await project.succeed([
    "query",
    "--by",
    "region",
    "--measure",
    "balance,par",
    "--totals",
  ]);
  expect(stdout.replace(/in [\d.]+ ms/, "in N ms").split("\n")).toEqual([
    "region        balance     par",
    "-------  ------------  ------",
    "North        2,000.00  25.00%",
    "東京     1,234,567.89   0.00%",
    "(blank)         -7.50   0.00%",
    "-------  ------------  ------",
    "(total)  1,236,560.39   0.04%",
    "",
    "3 rows, on 2026-12-30, in N ms",
    "",
  ]);
});

test("a control character cannot reach the terminal", async ({ project }) => {
  const { stdout } = await project.succeed(["query", "--list", "note"]);
  expect(stdout).toContain("a\\u001b[2J");
  const { stderr } = await project.run(["query", "--by", "a\u001b[2J"]);
  expect(stdout + stderr).not.toContain("\u001b");
  expect((await rowsOf(project, ["--list", "note"])).flat()).toEqual(["", "a\u001b[2J", null, null]);
});

test("CSV keeps blanks, empty text, formulas and totals apart", async ({ project }) => {
  const csv = async (...args: string[]) =>
    (await project.succeed(["query", ...args, "--format", "csv"])).stdout;
  expect(await csv("--list", "owner,balance,note", "--where", "id!=2")).toBe(
    'owner,balance,note\nAnn,1500.00,""\n"Bo, ""B""",1234567.89,\nAnn,-7.50,\n',
  );
  expect(await csv("--list", "owner", "--where", "id=2")).toBe('owner\n"\'=1+1"\n');
  expect(await csv("--by", "region", "--measure", "contracts", "--totals")).toBe(
    "region,contracts,total_over\nNorth,2,\n東京,1,\n,1,\n,4,region\n",
  );
});

test("-C works before and after the command", async ({ project }) => {
  project.write({ "other/daybook.yaml": project.read("daybook.yaml") });
  const query = ["query", "--measure", "contracts", "--format", "csv"];
  expect((await project.succeed(["-C", "other", ...query])).stdout).toBe("contracts\n");
  expect((await project.succeed([...query, "-C", "other"])).stdout).toBe("contracts\n");
});

test("a wrong call exits with 2, and says what to do", async ({ project }) => {
  const cases: [string[], RegExp][] = [
    [["qurey"], /no command "qurey"\nhint: did you mean `query`/],
    [["query"], /nothing to ask for\nhint: /],
    [["query", "{"], /not valid JSON/],
    [["query", "--by", "region", "owner"], /unexpected argument "owner"\nhint: .*commas/],
    [["query", "daybook.yaml"], /hint: .*@daybook.yaml/],
    [["query", "@missing.json"], /cannot read missing.json/],
    [["query", "--by", "regoin"], /regoin.*\nhint: .*region/],
    [["query", "--by", "region", "--where", "dpd"], /not FIELD=VALUE/],
    [["query", "--by", "region", "--where", "dpd=soon"], /soon/],
    [["query", "--by", "region", "--where", "as_of=2026-12-31"], /nearest loaded date is 2026-12-30/],
    [["query", "--by", "region", "--limit", "-1"], /--limit takes a whole number/],
    [["query", "--by", "region", "--format", "xml"], /no format "xml"/],
    [["query", "--by", "region", "--engine", "abacus"], /no engine "abacus"/],
    [["query", "--bye", "region"], /--bye/],
  ];
  for (const [args, message] of cases) {
    const outcome = await project.run(args);
    expect(outcome, args.join(" ")).toMatchObject({ code: 2, stdout: "" });
    expect(outcome.stderr).toMatch(/^error: /);
    expect(outcome.stderr).toMatch(message);
  }
});

test("--version names the instruction set in use, and the libraries", async ({ project }) => {
  const { stdout } = await project.succeed(["--version"], { env: { DAYBOOK_SIMD: "scalar" } });
  expect(stdout).toMatch(/^daybook \d+\.\d+\.\d+ \(scalar\)\nDuckDB \d+\.\d+\.\d+\nSQLite 3\./);
});

/** What a change of the model leaves alone, what it is refused for, and `withdraw`. */
import { readdirSync, rmSync } from "node:fs";
import { addUserWithToken } from "../support/accounts.js";
import { expect, test } from "../support/index.js";
import { ask, sideOf, viewOf } from "./serving.js";
import type { Files, Project } from "../support/index.js";
import { D1, D2, D3, book, lines, list, martFiles, refuse, report, stateOf, sums } from "./loading.js";

const file = (date: string) => `in/${date}.csv`;
const storedFiles = (project: Project) =>
  readdirSync(project.path(".daybook"), { recursive: true, encoding: "utf8" })
    .filter((name) => /^(mart|cube|lookups|summaries)\/.+\//.test(name))
    .sort();

async function refresh(project: Project, files: Files, ...flags: string[]): Promise<string> {
  project.write(files);
  return (await project.succeed(["refresh", ...flags])).stdout;
}

test("renaming every kind of column touches no file, and the old headers still correct", async ({
  project,
}) => {
  const model = (n: string, precision: number) => {
    const column = (name: string, type: string) => `${name}${n}: {type: "${type}"${n && `, was: ${name}`}}`;
    return {
      "daybook.yaml": `cubes:
  book:
    kind: snapshots
    date: as_of${n}
    key: [id${n}]
    columns: {${column("as_of", "date")}, ${column("id", "text")}, ${column("branch", "text")},
      ${column("region", "text")}, ${column("dpd", "integer")}, ${column("amount", `decimal(${String(precision)},2)`)}}
    derived: {twice: {type: "decimal(18,2)", sql: amount${n} * 2}}
    feeds: {all: {files: "in/{date}.csv", rename: {late: dpd${n}}}}
    lookups: {branches: {files: branches.csv, on: branch${n}, take: [region${n}]}}
    measures: {north: {sum: amount${n}, where: {region${n}: North}}}
    loans: {dpd: dpd${n}, balance: amount${n}}
`,
    };
  };
  const day = (...rows: string[]) => lines("id,branch,late,amount", ...rows);
  const branches = (region: string) => ({
    "branches.csv": lines("branch,region", `B1,${region}`, `B2,${region}`),
  });
  await refresh(project, {
    ...model("", 9),
    ...branches("North"),
    [file(D1)]: day("a,B1,0,1"),
    [file(D2)]: day("a,B1,5,2"),
  });
  const before = storedFiles(project);

  expect(await refresh(project, model("_2", 12))).toBe("book: 2 dates unchanged\n");
  expect(storedFiles(project)).toEqual(before);
  expect(await report(project, "log")).toHaveLength(2);

  await refresh(project, { ...branches("South"), [file(D1)]: day("a,B1,0,3", "b,B2,0,4") });
  expect(await list(project, "as_of_2", "id_2", "region_2", "twice")).toEqual([
    [D1, "a", "North", "6.00"],
    [D1, "b", "North", "8.00"],
    [D2, "a", "North", "4.00"],
  ]);
  const files = project.path(".daybook/mart/book/*");
  const ids = await project.succeed([
    "sql",
    `SELECT count(DISTINCT field_id) AS ids, count(DISTINCT name) AS names FROM parquet_schema('${files}') WHERE name LIKE 'branch%'`,
    "--format=csv",
  ]);
  expect(ids.stdout).toMatch(/^1,2\r?$/m);
});

test("a column is widened, removed, put back and added without a file being rewritten", async ({
  project,
}) => {
  const model = (amount: string, columns: string, rename = "") =>
    book({ kind: "events", amount, columns, feeds: `all: {files: "in/*.csv", rename: {${rename}}}` });
  const rows = (last: string) => ({ "in/a.csv": lines("as_of,id,amount,remark", `${D1},a,100,x`, last) });
  await refresh(project, { ...model("integer", "note: text", "remark: note"), ...rows(`${D2},a,200,y`) });
  const before = martFiles(project);
  await refresh(project, model("decimal(18,2)", ""));
  expect(martFiles(project)).toEqual(before);

  await refresh(project, { "in/a.csv": lines("as_of,id,amount", `${D1},a,100`, `${D2},a,2.00`) });
  expect(await sums(project)).toEqual({ [D1]: "100.00", [D2]: "2.00" });
  const corrected = martFiles(project);
  await refresh(project, {
    ...model("decimal(18,2)", "note: text", "remark: note"),
    "in/b.csv": lines("as_of,id,amount,remark", `${D3},a,1,z`),
  });
  expect((await list(project, "note")).flat()).toEqual(["x", null, "z"]);
  expect(martFiles(project)).toEqual(expect.arrayContaining(corrected));
  expect(await stateOf(project, "incomplete")).toMatchObject({ first: D2, last: D2 });
});

test("a band or a measure rebuilds no segment", async ({ project }) => {
  await refresh(project, { ...book(), [file(D1)]: lines("id,amount", "a,1") });
  const rows = () => storedFiles(project).filter((name) => !name.includes("aggregates"));
  const before = rows();
  const banded = book({ more: "bands: {size: {of: amount, from: [0, 5]}}" })["daybook.yaml"];
  await refresh(project, { "daybook.yaml": banded.replace("n: {count: rows}", "top: {max: amount}") });
  expect(rows()).toEqual(before);
});

test("a rename without `was` is refused, and a role never sees the blanks", async ({ project }) => {
  const model = (column: string, name: string, more = "") => ({
    "daybook.yaml": `${book({ columns: column, more })["daybook.yaml"]}roles:
  most: {book: {where: {${name}: {not: secret}}}}
`,
  });
  await refresh(project, {
    ...model("branch: text", "branch"),
    [file(D1)]: lines("id,amount,branch", "a,1,open", "b,2,secret"),
  });
  const [ann, admin] = [
    await addUserWithToken(project, "ann", "--role most"),
    await addUserWithToken(project, "boss", "--role admin"),
  ];
  const api = `${(await project.serve()).origin}/api/v1`;
  const state = viewOf({ rows: sideOf(["branch"]), values: [{ measure: "amount" }] });
  await ask(`${api}/views`, admin, JSON.stringify({ name: "Branches", state }));
  rmSync(project.path(file(D1)));
  const before = storedFiles(project);
  const query = { cube: "book", by: ["as_of"], measures: ["amount"] };

  project.write({
    ...model("office: text", "office"),
    [file(D2)]: lines("id,amount,office", "a,4,open", "b,8,secret", "c,16,"),
  });
  expect(await refuse(project, 2)).toContain("`was: branch`");
  expect(storedFiles(project)).toEqual(before);
  for (const engine of ["cube", "duckdb"])
    expect((await project.run(["query", JSON.stringify(query), "--engine", engine])).stderr).toContain(
      "`was: branch`",
    );

  const served = JSON.stringify(await ask(`${api}/query`, ann, JSON.stringify(query)));
  expect(served).toContain("not yet rebuilt");
  expect(served).not.toContain("branch");

  await refresh(project, {}, "--accept");
  // A new lookup rewrites the old date, which must still count as lacking the column.
  const lookup = "lookups: {names: {files: names.csv, on: id, take: [name]}}";
  await refresh(
    project,
    { ...model("office: text, name: text", "office", lookup), "names.csv": lines("id,name", "a,A") },
    "--accept",
  );
  for (const engine of ["cube", "duckdb"] as const)
    expect((await project.query(query, { as: "ann", engine })).rows).toEqual([[D2, "4.00"]]);

  await refresh(project, model("office: {type: text, was: branch}, name: text", "office", lookup));
  expect((await project.query(query, { as: "ann" })).rows).toEqual([
    [D1, "1.00"],
    [D2, "20.00"],
  ]);
  expect(await ask(`${api}/views/1`, admin)).toMatchObject({ state: { rows: { fields: ["office"] } } });

  project.write(model("office: text, name: text", "office", lookup));
  expect(await refuse(project, 2)).toContain("`was: branch`");
});

test("archived dates refuse what they cannot hold, follow a rename, and can be withdrawn", async ({
  project,
}) => {
  const [OLD, OLDER] = ["2020-01-15", "2020-01-14"];
  const base = {
    kind: "events",
    columns: "code: text",
    more: "keep: {daily: 1 month, monthly: 99 years, history: archive}",
  } as const;
  const day = lines("id,amount,code", "a,1.50,007", "b,2,007");
  await refresh(project, { ...book(base), [file(OLD)]: day, [file(OLDER)]: day });
  await project.succeed(["archive"]);
  const before = storedFiles(project);
  for (const [change, code, reason] of [
    [{ amount: "integer" }, 1, "1.50 does not fit"],
    [{ columns: "code: integer" }, 2, "leading zeros"],
    [{ key: "code" }, 1, "cannot take the new key"],
    [{ kind: "snapshots" }, 2, "was loaded as events"],
  ] as const) {
    project.write(book({ ...base, ...change }));
    expect(await refuse(project, code)).toContain(reason);
  }
  await refresh(project, book({ ...base, columns: "ref: {type: text, was: code}" }));
  expect(storedFiles(project)).toEqual(before);

  await project.succeed(["withdraw", "book", "--from", OLD, "--to", OLD]);
  await refresh(project, {});
  for (const store of ["current", "both"])
    expect((await project.query({ measures: ["amount"], store })).rows).toEqual([["3.50"]]);

  project.editModel((model) => model.replace("book:", "other:"));
  expect(await stateOf(project, "unnamed")).toMatchObject({ cube: "book", dates: 1, rows: 2 });
});

test("a withdrawn date stays out until it is undone, accepted by name or changed", async ({ project }) => {
  const day = (amount: number) => lines("id,amount,dpd", `a,${String(amount)},0`, "b,0,0");
  const model = book({ columns: "dpd: integer", more: "loans: {dpd: dpd, balance: amount}" });
  await refresh(project, { ...model, [file(D1)]: day(1), [file(D2)]: day(2), [file(D3)]: day(3) });
  const range = ["--from", D2, "--to", D2];
  const withdraw = (...flags: string[]) => project.run(["withdraw", "book", ...range, ...flags]);
  const dates = async () => (await project.query({ by: ["as_of"] })).rows.map(([date]) => date);

  expect((await withdraw("--dry-run")).stdout).toContain("would withdraw 1 date and 2 rows");
  expect((await withdraw()).code).toBe(0);
  const batch = (await report(project, "log")).at(-1);
  expect(batch).toMatchObject({ outcome: "withdrawn", operation: "delete", first: D2, rows: 2 });
  expect(batch?.detail).toContain("withdrawn by (shell: ");
  expect((await withdraw()).stderr).toContain("is loaded");
  await project.succeed(["undo", JSON.stringify(batch?.batch)]);
  expect(await dates()).toEqual([D1, D2, D3]);

  await project.succeed(["close", "book", "--through", D2]);
  expect((await withdraw()).stderr).toContain("is closed");
  await withdraw("--accept");
  await project.succeed(["close", "book", "--lift"]);
  await refresh(project, { [file(D2)]: `${day(2)}\n` }, "--accept");
  expect(await sums(project)).toEqual({ [D1]: "1.00", [D3]: "3.00" });
  expect(await stateOf(project, "withdrawn")).toMatchObject({ first: D2, rows: 2 });
  await refresh(project, {}, "--accept", ...range);
  expect(await dates()).toEqual([D1, D2, D3]);

  await withdraw();
  await refresh(project, { [file(D2)]: day(5) });
  expect((await sums(project))[D2]).toBe("5.00");
});

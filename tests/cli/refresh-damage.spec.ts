/** What goes wrong between two refreshes is mended or named. */
import { rmSync } from "node:fs";
import { expect, test } from "../support/index.js";
import { D1, D2, D3, book, lines, list, refuse, report, sums } from "./loading.js";

const model = (columns = "", files = "in/{date}.csv") =>
  book({
    columns: `region: text, ${columns}`,
    feeds: `all: {files: "${files}"}`,
    more: "lookups: {branches: {files: branches.csv, on: branch, take: [region]}}",
  });
const branches = (...rows: string[]) => ({ "branches.csv": lines("branch,region", ...rows) });
const HEADER = "as_of,id,branch,amount";

test.beforeEach(async ({ project }) => {
  project.write({
    ...model(),
    ...branches("B1,North"),
    [`in/${D1}.csv`]: lines(HEADER, `${D1},a,B1,1`, `${D1},b,,2`),
    [`in/${D2}.csv`]: lines(HEADER, `${D2},a,B1,4`),
  });
  await project.succeed(["refresh"]);
});

test("status gives a small size, and a blank key is not unmatched", async ({ project }) => {
  expect(await report(project, "status")).toMatchObject([{ detail: expect.stringMatching(/^[1-9].* kB /) }]);
});

test("a broken lookup or an idle feed is told of though no file is new", async ({ project }) => {
  project.write(branches("B1,North", "B1,South"));
  expect(await refuse(project)).toContain('duplicate key branch "B1"');
  rmSync(project.path("branches.csv"));
  expect(await refuse(project)).toContain("no file matches branches.csv, for the lookup branches");
  project.write({ ...model("", "im/*.csv"), ...branches("B1,North") });
  expect((await project.succeed(["refresh"])).stderr).toContain("no file matches im/*.csv, for the feed all");
});

test("a lost mart is loaded again with the lookups that it had, or else named", async ({ project }) => {
  rmSync(project.path(".daybook/mart"), { recursive: true });
  expect((await project.run(["sql", "FROM book"])).stderr).toContain("the mart has lost");
  project.write(branches("B1,South"));
  rmSync(project.path(`in/${D1}.csv`));
  expect(await refuse(project)).toContain(`with the rows of in/${D1}.csv for ${D1}`);
  await project.succeed(["refresh", "--accept", "--from", D1, "--to", D1]);
  expect(await list(project, "as_of", "region", "amount")).toEqual([[D2, "North", "4.00"]]);
});

test("a key's type that cannot hold what is stored names its line", async ({ project }) => {
  project.editModel((model) => model.replace("id: text", "id: integer"));
  expect(await refuse(project)).toMatch(/daybook.yaml, line 6: stored column id: . does not fit.*\nhint: /);
});

test("a header alone is an empty date, though it has the date column", async ({ project }) => {
  project.write({ [`in/${D2}.csv`]: lines(HEADER), [`in/${D3}.csv`]: lines(HEADER) });
  expect(await refuse(project)).toMatch(new RegExp(`${D2} is held.*${D3} is held`, "s"));
  await project.succeed(["refresh", "--accept"]);
  expect(await sums(project)).toEqual({ [D1]: "3.00" });
  expect(await report(project, "status")).toMatchObject([{ dates: 3 }]);
});

test("a new column does not read as blanks before a refresh", async ({ project }) => {
  project.write(model("note: text"));
  for (const call of [
    ["sql", "SELECT note FROM BOOK"],
    ["query", "--by", "note", "--engine", "duckdb"],
  ])
    expect((await project.run(call)).stderr).toContain("the columns of cube book have changed");
  await project.succeed(["sql", "SELECT 1"]);
});

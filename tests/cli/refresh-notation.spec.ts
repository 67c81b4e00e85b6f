/** What a feed states about its files, and the currency signs in them. */
import { gzipSync } from "node:zlib";
import { expect, test } from "../support/index.js";
import { D1, D2, D3, book, lines, list, refuse, sums } from "./loading.js";

test("each refusal names the setting that settles it, and a changed setting is applied", async ({
  project,
}) => {
  const model = (settings: string) =>
    book({ columns: "city: text", feeds: `all: {files: "in/{date}.csv", ${settings}}` });
  const rows = lines("N/A;1.200;Zürich", "b;N/A;N/A", "c;5;-", "Total;1.205;");
  project.write({ ...model("header: [id, amount, city]"), [`in/${D1}.csv`]: Buffer.from(rows, "latin1") });
  const refusal = await refuse(project);
  for (const setting of ["`encoding`", "`decimal: point`", "`blanks`"]) expect(refusal).toContain(setting);

  const stated = "header: [id, amount, city], encoding: windows-1252, decimal: comma";
  project.write(model(`${stated}, blanks: [N/A]`));
  await project.succeed(["refresh"]);
  expect(await list(project, "id", "amount", "city")).toEqual([
    ["b", null, null],
    ["c", "5.00", "-"],
    ["N/A", "1200.00", "Zürich"],
  ]);

  project.write(model(`${stated}, blanks: {amount: N/A, city: "-"}`));
  await project.succeed(["refresh"]);
  expect((await list(project, "id", "city")).slice(0, 2)).toEqual([
    ["b", "N/A"],
    ["c", null],
  ]);
});

test("totals are left out of gzipped UTF-16 events, and of a lookup", async ({ project }) => {
  const events = "\ufeff" + lines("id\tamount", "a\t$10.50", "b\t($2)", "a\t$ -", "Total\t$8.50", "(3 rows)");
  project.write({
    ...book({
      kind: "events",
      key: "",
      columns: "goal: integer",
      more: "lookups: {goals: {files: goals.csv, on: [id], take: [goal]}}",
    }),
    "goals.csv": lines("id,goal", "a,1", "b,2", ",3"),
    [`in/${D1}.csv`]: gzipSync(Buffer.from(events, "utf16le")),
  });
  await project.succeed(["refresh"]);
  expect(await sums(project)).toEqual({ [D1]: "8.50" });
});

test("a column has one currency sign, unless its measures keep currencies apart", async ({ project }) => {
  const model = book({ columns: "currency: text" })["daybook.yaml"];
  const file = (...rows: string[]) => lines("id,amount,currency", ...rows);
  project.write({ "daybook.yaml": model, [`in/${D1}.csv`]: file("a,$1,USD", "b,2,USD") });
  await project.succeed(["refresh"]);

  project.write({ [`in/${D2}.csv`]: file("a,1 €,EUR"), [`in/${D3}.csv`]: file("a,1 €,EUR", "b,$2,USD") });
  const refusal = await refuse(project);
  expect(refusal).toContain(
    `${D2}.csv, column amount: its amounts are in €, but those of in/${D1}.csv are in $`,
  );
  expect(refusal).toContain(`${D3}.csv, column amount: it has amounts in both $ and €`);

  project.write({ "daybook.yaml": model.replace("sum: amount", "sum: amount, per: currency") });
  await project.succeed(["refresh"]);
});

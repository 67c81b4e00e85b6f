/** Formats in the terminal's table, and hints for what people write by habit. */
import { expect, test } from "../support/index.js";
import { D1, book, lines } from "./loading.js";

const withMeasures = (measures: string) => ({
  "daybook.yaml": book()["daybook.yaml"].replace("n: {count: rows}", measures),
});

test("the table rounds as each format says", async ({ project }) => {
  project.write({
    ...withMeasures(`a: {sum: amount, format: "0"}, b: {sum: amount, format: "0.000"},
      c: {formula: amount / 1000, format: "0.0%"}, d: {formula: amount / 1000000000, format: "0.000000"}`),
    [`in/${D1}.csv`]: lines("id,amount", "x,999.50", "y,-2.50", "z,-0.04"),
  });
  await project.succeed(["refresh"]);
  const { stdout } = await project.succeed(["query", "--by", "id", "--measure", "a,b,c,d"]);
  expect(stdout.replaceAll(/ +/g, " ")).toContain(
    lines("x 1,000 999.500 100.0% 0.000001", "y -3 -2.500 -0.3% 0.000000", "z 0 -0.040 0.0% 0.000000"),
  );
});

for (const [model, query, hint] of [
  [book({ more: "hierarchies: {place: [id, amount]}" }), { by: ["place"] }, "name its levels: id, amount"],
  [book(), { by: ["id"], where: { id: { in: ["a"] } } }, "give a plain list"],
  [book(), { by: ["id"], filter: {} }, 'did you mean "where"?'],
  [book(), { measures: ["amount"], order: ["amount desc"] }, 'write "-amount"'],
  [book(), { list: ["id"], order: ["id ASC"] }, 'write "id"'],
  [withMeasures("f: {formula: id * 2}"), {}, '"id" is a field; define a measure of it'],
  [book({ more: "lookups: {l: {files: l.csv, on: id, take: {amount: sum}}}" }), {}, "reads {theirs: ours}"],
] as const)
  test(`hint: ${hint}`, async ({ project }) => {
    project.write(model);
    expect((await project.run(["query", JSON.stringify(query)])).stderr).toContain(hint);
  });

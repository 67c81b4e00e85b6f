import { expect } from "../support/index.js";
import { test } from "./app.js";
import { pressKeys } from "./controls.js";

const model = `
cubes:
  things:
    kind: events
    date: day
    columns: {day: date, raw: text, id: integer, amount: "decimal(18,2)"}
    feeds:
      all: {files: things.csv}
    derived:
      name: {type: text, sql: "replace(raw, 'EMPTY', '')"}
    measures:
      sum: {sum: amount, label: Sum}
`;

test.beforeEach(async ({ app, project }) => {
  project.write({
    "daybook.yaml": model,
    "things.csv": `day,raw,id,amount
2026-01-01,<script>alert(1)</script>,1,1.00
2026-01-01,Total,2,2.00
2026-01-01,,3,4.00
2026-01-01,EMPTY,4,0.00
2026-01-01,Север,5,
2026-01-01,huge,9007199254740992,9007199254740993.01
2026-01-01,huge,9007199254740993,0.02
`,
  });
  await project.succeed(["refresh"]);
  await app.open(await project.serve());
  await app.arrange({ rows: ["Name", "Id"], measures: ["Sum"] });
});

test("markup stays text, and blank, zero, empty text and Total are told apart", async ({ app, page }) => {
  await app.expectPivot([
    ["(empty text)", "0.00"],
    ["<script>alert(1)</script>", "1.00"],
    ["huge", "9,007,199,254,740,993.03"],
    ["Total", "2.00"],
    ["Север", "–"],
    ["(blank)", "4.00"],
    ["Total", "9,007,199,254,741,000.03"],
  ]);
  for (const [line, id] of [
    [0, "4"],
    [1, "1"],
    [3, "2"],
    [5, "3"],
  ] as const) {
    await app.figure(line, 0).click();
    expect(await app.listed("Id")).toEqual([id]);
    await page.keyboard.press("Escape");
  }
});

test("integers past 2^53 stay apart, on screen and in a drill", async ({ app }) => {
  await app.toggle("huge");
  await expect(app.pivot.getByRole("rowheader", { name: /^9007/ })).toHaveText([
    "9007199254740992",
    "9007199254740993",
  ]);
  await app.figure(4, 0).click();
  expect(await app.listed("Amount")).toEqual(["0.02"]);
});

test("copied cells paste as exact numbers and harmless text", async ({ app, page, project }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  const names = ["=1+1", "007", '"a\tb"', "مرحبا"];
  const more = names.map((name, index) => `2026-01-02,${name},${10 + index},-1000.50\n`).join("");
  project.write({ "things.csv": project.read("things.csv") + more });
  await project.succeed(["refresh"]);
  const values = ["=1+1", "007", "a\tb", "مرحبا", "huge"];
  await app.follow({
    cube: "things",
    rows: "name",
    measures: "sum",
    filter: { field: "name", values, exclude: false },
  });
  await page.reload();
  await expect(app.pivot.getByRole("rowheader")).toHaveCount(6);

  await app.pivot.press("Control+a");
  await app.pivot.press("Control+c");
  await expect
    .poll(async () => (await copied()).split("\n"))
    .toEqual([
      "Name\tSum",
      "'007\t-1000.50",
      "'=1+1\t-1000.50",
      '"a\tb"\t-1000.50',
      "huge\t9007199254740993.03",
      "مرحبا\t-1000.50",
      "Total\t9007199254736991.03",
    ]);
  await pressKeys(app.pivot, "ArrowRight", "Shift+ArrowDown", "Control+c");
  await expect.poll(copied).toBe("-1000.50\n-1000.50");
  await app.chooseByRightClick(app.figure(3, 0), "Copy");
  await expect.poll(copied).toBe("9007199254740993.03");
});

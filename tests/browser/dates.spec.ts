import { expect } from "../support/index.js";
import { test } from "./app.js";
import { button, choose } from "./controls.js";

/** Each day's amount is a power of two, so a sum tells which days were read. */
const days = [
  "2025-03-02",
  "2026-01-30",
  "2026-02-01",
  "2026-02-10",
  "2026-02-27",
  "2026-03-09",
  "2026-03-10",
];
const filesOf = (kind: string) => ({
  "daybook.yaml": `
cubes:
  till:
    kind: ${kind}
    date: day
    key: [shop]
    columns: {day: date, shop: text, amount: integer}
    feeds:
      all: {files: "till*.csv"}
    measures:
      amount: {sum: amount, label: Amount}
      takings: {sum: amount, over_time: sum, label: Takings}
`,
  "till.csv": `day,shop,amount\n${days.map((day, index) => `${day},a,${2 ** index}\n`).join("")}`,
});

test("snapshots compare with what is loaded, and a quick range moves on with a load", async ({
  app,
  page,
  project,
}) => {
  project.write(filesOf("snapshots"));
  await project.succeed(["refresh"]);
  await app.open(await project.serve());
  await app.arrange({ measures: ["Amount"] });
  await button(page, "Compare with").click();
  await expect(page.getByRole("menuitemradio")).toHaveText([
    "1 day earlier Mar 9, 2026",
    "7 days earlier Feb 27, 2026",
    "1 month earlier Feb 10, 2026",
    "Another date…",
  ]);
  await page.getByText("1 month earlier").click();
  await app.expectPivot([["Total", "64", "+56"]]);
  await choose(button(page, /^Compared with/), "Stop comparing");

  await app.arrange({ measures: ["Amount", "Takings"] });
  await button(page, /^Latest/).click();
  await button(page, "Month-ends only").click();
  await app.expectPivot([["Total", "16", "19"]]);
  await button(page, /^Month-ends only/).click();
  await button(page, "Last 30 days").click();
  await app.expectPivot([["Total", "64", "120"]]);

  project.write({ "till-2.csv": "day,shop,amount\n2026-03-12,a,128\n" });
  await project.succeed(["refresh"]);
  await page.reload();
  await app.expectPivot([["Total", "128", "240"]]);
});

test("events compare a period with the same days before", async ({ app, page, project }) => {
  project.write(filesOf("events"));
  await project.succeed(["refresh"]);
  await app.open(await project.serve());
  await app.arrange({ measures: ["Amount"] });
  await choose(button(page, "Compare with"), "1 month earlier");
  await app.expectPivot([["Total", "96", "+84"]]);
  await button(page, "This month").click();
  await button(page, "All dates").click();
  await app.expectPivot([["Total", "127"]]);
});

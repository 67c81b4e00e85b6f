import { expect } from "../support/index.js";
import { test } from "./app.js";

const model = `
cubes:
  sales:
    kind: events
    date: day
    columns: {day: date, shop: text, units: "decimal(12,4)", cost: "decimal(12,4)"}
    feeds:
      all: {files: sales.csv}
    derived:
      due: {type: date, sql: day + 30}
    measures:
      units: {sum: units}
      cost: {sum: cost}
      whole: {sum: cost, format: 0}
      cents: {sum: cost, format: 0.00}
      share: {formula: cost / units, format: 0.0%}
`;

test.beforeEach(async ({ app, project }) => {
  project.write({
    "daybook.yaml": model,
    "sales.csv": "day,shop,units,cost\n2026-01-01,A,1910,1000.505\n2026-01-01,B,90,30\n",
  });
  await project.succeed(["refresh"]);
  await app.open(await project.serve());
});

test("a format states the decimals shown", async ({ app }) => {
  await app.arrange({ rows: ["Shop"], measures: ["Whole", "Cents", "Share"] });
  await app.expectPivot([
    ["A", "1,001", "1,000.51", "52.4%"],
    ["B", "30", "30.00", "33.3%"],
    ["Total", "1,031", "1,030.51", "51.5%"],
  ]);
});

test("without a format, only zeros that every figure has are left out", async ({ app }) => {
  await app.arrange({ rows: ["Shop"], measures: ["Units", "Cost"] });
  await app.expectPivot([
    ["A", "1,910.00", "1,000.505"],
    ["B", "90.00", "30.000"],
    ["Total", "2,000.00", "1,030.505"],
  ]);
});

test("each date is listed with its own parts", async ({ page }) => {
  const parts = ["", " (year)", " (quarter)", " (month)", " (day of month)"];
  await expect(page.getByRole("region", { name: "Dates" }).getByRole("button")).toHaveText(
    ["Day", "Due"].flatMap((date) => parts.map((part) => date + part)),
  );
});

import { expect } from "../support/index.js";
import { test } from "./app.js";

// Each starts from these lines: North, South, Mill, (blank), then West for a measure over time, then the total.
const cases = [
  { cell: "a blank member", measure: "Value", line: 3, items: ["e"], figure: "150.00" },
  { cell: "a subtotal", measure: "Value", line: 1, items: ["d", "e"], figure: "600.00" },
  { cell: "the total", measure: "Value", line: -1, items: ["a", "b", "c", "d", "e"], figure: "1,000.00" },
  { cell: "a filtered measure", measure: "Old value", line: -1, items: ["a", "d"], figure: "550.00" },
  { cell: "a ratio", measure: "Old share", line: 0, items: ["a", "b", "c"], figure: "25.00%" },
  {
    cell: "a measure over time",
    measure: "Sales",
    line: 0,
    items: ["a", "a", "a", "b", "c"],
    figure: "7.00",
  },
];

for (const { cell, measure, line, items, figure } of cases)
  test(`${cell} opens as its own rows, with its figure below`, async ({ shop }) => {
    await shop.arrange({ rows: ["Place"], measures: [measure] });
    await shop.toggle("South");
    await expect(shop.figure(line, 0)).toHaveText(figure);
    await shop.figure(line, 0).click();
    expect(await shop.listed("Item")).toEqual(items);
    await expect(shop.dialog.locator("footer").getByLabel(measure)).toHaveText(figure);
  });

test("a month's cell lists the day that it shows", async ({ shop }) => {
  await shop.arrange({ columns: ["Day (month)"], measures: ["Value"] });
  await shop.figure(-1, 0).click();
  expect(await shop.listed("Worth")).toEqual(["90.00", "7.00"]);
  await expect(shop.dialog.getByText("As of Jan 30, 2026")).toBeVisible();
});

test("long pivots say that they are cut, and a long list sorts and scrolls to its end", async ({
  app,
  project,
  page,
}) => {
  project.write({
    "daybook.yaml": `
cubes:
  tickets:
    kind: events
    date: day
    columns: {day: date, seat: integer}
    feeds:
      all: {files: days.csv, reshape: "SELECT day, range + 1 AS seat FROM input, range(1500000)"}
    measures:
      tickets: {count: rows, label: Tickets}
`,
    "days.csv": "day\n2026-01-01\n",
  });
  await project.succeed(["refresh"]);
  await app.open(await project.serve());
  await app.arrange({ rows: ["Seat"], measures: ["Tickets"] });
  await expect(page.getByRole("status")).toContainText("First 200 of 1,500,000");
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(page.getByRole("status")).toContainText("First 1,000 of 1,500,000");
  await expect(app.figure(-1, 0)).toHaveText("1,500,000");

  const lastSeat = async () => (await app.listed("Seat")).at(-1);
  await app.figure(-1, 0).click();
  await app.dialog.locator(".grid").evaluate((grid) => grid.scrollTo({ top: grid.scrollHeight }));
  await expect.poll(lastSeat).toBe("1500000");
  await app.list.getByRole("button", { name: "Seat" }).click();
  await expect.poll(async () => (await app.listed("Seat"))[0]).toBe("1500000");
  await app.list.press("Control+End");
  await expect.poll(lastSeat).toBe("1");
});

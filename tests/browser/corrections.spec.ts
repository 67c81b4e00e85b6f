import { expect } from "../support/index.js";
import { test } from "./app.js";
import { button } from "./controls.js";
import { download } from "./export.js";

const [THURSDAY, FRIDAY, SATURDAY] = ["2026-03-05", "2026-03-06", "2026-03-07"];
const file = (feed: string, day: string, amount: number) => ({
  [`${feed}/${day}.csv`]: `shop,amount\n${feed},${amount}\n`,
});

test("restated, carried and closed dates are marked wherever they are named", async ({
  app,
  page,
  project,
}) => {
  project.write({
    "daybook.yaml": `
cubes:
  stock:
    kind: snapshots
    date: day
    key: [shop]
    columns: {day: date, shop: text, amount: integer}
    feeds:
      depot: {files: "depot/{date}.csv", days: [mon, tue, wed, thu, fri]}
      kiosk: {files: "kiosk/{date}.csv"}
    measures:
      amount: {sum: amount, label: Amount}
`,
    ...file("depot", THURSDAY, 10),
    ...file("depot", FRIDAY, 20),
    ...file("kiosk", THURSDAY, 1),
    ...file("kiosk", FRIDAY, 2),
    ...file("kiosk", SATURDAY, 3),
  });
  await project.succeed(["refresh"]);
  project.write(file("depot", THURSDAY, 15));
  await project.succeed(["refresh"]);
  await project.succeed(["close", "stock", "--through", THURSDAY]);
  await app.open(await project.serve());
  await app.arrange({ measures: ["Amount"] });
  await expect(page.locator(".toolbar-caption")).toContainText("carried forward");
  await expect(page.getByRole("note")).toHaveText(
    "On Mar 7, 2026, “depot” had a day off, so its rows are carried forward from Mar 6, 2026.",
  );

  await app.arrange({ rows: ["Day"], measures: ["Amount"] });
  await expect(app.pivot.getByRole("rowheader")).toContainText([
    /5, 2026restated$/,
    /6, 2026$/,
    /carried forward$/,
  ]);
  await app.figure(0, 0).dblclick();
  await expect(app.dialog.getByRole("note")).toContainText("The figures of Mar 5, 2026 were restated on");
  await page.keyboard.press("Escape");
  await expect(app.dialog).toHaveCount(0);

  const saved = await download(page, "CSV");
  expect(saved.suggestedFilename()).toMatch(/ \(restated, carried forward\)\.csv$/);

  await button(page, /^Latest/).click();
  await expect(page.locator(".calendar [data-marks=restated]")).toHaveText("5");
  await expect(page.locator(".calendar [data-marks=carried]")).toHaveText("7");
  await page.keyboard.press("Escape");

  await app.follow({ admin: "dates" });
  await expect(
    page.getByRole("link", { name: /^Mar 5, 2026 · Loaded · Closed .* restated on/ }),
  ).toBeVisible();
  await expect(page.getByRole("link", { name: /^Mar 6, 2026/ })).not.toHaveAccessibleName(/Closed/);
});

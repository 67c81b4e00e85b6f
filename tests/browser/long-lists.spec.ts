import { expect, Project } from "../support/index.js";
import type { Server } from "../support/index.js";
import { test } from "./app.js";
import { button, chip } from "./controls.js";

/** Parts 00000 to 24999, each with its number as its price, beside 7, 007, a blank and an empty text. */
const code = (index: number) => String(index).padStart(5, "0");
const parts = Array.from({ length: 25_000 }, (_, index) => `${code(index)},${index}.5`);
const files = {
  "daybook.yaml": `
cubes:
  parts:
    kind: events
    date: day
    columns: {day: date, code: text, price: "decimal(12,2)"}
    feeds:
      all: {files: parts.csv, set: {day: 2026-01-01}}
    derived:
      part: {type: text, sql: "replace(code, 'empty', '')"}
    measures:
      parts: {count: rows, label: Parts}
`,
  "parts.csv": ["code,price", ...parts, "7,0", "007,0", "007,0", ",0", "empty,0", ""].join("\n"),
};

let project: Project;
let server: Server;
test.beforeAll(async () => {
  project = new Project(files);
  await project.succeed(["refresh"]);
  server = await project.serve();
});
test.afterAll(() => project.dispose());
test.beforeEach(async ({ app }) => {
  await app.open(server);
  await app.arrange({ measures: ["Parts"] });
});

test("a long list loads as it scrolls, and all matches are chosen, seen or not", async ({ app, page }) => {
  await app.use("Part", "Filter…");
  await expect(page.getByRole("option").nth(0)).toHaveText("(blank)");
  await expect(page.getByRole("option").nth(1)).toHaveText("(empty text)");
  await expect(async () => {
    await page.getByRole("listbox").evaluate((list) => list.scrollTo(0, 26 * 450));
    await expect(page.getByRole("option", { name: "00452" })).toBeVisible({ timeout: 200 });
  }).toPass();

  await page.getByRole("searchbox", { name: "Search members" }).fill("249");
  const matches = parts.filter((_, index) => code(index).includes("249")).length;
  await expect(page.getByText(`${matches} matches`)).toBeVisible();
  await page.getByRole("option").first().click();
  await button(page, "Invert").click();
  await expect(page.getByText(`${matches - 1} chosen`)).toBeVisible();
  await button(page, "Clear").click();
  await page.getByRole("searchbox", { name: "Search members" }).fill("24");
  const more = parts.filter((_, index) => code(index).includes("24")).length.toLocaleString("en");
  await expect(page.getByText(`${more} matches`)).toBeVisible();
  await button(page, "Select all").click();
  await expect(page.getByText(`${more} chosen`)).toBeVisible();
  await button(page, "Apply").click();
  await app.expectPivot([["Total", more]]);
});

test("a pasted column keeps its zeros, and says what was not found", async ({ app, page }) => {
  await app.use("Part", "Filter…");
  const column = Array.from({ length: 3000 }, (_, index) => code(index)).join("\r\n");
  await page.context().grantPermissions(["clipboard-write", "clipboard-read"]);
  await page.evaluate(
    (text) => navigator.clipboard.writeText(text),
    ` 007 \t"a ""b"""\t07\n007\n\n${column}\r\n`,
  );
  await page.getByRole("searchbox", { name: "Search members" }).press("ControlOrMeta+V");
  await expect(page.getByText("Found 3,001 of 3,003")).toBeVisible();
  await expect(page.getByLabel("Not found")).toHaveValue('a "b"\n07');
  await button(page, "Apply").click();
  await page.reload();
  await app.expectPivot([["Total", "3,002"]]);
});

test("text is matched by its start, and excluding keeps the blanks", async ({ app, page }) => {
  await app.use("Part", "Filter…");
  await page.getByRole("radio", { name: "Text" }).click();
  await page.getByRole("combobox", { name: "Test" }).selectOption("Starts with");
  await page.getByRole("textbox", { name: "Text" }).fill("007");
  await button(page, "Apply").click();
  await app.expectPivot([["Total", "102"]]);
  await chip(page, "Part starts with “007”").click();
  await page.getByLabel("Exclude these").check();
  await button(page, "Apply").click();
  await app.expectPivot([["Total", "24,903"]]);
});

test.describe("in German", () => {
  test.use({ locale: "de-DE" });

  test("numbers are typed and pasted with a decimal comma, and a doubtful one is refused", async ({
    app,
    page,
  }) => {
    await app.use("Price", "Filter…");
    await page.getByLabel("From").fill("1.5");
    await page.keyboard.press("Enter");
    await expect(page.getByLabel("From")).toHaveAccessibleDescription("Type a number, such as 1250,5");
    await page.getByLabel("From").fill("1.000,5");
    await page.getByLabel("To", { exact: true }).fill("2.000,49");
    await page.keyboard.press("Enter");
    await app.expectPivot([["Total", "1.000"]]);

    await chip(page, "Price 1.000,50 – 2.000,49").click();
    await page.getByRole("radio", { name: "Paste" }).click();
    await page.getByLabel("Pasted values").fill("1.200,5\n3,500\n3\nx");
    await expect(page.getByLabel("Not found")).toHaveValue("3\nx");
    await button(page, "Apply").click();
    await app.expectPivot([["Total", "2"]]);
  });
});

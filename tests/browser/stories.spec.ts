/** Two everyday tasks on the demo, from its home page. What they should find comes from `daybook sql`. */
import { addUser } from "../support/accounts.js";
import { expect, Project } from "../support/index.js";
import type { Server } from "../support/index.js";
import { readWorkbook } from "../support/workbook.js";
import { test } from "./app.js";
import { button, choose, follow, pick, submit } from "./controls.js";
import { download } from "./export.js";
import { signInAt } from "./sign-in.js";

let project: Project;
let server: Server;

test.beforeAll(async () => {
  project = new Project();
  await project.succeed(["demo", ".", "--contracts", "3000", "--no-serve"]);
  await addUser(project, "hana", "--role head_office");
  await addUser(project, "lars", "--role regional --set region=Lakeland");
  server = await project.serve();
});
test.afterAll(() => project.dispose());

async function sql(statement: string): Promise<string[][]> {
  const { stdout } = await project.succeed(["sql", statement, "--format", "json"]);
  return (JSON.parse(stdout) as { rows: string[][] }).rows;
}

const LATEST = "(SELECT max(as_of) FROM portfolio)";
const MONTH_BEFORE = `CASE WHEN ${LATEST} = last_day(${LATEST}) THEN last_day(${LATEST} - INTERVAL 1 MONTH)
  ELSE ${LATEST} - INTERVAL 1 MONTH END`;
const par30 = (date: string) =>
  `sum(balance * (dpd > 30)::INTEGER) FILTER (as_of = ${date}) / sum(balance) FILTER (as_of = ${date})`;

async function risenMost(field: string, where: string): Promise<string> {
  const [[member = ""] = []] = await sql(`SELECT ${field} FROM portfolio WHERE ${where} GROUP BY 1
    ORDER BY ${par30(LATEST)} - ${par30(MONTH_BEFORE)} DESC NULLS LAST, 1 LIMIT 1`);
  return member;
}

test("from the region whose PAR 30 rose most to its worst branch's contracts past 90 days, in Excel", async ({
  app,
  page,
}) => {
  const region = await risenMost("region", "true");
  const branch = await risenMost("branch", `region = '${region}'`);
  const contracts = await sql(`SELECT contract_no, balance FROM portfolio
    WHERE as_of = ${LATEST} AND branch = '${branch}' AND dpd > 90 ORDER BY kind, contract_no`);
  expect(contracts.length).toBeGreaterThan(0);

  await signInAt(page, server.origin, "hana");
  await follow(page, "Explore");
  await choose(button(page, /^Compare with/), "1 month earlier");
  await app.pivot.getByRole("button", { name: /^PAR 30 change/ }).click();
  await expect(app.pivot.getByRole("rowheader").first()).toHaveText(region);
  await app.toggle(region);
  await expect(app.pivot.getByRole("rowheader").nth(1)).toHaveText(branch);

  await app.figure(1, 0).click();
  await app.list.getByRole("button", { name: "Filter by Days past due" }).click();
  await page.getByLabel("From").fill("91");
  await page.keyboard.press("Enter");
  await expect.poll(() => app.listed("Contract")).toEqual(contracts.map(([number]) => number));

  const file = await download(page, "Excel workbook");
  const [header = [], ...rows] = readWorkbook(await file.path()).values;
  expect(rows.map((row) => [row[header.indexOf("Contract")], row[header.indexOf("Balance")]])).toEqual(
    contracts.map(([number, balance]) => [number, Number(balance)]),
  );
});

test("a trend of one product's buckets is saved, shared, and opened by a regional user", async ({
  app,
  page,
}) => {
  const latestBuckets = async () => {
    const lines = await app.figuresOf("Balance");
    return lines
      .at(-1)
      ?.slice(1)
      .filter(Boolean)
      .map((figure) => figure.replaceAll(",", ""));
  };
  const expected = async (where: string) =>
    (
      await sql(`SELECT sum(balance) FROM portfolio WHERE as_of = ${LATEST} AND product = 'Consumer' AND ${where}
      GROUP BY bucket ORDER BY min(dpd)`)
    ).flat();

  await signInAt(page, server.origin, "hana");
  await follow(page, "Explore");
  await expect(app.pivot).toBeVisible();
  await app.arrange({ rows: ["Arrears bucket"], measures: ["Balance"] });
  await app.use("Product", "Filter…");
  await page.getByRole("option", { name: "Consumer" }).click();
  await button(page, "Apply").click();
  await page.getByRole("radio", { name: "Trend" }).click();
  await app.settle();
  expect(await latestBuckets()).toEqual(await expected("true"));

  await button(page, "Save view").click();
  await page.getByLabel("Name").fill("Consumer buckets");
  await submit(page, "Save");
  await pick(page, "Consumer buckets", "Share…");
  await page.getByRole("checkbox", { name: "regional" }).check();
  await submit(page, "Save");

  await signInAt(page, server.origin, "lars");
  await follow(page, "Consumer buckets");
  await expect(page.getByRole("application")).toHaveAccessibleName(/^Trend of Balance/);
  expect(await latestBuckets()).toEqual(await expected("region = 'Lakeland'"));
});

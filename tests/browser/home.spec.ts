import { addUser } from "../support/accounts.js";
import { expect } from "../support/index.js";
import { expectLines, test } from "./app.js";
import { follow, pick, submit } from "./controls.js";
import { loadShopWithRoles, shopFiles } from "./shop.js";
import { signInAt } from "./sign-in.js";

test("the home page gives the latest figures, leads into Explore, and notices a new date", async ({
  app,
  page,
  project,
}) => {
  await loadShopWithRoles(project);
  await page.clock.install({ time: new Date("2026-03-01T12:00:00") });
  await page.goto((await project.serve()).link);
  const value = page.getByRole("region", { name: "Headline figures" }).getByRole("link", { name: /^Value/ });
  await expect(page.getByText("Change since Jan 30, 2026")).toBeVisible();
  await expect(value).toHaveText("Value 1,000.00 +930.93% +903.00");
  await expectLines(page.getByRole("table"), [
    ["South", "600.00", "+600.00"],
    ["North", "400.00", "+310.00"],
    ["West", "–", "-7.00"],
  ]);
  await expect(page.getByRole("banner")).toContainText("Data to Feb 26, 2026");
  await expect(page.getByRole("banner")).not.toContainText(/(days|years) old/);

  await value.click();
  await expect(app.figure(-1, 1)).toContainText("+903.00");
  await follow(page, "Administration");
  await page.reload();
  await page.goBack();
  await expect(app.figure(-1, 0)).toHaveText("1,000.00");
  await page.goBack();

  project.write({
    "stock.csv": `${shopFiles["stock.csv"]}2026-02-28,a,North,Mill,ann,red,S,45,194.00,0.00\n`,
  });
  await project.succeed(["refresh", "--accept"]);
  await page.clock.fastForward(20_000);
  await expect(value).toHaveText("Value 194.00 +100.00% +97.00");
  await page.clock.setSystemTime(new Date("2026-05-29T12:00:00"));
  await page.clock.fastForward(20_000);
  await expect(page.getByRole("banner")).toContainText("90 days old");

  // A view that names a measure which is newer than this page's model.
  await follow(page, "Explore");
  const model = project.read("daybook.yaml");
  project.write({ "daybook.yaml": model.replace("measures:\n", "$&      twice: {formula: value * 2}\n") });
  const axis = { fields: [], depth: 1, open: [], closed: [], keep: [] };
  const state = { cube: "stock", rows: axis, columns: axis, values: [{ measure: "twice" }], filters: [] };
  await page.evaluate(
    (body) =>
      fetch("api/v1/views", { method: "POST", headers: { "Content-Type": "application/json" }, body }),
    JSON.stringify({ name: "Twice", pinned: true, state }),
  );
  await follow(page, "Home");
  await expect(page.getByRole("alert")).toContainText("nothing named “twice”");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("table")).toContainText("388.00");

  await app.follow({ cube: "stock", measures: "value", dates: { from: "2026-02-01", to: "2026-02-30" } });
  await expect(page.getByRole("alert")).toContainText("This link is damaged");
});

test("for events it compares the latest month with the same days of the one before", async ({
  page,
  project,
}) => {
  project.write({
    "daybook.yaml": `cubes:
  till: {kind: events, date: day, columns: {day: date, shop: text, paid: integer},
         feeds: {all: {files: till.csv}}, measures: {takings: {sum: paid}}}`,
    "till.csv":
      "day,shop,paid\n2026-01-05,a,40\n2026-01-25,a,1000\n2026-02-01,a,20\n2026-02-10,<script>,30\n",
  });
  await project.succeed(["refresh"]);
  await page.goto((await project.serve()).link);
  await expect(page.getByRole("link", { name: /^Takings 50/ })).toHaveText("Takings 50 +25.00% +10");
  await expect(page.getByRole("rowheader")).toHaveText(["<script>", "a"]);
});

test("a view is saved, shared, pinned, changed and deleted, and its reader sees their own part", async ({
  app,
  page,
  project,
}) => {
  await loadShopWithRoles(project);
  await addUser(project, "ann", "--role admin");
  await addUser(project, "sue", "--role regional --set region=South");
  const { origin } = await project.serve();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await signInAt(page, `${origin}/#explore`, "ann");
  await app.follow({
    cube: "stock",
    rows: ["region", "town"],
    measures: "value",
    filter: { field: "town", values: ["Port", "Mill"], exclude: false },
  });
  await app.toggle("North");
  await page.getByRole("button", { name: "Save view" }).click();
  await expect(page.getByRole("textbox", { name: "Name" })).toHaveValue("Value by Region");
  await page.getByRole("textbox", { name: "Name" }).fill("<b>Towns");
  await submit(page, "Save");
  await pick(page, "<b>Towns", "Share…");
  await page.getByLabel("regional").check();
  await submit(page, "Save");
  await pick(page, "<b>Towns", "Copy link");
  await expect(page.getByText("Link copied")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).toBe(`${origin}/#view=1`);

  await signInAt(page, link, "sue");
  await app.expectPivot([
    ["South", "450.00"],
    ["Total", "450.00"],
  ]);
  await expect(page.getByRole("banner")).toContainText("Your part only");
  expect(page.url() + (await page.content())).not.toMatch(/North|Port\b/);
  await expect(page.getByRole("link", { name: "Administration" })).toHaveCount(0);
  await page.getByRole("button", { name: "<b>Towns" }).click();
  await expect(page.getByRole("menuitem", { name: /Save changes|Share|Rename|Delete/ })).toHaveCount(0);
  await page.getByRole("menuitem", { name: "Pin to my home page" }).click();
  await follow(page, "Home");
  await expectLines(page.getByRole("region", { name: "Pinned views" }), [["Mill", "450.00"]]);

  await signInAt(page, origin, "ann");
  await follow(page, "<b>Towns");
  await page.getByRole("checkbox", { name: "Clients", exact: true }).check();
  await pick(page, "<b>Towns edited", "Save changes");
  await expect(page.getByText("edited")).toHaveCount(0);
  await pick(page, "<b>Towns", "Save as…");
  await submit(page, "Save");
  await pick(page, "(copy)", "Rename…");
  await page.getByRole("textbox", { name: "Name" }).fill("Second");
  await submit(page, "Save");
  await follow(page, "Home");
  await pick(page, "Actions for <b>Towns", "Delete…");
  await submit(page, "Delete");
  await expect(page.getByRole("region", { name: "My views" }).getByRole("listitem")).toHaveText([
    "SecondValue, Clients by RegionPrivate",
  ]);
  await page.goto(link);
  await expect(page.getByRole("alert")).toContainText("not there for you");
});

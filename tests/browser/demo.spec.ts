import { expect } from "../support/index.js";
import { linesOf, test } from "./app.js";

const cents = (text: string) => BigInt(text.replace(/[,.]/g, ""));

test("the demo's link leads to a pivot whose cell opens as rows that add up to it", async ({
  app,
  project,
  page,
}) => {
  await app.open(await project.serve(["demo", "bank", "--contracts", "2000"]));
  await expect(page.getByRole("heading", { name: /^As of / })).toBeVisible();
  await app.arrange({ rows: ["Office"], columns: ["Kind"], measures: ["Balance"] });
  const [region = ""] = (await linesOf(app.pivot))[0] ?? [];
  await app.toggle(region);

  const [branch, figure = ""] = (await linesOf(app.pivot))[1] ?? [];
  await app.figure(1, 0).click();
  await expect(app.dialog.locator("footer").getByLabel("Balance")).toHaveText(figure);
  expect(new Set(await app.listed("Branch"))).toEqual(new Set([branch]));
  expect(new Set(await app.listed("Kind"))).toEqual(new Set(["Card"]));

  const count = parseInt(await app.dialog.getByText(/^\d+ rows$/).innerText());
  const balances = new Map<string, bigint>();
  await expect(async () => {
    const [contracts, amounts] = [await app.listed("Contract"), await app.listed("Balance")];
    contracts.forEach((contract, index) => balances.set(contract, cents(amounts[index] ?? "")));
    await app.list.press("PageDown");
    expect(balances.size).toBe(count);
  }).toPass({ intervals: [0], timeout: 30_000 });
  expect(count).toBeGreaterThan(1);
  expect([...balances.values()].reduce((sum, balance) => sum + balance)).toBe(cents(figure));
});

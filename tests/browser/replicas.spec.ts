import { AxeBuilder } from "@axe-core/playwright";
import { Replica } from "../cli/replicas.js";
import { openSqlite } from "../support/databases/sqlite.js";
import { expect } from "../support/index.js";
import { test } from "./app.js";
import { follow, submit } from "./controls.js";

test("an administrator sees that nothing runs a replica, and then pauses, resumes and copies a table", async ({
  app: { page },
  project,
}) => {
  const [source, target] = [
    await openSqlite(project.path("a.sqlite")),
    await openSqlite(project.path("b.sqlite")),
  ];
  await source.run("CREATE TABLE cards (id INTEGER PRIMARY KEY); INSERT INTO cards VALUES (1), (2)");
  const replica = new Replica(project, source, target);
  replica.model("[cards]", { more: "serve: false" });
  await replica.catchUp();
  await target.run("DELETE FROM cards WHERE id = 2");
  await project.run(["reconcile", "core"]);

  await page.goto((await project.serve()).link);
  await follow(page, "Replicas");
  const core = page.getByRole("region", { name: "core" });
  const cards = core.getByRole("row", { name: /^cards/ });
  await expect(core).toContainText("nothing is running it, and until something does its source keeps");
  await expect(cards).toContainText(/Not running.*Different.*1 missing/);
  await page.getByRole("button", { name: "Pause cards" }).click();
  await expect(cards).toContainText("Will pause");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => document.getAnimations().forEach((animation) => animation.cancel()));
    expect((await new AxeBuilder({ page }).setLegacyMode().include("main").analyze()).violations).toEqual([]);
  }

  replica.model("[cards]");
  await expect(cards).toContainText("Paused");
  await page.getByRole("button", { name: "Resume cards" }).click();
  await expect(cards).toContainText("Streaming");
  await page.getByRole("button", { name: "Copy again cards" }).click();
  await submit(page, "Copy");
  await replica.becomesEqual("cards");
});

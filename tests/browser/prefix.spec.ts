import { addUser } from "../support/accounts.js";
import { expect } from "../support/index.js";
import { behindNginx } from "../support/network.js";
import { linesOf, test } from "./app.js";
import { shopFiles } from "./shop.js";
import { signIn } from "./sign-in.js";

test.use({ ignoreHTTPSErrors: true });

for (const strips of [true, false]) {
  test(`the app works under a prefix that nginx ${strips ? "strips" : "keeps"}`, async ({
    app,
    page,
    project,
  }) => {
    project.write(shopFiles);
    await project.succeed(["refresh"]);
    await addUser(project, "ann", "--role admin");
    await behindNginx(project, strips, async ({ url, server }) => {
      const requested: string[] = [];
      page.on("request", (request) => requested.push(request.url()));
      expect(server.link).toBe(`${url}/signin`);
      await page.goto(`${url}/`);
      await signIn(page, "ann");
      await page.getByRole("link", { name: "Administration" }).click();
      await expect(page.getByText("3 dates, 8 rows")).toBeVisible();
      await page.getByRole("link", { name: "Explore" }).click();
      await expect.poll(async () => (await linesOf(app.pivot)).at(-1)).toContain("1,000.00");
      expect(await page.context().cookies()).toMatchObject([
        { secure: true, path: expect.stringMatching(/^\/daybook/) },
      ]);

      project.write({ "daybook.yaml": "cubes: [" });
      await page.reload();
      await expect(page.getByRole("alert")).toContainText("The previous model is still in force");
      await expect(app.pivot).toBeVisible();
      expect(requested.filter((each) => !each.startsWith(`${url}/`))).toEqual([]);
    });
  });
}

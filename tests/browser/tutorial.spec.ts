/** docs/tutorial.md, as it is written. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { binary, repository } from "../support/daybook.js";
import { expect } from "../support/index.js";
import { labelsOf, test } from "./app.js";
import { button, follow, pick, submit } from "./controls.js";
import { signInAt } from "./sign-in.js";

const tutorial = readFileSync(join(repository, "docs/tutorial.md"), "utf8");
const blocks = (language: string) =>
  [...tutorial.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(
    (match) => match[1] ?? "",
  );
const passwordOf = (name: string) =>
  new RegExp(`echo '(.*)' \\| daybook user add ${name} `).exec(tutorial)?.[1];

test("the tutorial leads from an export to a shared view", async ({ app, page, project }) => {
  const commands = blocks("sh");
  expect(commands.pop()).toBe("daybook serve\n");
  const printed = execFileSync("bash", ["-euo", "pipefail", "-c", commands.join("")], {
    cwd: project.folder,
    env: { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH ?? ""}` },
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(printed).toContain(blocks("csv")[0]);

  const { origin } = await project.serve();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await signInAt(page, origin, "office", passwordOf("office"));
  await follow(page, "Explore");
  await app.toggle("North");
  await button(page, "Save view").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Arrears");
  await submit(page, "Save");
  await pick(page, "Arrears", "Share…");
  await page.getByLabel("regional").check();
  await submit(page, "Save");
  await pick(page, "Arrears", "Copy link");
  await expect(page.getByText("Link copied")).toBeVisible();

  await signInAt(
    page,
    await page.evaluate(() => navigator.clipboard.readText()),
    "north",
    passwordOf("north"),
  );
  await expect.poll(() => labelsOf(app.pivot)).toEqual(["North", "Total"]);
  await expect(app.pivot).toContainText("4,000.00");
  await expect(app.pivot).not.toContainText("3,400.25");
});

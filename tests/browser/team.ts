/** The shop with roles and people, for the tests of what each of them sees. */
import type { Page } from "@playwright/test";
import { addPerson, PASSWORD } from "../support/accounts.js";
import type { Project, Server } from "../support/index.js";
import { expect } from "../support/index.js";
import { shopFiles } from "./shop.js";

export async function loadShopWithRoles(project: Project): Promise<void> {
  const roles = "roles:\n  regional: {stock: {where: {region: {user: region}}}}\n";
  project.write({ ...shopFiles, "daybook.yaml": shopFiles["daybook.yaml"] + roles });
  await project.succeed(["refresh"]);
}

/** ann is an administrator, and sue sees the South. */
export async function serveTeam(project: Project): Promise<Server> {
  await loadShopWithRoles(project);
  await addPerson(project, "ann", "--role admin");
  await addPerson(project, "sue", "--role regional --set region=South");
  return project.serve();
}

export async function signInAt(page: Page, url: string, name: string, password = PASSWORD): Promise<void> {
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(url);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("button", { name, exact: true })).toBeVisible();
}

export async function pick(page: Page, menu: string | RegExp, item: string): Promise<void> {
  await page.getByRole("button", { name: menu }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

export const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();

export async function submit(page: Page, name: string): Promise<void> {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

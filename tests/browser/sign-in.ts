/** The sign-in page. */
import type { Page } from "@playwright/test";
import { PASSWORD } from "../support/accounts.js";
import { expect } from "../support/index.js";
import { button } from "./controls.js";

/** Fills in the form on screen, and sends it. */
export async function signIn(page: Page, name: string, password = PASSWORD): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/** Opens the address in a fresh page as that user, whoever was signed in. */
export async function signInAt(page: Page, url: string, name: string, password = PASSWORD): Promise<void> {
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(url);
  await signIn(page, name, password);
  await expect(button(page, name)).toBeVisible();
}

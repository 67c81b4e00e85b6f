/** The shelves, menus and buttons, found by their words. */
import type { Keyboard, Locator, Page } from "@playwright/test";
import { expect } from "../support/index.js";

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });

export const radio = (page: Page, name: string) => page.getByRole("radio", { name, exact: true });

export const shelf = (page: Page, name: "Rows" | "Columns" | "Values" | "Filters") =>
  page.getByRole("group", { name, exact: true });

export const chips = (page: Page, name: Parameters<typeof shelf>[1]) =>
  shelf(page, name).getByRole("listitem");

export const chip = (page: Page, name: string) =>
  page.locator(".shelves").getByRole("button", { name, exact: true });

/** Opens a menu, and clicks through its submenus. */
export async function choose(opener: Locator, ...items: string[]): Promise<void> {
  await opener.click();
  for (const item of items)
    await opener.page().getByRole("menu").last().getByText(item, { exact: true }).click();
}

/** As `choose`, by a part of the button's name and of the item's. */
export async function pick(page: Page, menu: string | RegExp, item: string): Promise<void> {
  await page.getByRole("button", { name: menu }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

export const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();

/** Presses a dialog's button, and waits for the dialog to close. */
export async function submit(page: Page, name: string): Promise<void> {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

export async function pressKeys(target: Locator | Keyboard, ...keys: string[]): Promise<void> {
  for (const key of keys) await target.press(key);
}

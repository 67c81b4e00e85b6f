/** The shelves, menus and buttons, found by their words. */
import type { Locator, Page } from "@playwright/test";

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });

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

/** The export menu: that of the open list, if there is one. */
import type { Download, Page } from "@playwright/test";
import { button } from "./controls.js";

type Format = "Excel workbook" | "CSV";

export async function startExport(page: Page, format: Format): Promise<void> {
  await button(page, "Export").last().click();
  await page.getByRole("menuitem", { name: format }).click();
}

export async function download(page: Page, format: Format): Promise<Download> {
  return (await Promise.all([page.waitForEvent("download"), startExport(page, format)]))[0];
}

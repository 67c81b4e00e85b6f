/** axe-core on what the page shows now. */
import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect } from "../support/index.js";
import { settle } from "./app.js";

/** Only the colours differ between the themes. While a dialog or a menu is open, the rest is out of reach. */
export async function checkAccess(page: Page, what: string): Promise<void> {
  await settle(page);
  const overlay = "[role=dialog], [role=menu]";
  const hasOverlay = (await page.locator(overlay).count()) > 0;
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => document.getAnimations().forEach((animation) => animation.cancel()));
    // Sending axe to the page again would take longer than most checks.
    const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
    const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ["violations"] });
    if (hasOverlay) axe.include(overlay);
    if (colorScheme === "dark") axe.withRules("color-contrast");
    const grave = (await axe.analyze()).violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    const found = grave.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
    expect.soft(found, `${what}, ${colorScheme}`).toEqual([]);
  }
}

import type { App } from "./app.js";

/** Follows a link in a fresh page, so that nothing of the view before it is on screen. */
export async function visit(app: App, view: Record<string, unknown>): Promise<void> {
  await app.follow(view);
  await app.page.reload();
  await app.page.getByRole("main", { includeHidden: true }).locator("table, figure").first().waitFor();
  await app.settle();
}

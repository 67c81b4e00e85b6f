import type { App } from "./app.js";

/** Opens a view as a pasted link would. A list repeats its key, and what is not text goes as JSON. */
export async function visit(app: App, view: Record<string, unknown>): Promise<void> {
  const params = new URLSearchParams();
  for (const [key, values] of Object.entries(view))
    for (const value of [values].flat())
      params.append(key, typeof value === "string" ? value : JSON.stringify(value));
  await app.page.goto(`${app.page.url().split("#")[0]}#${params.toString()}`);
  await app.page.reload();
  await app.page.getByRole("main", { includeHidden: true }).locator("table, figure").first().waitFor();
  await app.settle();
}

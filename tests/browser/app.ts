/** The app as a user sees it: by roles, words and links, never by its code. */
import type { Locator, Page } from "@playwright/test";
import { expect, Project, test as base } from "../support/index.js";
import type { Server } from "../support/index.js";
import { shopFiles } from "./shop.js";

/** The cells in sight below a grid's header, the footer's last. */
export function linesOf(grid: Locator): Promise<string[][]> {
  return grid
    .locator("tbody tr, tfoot tr")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent ?? "")));
}

export const expectLines = (grid: Locator, lines: string[][]) =>
  expect.poll(() => linesOf(grid)).toEqual(lines);

/** The first cell of each line. */
export const labelsOf = async (grid: Locator) => (await linesOf(grid)).map(([label]) => label);

/** Counts from 0, and the footer is line -1. */
export const cellOf = (grid: Locator, line: number, column: number) =>
  grid.locator("tbody tr, tfoot tr").nth(line).getByRole("gridcell").nth(column);

/** Waits until nothing on the page says that it is loading. */
export const settle = (page: Page) => expect(page.locator("[aria-busy=true], .loading")).toHaveCount(0);

export class App {
  readonly pivot: Locator;
  readonly dialog: Locator;
  readonly list: Locator;
  /** The page's uncaught errors, and whatever its content security policy refused. */
  readonly faults: string[] = [];

  constructor(readonly page: Page) {
    this.pivot = page.getByRole("grid", { name: "Pivot" });
    this.dialog = page.getByRole("dialog");
    this.list = this.dialog.getByRole("grid");
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) this.faults.push(message.text());
    });
  }

  async open(server: Server): Promise<void> {
    await this.page.goto(`${server.link}#explore`);
    await expect(this.pivot).toBeVisible();
  }

  /** Follows a link to a view. A list repeats its parameter, and what is not text is written as JSON. */
  async follow(parameters: Record<string, unknown>): Promise<void> {
    const pairs = Object.entries(parameters).flatMap(([key, values]) =>
      [values].flat().map((value) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
    );
    await this.page.goto(`${this.page.url().split("#")[0] ?? ""}#${new URLSearchParams(pairs).toString()}`);
    await this.settle();
  }

  /** Follows a link in a fresh page, so that nothing of the view before it is on screen. */
  async visit(view: Record<string, unknown>): Promise<void> {
    await this.follow(view);
    await this.page.reload();
    await this.page.getByRole("main", { includeHidden: true }).locator("table, figure").first().waitFor();
    await this.settle();
  }

  settle(): Promise<void> {
    return settle(this.page);
  }

  async use(field: string, action: "Add to rows" | "Add to columns" | "Filter…"): Promise<void> {
    await this.page.getByRole("complementary").getByRole("button", { name: field, exact: true }).click();
    await this.page.getByRole("menuitem", { name: action }).click();
  }

  /** Replaces what the shelves hold. */
  async arrange(layout: { rows?: string[]; columns?: string[]; measures: string[] }): Promise<void> {
    const removers = this.page.getByRole("main").getByRole("button", { name: /^Remove / });
    while (await removers.count()) await removers.last().dispatchEvent("click");
    for (const field of layout.rows ?? []) await this.use(field, "Add to rows");
    for (const field of layout.columns ?? []) await this.use(field, "Add to columns");
    for (const name of layout.measures) await this.page.getByRole("checkbox", { name, exact: true }).check();
    await this.settle();
  }

  /** The app holds a click back for its answer, and the old lines may stay a moment before it looks busy. */
  async toggle(member: string, nth = 0): Promise<void> {
    const heading = this.pivot.getByRole("rowheader", { name: member, exact: true }).nth(nth);
    await expect(heading).toBeVisible();
    const lines = (await this.pivot.getAttribute("aria-rowcount")) ?? "";
    await heading.click();
    await expect(this.pivot).not.toHaveAttribute("aria-rowcount", lines);
    await this.settle();
  }

  async chooseByRightClick(target: Locator, action: string): Promise<void> {
    await target.click({ button: "right" });
    await this.page.getByRole("menuitem", { name: action, exact: true }).click();
    await this.settle();
  }

  figure(line: number, column: number): Locator {
    return cellOf(this.pivot, line, column);
  }

  async expectPivot(lines: string[][]): Promise<void> {
    await expectLines(this.pivot, lines);
  }

  /** The table that stands for one value's chart. */
  async figuresOf(value: string): Promise<string[][]> {
    const table = this.page.getByRole("table", { name: value, exact: true });
    let lines: string[][] = [];
    // A chart that is drawn anew puts its table away.
    await expect(async () => {
      if (!(await table.count())) await this.page.getByText("Figures as a table").click();
      await expect(table).toBeVisible({ timeout: 2000 });
      lines = await linesOf(table);
      expect(lines).not.toEqual([]);
    }).toPass({ timeout: 15_000 });
    return lines;
  }

  /** One column of the open list's rows in sight. */
  async listed(label: string): Promise<string[]> {
    await expect(this.list).toBeVisible();
    await this.settle();
    await expect(this.list.locator(".pending")).toHaveCount(0);
    const column = (await this.list.getByRole("columnheader").allTextContents()).indexOf(label);
    return this.list.locator(`tbody tr > :nth-child(${column + 1})`).allTextContents();
  }
}

/**
 * `app` has not opened anything yet; `shop` has opened the data of shop.ts. A test that asks for either
 * fails if its page has a fault.
 */
export const test = base.extend<{ app: App; shop: App }, { shopServer: Server }>({
  viewport: { width: 1366, height: 768 },
  locale: "en-US",
  shopServer: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const project = new Project(shopFiles);
      await project.succeed(["refresh"]);
      await use(await project.serve());
      await project.dispose();
    },
    { scope: "worker" },
  ],
  app: async ({ page }, use) => {
    const app = new App(page);
    await use(app);
    expect(app.faults).toEqual([]);
  },
  shop: async ({ app, shopServer }, use) => {
    await app.open(shopServer);
    await use(app);
  },
});

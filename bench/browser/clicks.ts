/** What a user does to the portfolio's pivot. Each click starts from a link of its own. */
import type { Page } from "@playwright/test";

interface BrowserClick {
  name: string;
  /** The link's parameters, after the cube. */
  from: string;
  /** Its last click or key, or a move of the scroll bar, is the one that is timed. */
  act: (page: Page) => Promise<unknown>;
}

const MEASURES = "measures=contracts&measures=balance&measures=par30";
const OFFICES = `rows=region&rows=branch&rows=manager&${MEASURES}`;
const CONTRACTS = "rows=contract_no&measures=balance&measures=overdue";
export const SORTED_CONTRACTS = `${CONTRACTS}&rows.sort={"by":{"measure":"balance"},"descending":true}`;

export const gridOf = (page: Page) => page.getByRole("grid", { name: "Pivot" });
const press = (name: string) => (page: Page) => page.getByRole("button", { name, exact: true }).click();
const sortBy = (name: string) => (page: Page) => gridOf(page).getByRole("button", { name }).first().click();
const toggleFirst = (page: Page) => gridOf(page).getByRole("rowheader").first().click();

const addToColumns = (name: string) => async (page: Page) => {
  await page.getByRole("complementary").getByRole("button", { name, exact: true }).click();
  await page.getByRole("menuitem", { name: "Add to columns" }).click();
};

async function keepOnlyFirst(page: Page): Promise<void> {
  await gridOf(page).getByRole("rowheader").first().click({ button: "right" });
  await page.getByRole("menuitem", { name: "Keep only" }).click();
}

/** `share` is from 0 at the top to 1 at the end. */
export function dragScrollBar(page: Page, share: number): Promise<void> {
  return page.locator(".pivot .grid").evaluate((grid, to) => {
    grid.dispatchEvent(new Event("drag-start", { bubbles: true }));
    grid.scrollTop = to * (grid.scrollHeight - grid.clientHeight);
  }, share);
}

export const browserClicks: BrowserClick[] = [
  { name: "expand a region", from: OFFICES, act: toggleFirst },
  { name: "expand a level", from: OFFICES, act: press("Expand the next level") },
  { name: "collapse a region", from: `${OFFICES}&rows.depth=3`, act: toggleFirst },
  { name: "sort branches by PAR 30", from: `${OFFICES}&rows.depth=2`, act: sortBy("PAR 30") },
  {
    name: "add a measure",
    from: OFFICES,
    act: (page) => page.getByRole("checkbox", { name: "Overdue", exact: true }).click(),
  },
  { name: "put buckets across", from: OFFICES, act: addToColumns("Bucket") },
  { name: "put months across", from: OFFICES, act: addToColumns("As of (month)") },
  { name: "swap the axes", from: `${OFFICES}&columns=product`, act: press("Swap rows and columns") },
  { name: "keep only a region", from: `${OFFICES}&rows.depth=2`, act: keepOnlyFirst },
  { name: "expand, compared with last month", from: `${OFFICES}&compare=-1m`, act: toggleFirst },
  { name: "sort all contracts by balance", from: CONTRACTS, act: sortBy("Balance") },
  { name: "jump to their middle", from: SORTED_CONTRACTS, act: (page) => dragScrollBar(page, 0.5) },
  { name: "go to their end", from: SORTED_CONTRACTS, act: (page) => gridOf(page).press("Control+End") },
];

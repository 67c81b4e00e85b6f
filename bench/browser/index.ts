/** The web app in Chromium: the time from a click to the painted grid, and the page's memory as it scrolls. */
import { chromium, type Page } from "@playwright/test";
import { chromiumOptions } from "../../tests/support/chromium.js";
import { addUser, removeUser } from "../crowd/browser.js";
import { serve } from "../engines/daybook.js";
import { inbox } from "../engines/inbox.js";
import { say, showProgress } from "../progress.js";
import type { Dataset } from "../workloads/dataset.js";
import { browserClicks, dragScrollBar, gridOf, SORTED_CONTRACTS } from "./clicks.js";
import { timeClick, type Timing } from "./stopwatch.js";

export const ROUNDS = 5;
export const SCROLL_STOPS = 200;
/** The first stops compile code and fill caches, which is growth that ends. */
const WARM_UP_STOPS = 50;
/** A user's next click does not come in the very frame of the last answer. */
const PAUSE_MS = 200;
const USER = { name: "browser", region: undefined };

interface PageMemory {
  heapBytes: number;
  nodes: number;
}

export interface Browsing {
  version: string;
  /** One timing for each round. */
  clicks: { name: string; timings: Timing[] }[];
  scroll: { lines: number; before: PageMemory; after: PageMemory };
}

async function settle(page: Page): Promise<void> {
  await page.evaluate(
    () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
  );
  await page.waitForFunction(
    () =>
      document.querySelector(".pivot[aria-busy=false] table") && !document.querySelector(".pivot .pending"),
  );
}

async function open(page: Page, parameters: string): Promise<void> {
  // By way of another pivot, so that this one starts at its top.
  for (const each of ["measures=contracts", parameters]) {
    await page.evaluate((fragment) => (window.location.hash = fragment), `cube=portfolio&${each}`);
    await settle(page);
  }
  await page.waitForTimeout(PAUSE_MS);
}

async function timeClicks(page: Page): Promise<Browsing["clicks"]> {
  const clicks = browserClicks.map((click) => ({ ...click, timings: [] as Timing[] }));
  for (let round = 1; round <= ROUNDS; round++) {
    for (const { from, act, timings } of clicks) {
      await open(page, from);
      timings.push(await timeClick(page, act));
    }
    showProgress("Rounds of clicks", round, ROUNDS);
  }
  return clicks.map(({ name, timings }) => ({ name, timings }));
}

async function memoryOf(page: Page): Promise<PageMemory> {
  const session = await page.context().newCDPSession(page);
  await page.waitForTimeout(PAUSE_MS);
  await session.send("HeapProfiler.collectGarbage");
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  const { nodes } = await session.send("Memory.getDOMCounters");
  await session.detach();
  return { heapBytes: usedSize, nodes };
}

/** Waits at each stop until its lines are drawn, and ends at the top. */
async function scrollThrough(page: Page, stops: number): Promise<void> {
  for (let stop = 1; stop <= stops + 1; stop++) {
    await dragScrollBar(page, (stop % (stops + 1)) / stops);
    await settle(page);
  }
}

async function measureScroll(page: Page): Promise<Browsing["scroll"]> {
  await open(page, SORTED_CONTRACTS);
  await scrollThrough(page, WARM_UP_STOPS);
  const before = await memoryOf(page);
  await scrollThrough(page, SCROLL_STOPS);
  const after = await memoryOf(page);
  const frozen = await gridOf(page).locator("thead tr, tfoot tr").count();
  return { lines: Number(await gridOf(page).getAttribute("aria-rowcount")) - frozen, before, after };
}

async function signIn(page: Page, origin: string, password: string): Promise<void> {
  await page.goto(`${origin}/signin`);
  await page.getByLabel("Name").fill(USER.name);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await page.waitForURL(`${origin}/`);
}

export async function browse(dataset: Dataset): Promise<Browsing> {
  const password = await addUser(inbox(dataset), USER);
  const server = await serve(dataset);
  const browser = await chromium.launch(chromiumOptions());
  try {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, locale: "en-US" });
    // tsx wraps named functions in a helper of this name, which those that run in the page need too.
    await page.addInitScript("window.__name = (named) => named");
    await signIn(page, server.origin, password);
    const clicks = await timeClicks(page);
    say("Scrolling through all contracts");
    return { version: `Chromium ${browser.version()}`, clicks, scroll: await measureScroll(page) };
  } finally {
    await browser.close();
    await server.stop();
    await removeUser(inbox(dataset), USER);
  }
}

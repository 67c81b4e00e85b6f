/** Times a click inside the page, so that the time of driving the browser does not count. */
import type { Page } from "@playwright/test";

export interface Timing {
  /** From the input to the end of the first frame that shows the whole answer. */
  paintedMs: number;
  /** What the server's replies say that they took. */
  serverMs: number;
}

/** Runs in the page. The promise is wrapped so that the call returns once the watch is set. */
function watchForPaint(): { painted: Promise<number> } {
  const watching = new AbortController();
  let began = NaN;
  for (const type of ["pointerup", "keydown", "drag-start"])
    window.addEventListener(type, (event) => (began = event.timeStamp), {
      capture: true,
      signal: watching.signal,
    });

  performance.clearResourceTimings();
  const isAnswered = () =>
    performance.getEntriesByType("resource").some(({ name }) => name.endsWith("/pivot"));
  const isDrawn = () => !document.querySelector(".pivot[aria-busy=true], .pivot .pending");
  const painted = new Promise<number>((resolve) => {
    const onFrame = () => {
      if (!isAnswered() || !isDrawn()) return void requestAnimationFrame(onFrame);
      watching.abort();
      // A message that is posted from a frame's callback arrives after the frame's layout and paint.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now() - began);
      port2.postMessage(null);
    };
    requestAnimationFrame(onFrame);
  });
  return { painted };
}

const GIVE_UP_MS = 60_000;

export async function timeClick(page: Page, act: (page: Page) => Promise<unknown>): Promise<Timing> {
  const watch = await page.evaluateHandle(watchForPaint);
  const answered = page.waitForResponse("**/api/v1/pivot", { timeout: GIVE_UP_MS });
  const [response] = await Promise.all([answered, act(page)]);
  if (!response.ok()) throw new Error(`daybook refused a pivot: ${await response.text()}`);
  const paintedMs = await watch.evaluate(({ painted }) => painted);
  await watch.dispose();
  return { paintedMs, serverMs: ((await response.json()) as { ms: number }).ms };
}

/** The time that one piece of work takes. */
import { launch, type Outcome } from "../tests/support/daybook.js";
import { peakMemoryDuring } from "./machine.js";

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Runs daybook, whatever its exit code. The peak of its memory is in bytes. */
export async function timeCommand(
  folder: string,
  args: string[],
): Promise<{ outcome: Outcome; seconds: number; peakMemory: number }> {
  const started = performance.now();
  const { child, ended } = launch(folder, args);
  const peakMemory = await peakMemoryDuring(child.pid ?? 0, ended);
  const outcome = await ended;
  return { outcome, seconds: (performance.now() - started) / 1000, peakMemory };
}

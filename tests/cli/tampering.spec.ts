/** Another program writes to a cube's file while the server reads it. */
import { truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "../support/index.js";
import { findFile } from "./archive/damage.js";
import { Desk } from "./desk.js";
import { ADMIN, loadNoise, SCAN, sumsIn } from "./noise-book.js";

const GARBAGE = Buffer.alloc(1_000_000, 0xa5);
const HARMS = {
  overwritten: (path: string) => writeFileSync(path, GARBAGE, { flag: "r+" }),
  "cut short": truncateSync,
};
for (const [what, harm] of Object.entries(HARMS))
  test(`a file that is ${what} amid queries gives no wrong answer, and is rebuilt`, async ({ project }) => {
    await loadNoise(project);
    const desk = await Desk.open(project, ADMIN);
    const path = findFile(project, ".daybook/cube", ".segment");
    const ask = async () => {
      const { status, rows } = await desk.ask(SCAN);
      return status === 200 ? rows.join() : String(status);
    };
    const seen: string[] = [];
    async function askUntilRefused(): Promise<void> {
      while (!seen.includes("503")) if (seen.push(await ask()) === 40) harm(path);
    }
    await Promise.all(Array.from({ length: 12 }, askUntilRefused));
    expect(new Set(seen)).toEqual(new Set([sumsIn(project), "503"]));
    await expect.poll(ask, { timeout: 90_000 }).toBe(sumsIn(project));
    await desk.close();
  });

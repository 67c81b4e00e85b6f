/** What the end-to-end tests import. */
import { test as base } from "@playwright/test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./daybook.js";
import { Project } from "./project.js";

export { expect } from "@playwright/test";
export type { Cell, Reply, RunOptions, Server } from "./daybook.js";
export type { Files, QueryOptions } from "./project.js";
export { Project };

/** Each test may ask for `project`: an empty one of its own, which is disposed of afterwards. */
export const test = base.extend<{ project: Project }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  project: async ({}, use) => {
    const project = new Project();
    await use(project);
    await project.dispose();
  },
});

/** For a test or a hook. If the path is absent the test skips, or fails when CI=true. */
export function requirePath(path: string, advice = ""): string {
  const absent = !existsSync(path);
  if (absent && process.env.CI === "true") throw new Error(`${path} is absent, and CI needs it`);
  test.skip(absent, `${path} is absent${advice && `; ${advice}`}`);
  return path;
}

/** A path under ../shared, which the test requires. */
export function shared(name: string): string {
  return requirePath(join(repository, "../shared", name));
}

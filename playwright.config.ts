import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./tests/support/chromium.js";

export default defineConfig({
  outputDir: "test-results",
  reporter: "list",
  forbidOnly: process.env.CI === "true",
  // The tests of the command line spend much of their time waiting for databases.
  workers: 3,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  projects: [
    { name: "cli", testDir: "tests/cli" },
    {
      name: "browser",
      testDir: "tests/browser",
      workers: 2,
      use: {
        browserName: "chromium",
        viewport: { width: 1400, height: 900 },
        screenshot: "only-on-failure",
        launchOptions: chromiumOptions(),
      },
    },
  ],
});

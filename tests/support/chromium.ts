import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** $CHROMIUM, or the first on PATH. With neither, Playwright looks for a browser of its own. */
function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
}

/** The tests and the benchmark talk to loopback alone, so Chromium's own traffic is turned off. */
export function chromiumOptions(): { executablePath?: string; args: string[]; env: NodeJS.ProcessEnv } {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  // In the plain C locale it cannot give a download a name beyond ASCII.
  return { executablePath: findChromium(), args, env: { ...process.env, LC_CTYPE: "C.UTF-8" } };
}

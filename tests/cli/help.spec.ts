import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { binary } from "../support/daybook.js";
import { expect, test } from "../support/index.js";
import { book } from "./loading.js";

test("each command's help has examples, and their options exist", async ({ project }) => {
  const listing = (await project.succeed(["help"])).stdout;
  const commands = listing.match(/(?<=^ {2})[a-z]+/gm)?.filter((name) => name !== "help") ?? [];
  expect(commands).toEqual(expect.arrayContaining(["refresh", "schema", "completion"]));
  for (const command of commands) {
    const [options = "", examples = ""] = (await project.succeed(["help", command])).stdout.split(
      "Examples:",
    );
    expect(examples).toContain(`\n  daybook ${command}`);
    for (const option of examples.match(/--[a-z-]+/g) ?? [])
      expect(options.match(/--[a-z-]+/g), command).toContain(option);
  }
});

/** Types each line into an interactive bash, presses Tab, and gives the words that the line then has. */
function pressTab(folder: string, lines: string[]): string[] {
  const setup = 'eval "$(daybook completion bash)"\nshow() { (IFS="|"; echo "$*"); }\n';
  // Ctrl-A goes to the start of the line.
  const input = setup + lines.map((line) => `${line}\t\x01show \n`).join("");
  const env = { PATH: `${dirname(binary)}:/usr/bin:/bin`, HOME: folder, INPUTRC: "/dev/null", TERM: "xterm" };
  // In a session of its own, bash leaves the terminal of the tests alone.
  return execFileSync("setsid", ["--wait", "bash", "--norc", "-i"], {
    cwd: folder,
    env,
    input,
    encoding: "utf8",
    stdio: "pipe",
  })
    .trimEnd()
    .split("\n");
}

test("bash completes commands, options, and the names in the model", ({ project }) => {
  project.write({
    ...book({ columns: "home town: text" }),
    "other/daybook.yaml": "sources: {core: 'sqlite:core.db'}",
    "pivot.json": "",
  });
  const completed = {
    "daybook refr": "refresh",
    "daybook help recon": "help|reconcile",
    "daybook refresh ": "refresh|book",
    "daybook refresh --rest": "refresh|--restate",
    "daybook report ro": "report|roll",
    "daybook report --format csv roll b": "report|--format|csv|roll|book",
    "daybook query --cube book --measure a": "query|--cube|book|--measure|amount",
    "daybook query --by=id,as_of.q": "query|--by=id,as_of.quarter",
    "daybook query --list ho": "query|--list|home town",
    "daybook query --format x": "query|--format|xlsx",
    "daybook query -o piv": "query|-o|pivot.json",
    "daybook -C other extract c": "-C|other|extract|core",
    "daybook -C nowhere status bo": "-C|nowhere|status|bo",
  };
  expect(pressTab(project.folder, Object.keys(completed))).toEqual(
    Object.values(completed).map((words) => `daybook|${words}`),
  );
});

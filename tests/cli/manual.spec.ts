/** The manual: its commands run as they are written, and its links lead somewhere. */
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { binary, launch, repository } from "../support/daybook.js";
import { send } from "../support/http.js";
import { Project, expect, test } from "../support/index.js";

const TUTORIAL = "docs/tutorial.md";
const pages = ["README.md", ...readdirSync(join(repository, "docs")).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith(".md"),
);

const FENCED = /^ *```(\w*)\n([^]*?)^ *```/gm;
const textOf = (page: string) => readFileSync(join(repository, page), "utf8");
const proseOf = (page: string) => textOf(page).replace(FENCED, "");
const blocksOf = (page: string, language: string) =>
  [...textOf(page).matchAll(FENCED)].filter((block) => block[1] === language).map((block) => block[2] ?? "");

/** The program as a shell's command, and then its arguments. */
const CALL = /(?:^|\$\(|[|&] |bin\/|^sudo -u \w+ )daybook (.*)/;

const commandsOf = (page: string) =>
  blocksOf(page, "sh")
    .flatMap((block) => block.replaceAll("\\\n", " ").split("\n"))
    .map((line) => line.replace(/ +# .*/, "").trim())
    .filter((line) => CALL.test(line));

/** Of these lines, only the command and the options are checked. */
const CANNOT_RUN = [
  /^sudo /,
  /(postgresql|mysql):\/\//,
  /--engine trino/,
  /daybook demo$/, // It takes a fixed port. The demo below is made by the same command.
  /daybook replicate \w+$/, // It never ends.
];

/** The manual's today. The demo's dates and rows follow from it. */
const TODAY = "2026-12-31T12:00Z";
const NAMED_DATES = /2026-(10-01|10-12|10-31|11-30|12-29|12-30)/;
const LAST_LOANS = "in/loans-2026-12-30.parquet";

let demo: Project;
let env: Record<string, string>;

test.beforeAll(async () => {
  const offset = Math.round((Date.parse(TODAY) - Date.now()) / 1000);
  env = {
    LD_PRELOAD: execFileSync("faketime", ["now", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).trim(),
    FAKETIME: offset < 0 ? String(offset) : `+${String(offset)}`,
    TZ: "UTC",
  };
  demo = new Project();
  // Loading all its dates is slow, so the demo is stopped once it has its files, and a few are kept.
  const { child, output, ended } = launch(demo.folder, ["demo", ".", "--contracts", "100", "--no-serve"], {
    env,
  });
  child.stderr.on("data", () => {
    if (output.stderr.includes("portfolio:")) child.kill();
  });
  await ended;
  for (const name of readdirSync(demo.path("in")))
    if (!NAMED_DATES.test(name)) rmSync(demo.path(`in/${name}`));
  rmSync(demo.path(".daybook"), { recursive: true, force: true });
  const keep = "$&\n    keep: {daily: 1 month, history: archive/}";
  demo.editModel((model) => model.replace(/^ {4}date: as_of$/m, keep));
  await demo.succeed(["refresh"], { env });
});

test.afterAll(() => demo.dispose());

function shell(project: Project, script: string): string {
  const { status, stdout, stderr } = spawnSync(
    "bash",
    ["-euo", "pipefail", "-c", `daybook() { "$DAYBOOK" "$@"; }\n${script}`],
    {
      cwd: project.folder,
      env: { ...process.env, ...env, DAYBOOK: binary },
      input: "a password for whoever asks\n",
      encoding: "utf8",
    },
  );
  expect(status, `${script}\n${stderr}`).toBe(0);
  return stdout;
}

/** What a page takes for granted. */
type Scene = (project: Project) => void;

const withExports: Scene = (project) => {
  shell(project, `rm -r daybook.yaml .daybook\n${blocksOf(TUTORIAL, "sh")[0] ?? ""}`);
};

const withDatabase: Scene = (project) => {
  const tables = `CREATE TABLE loans (id INTEGER PRIMARY KEY, as_of DATE);
    CREATE TABLE cards (id INTEGER PRIMARY KEY);
    CREATE TABLE payments (id INTEGER PRIMARY KEY, day DATE);
    INSERT INTO loans VALUES (1, '2026-12-30');
    INSERT INTO payments VALUES (1, '2026-12-30');`;
  project.sqlite("bank.db", tables);
  project.write({
    "daybook.yaml": `sources: {warehouse: "sqlite:bank.db", copy: "sqlite:copy.db"}
replicas: {core: {from: warehouse, to: copy, tables: [loans, cards]}}`,
  });
  shell(project, "rm -r .daybook; daybook replicate --until-caught-up");
};

const SCENES: Record<string, Scene> = {
  "README.md": withExports,
  "docs/init.md": withExports,
  "docs/extract.md": withDatabase,
  "docs/reconcile.md": withDatabase,
  "docs/replication.md": withDatabase,
  "docs/commands.md": (project) => {
    project.write({
      "arrears.json": '{"by": ["bucket"], "measures": ["balance"]}',
      "pivot.json": blocksOf("docs/pivot.md", "json")[0] ?? "",
    });
  },
  "docs/backup.md": (project) => {
    shell(project, "mkdir -p mnt/backup");
  },
  "docs/log.md": (project) => {
    shell(project, `mv ${LAST_LOANS} sound; echo > ${LAST_LOANS}; ! daybook refresh; mv sound ${LAST_LOANS}`);
  },
};

/** An example's batch is the project's last, and its backup disk a folder. */
function localise(project: Project, line: string): string {
  const lastBatch = () => /^\d+/m.exec(shell(project, "daybook log -n 1 --format csv"))?.[0] ?? "";
  const local = line.replace(/(?<=(undo|retry) )\d+/, lastBatch).replace(" /mnt/", " mnt/");
  expect(local, "a path outside the test's folder").not.toMatch(/ ['"]?[/~]/);
  return local;
}

async function runLine(project: Project, line: string): Promise<void> {
  if (line.endsWith(" serve")) {
    const server = await project.serve(line.split(" ").slice(1), { env });
    expect((await send(`${server.origin}/healthz`)).status).toBe(200);
  } else {
    expect(shell(project, line), line).not.toMatch(/^0 rows|^(matrix|contracts): none/m);
  }
}

// tests/browser/tutorial.spec.ts runs the tutorial, which makes data of its own.
for (const page of pages.filter((name) => name !== TUTORIAL)) {
  const lines = commandsOf(page).filter((line) => !CANNOT_RUN.some((pattern) => pattern.test(line)));
  if (lines.length === 0) continue;
  test(`the commands of ${page} run`, async ({ project }) => {
    cpSync(demo.folder, project.folder, { recursive: true, preserveTimestamps: true });
    SCENES[page]?.(project);
    for (const line of lines) await runLine(project, localise(project, line));
  });
}

test("every command and option that the manual names exists", async ({ project }) => {
  const helps = new Map<string, string>();
  for (const page of pages) {
    const inProse = proseOf(page).match(/(?<=`)daybook [^`]+/g) ?? [];
    for (const line of [...commandsOf(page), ...inProse]) {
      const words = CALL.exec(line.replace(/-C \S+ /, ""))?.[1] ?? "";
      const command = /^[a-z]+/.exec(words)?.[0];
      if (!command || command === "help") continue;
      const help = helps.get(command) ?? (await project.succeed(["help", command])).stdout;
      helps.set(command, help);
      const [own = ""] = words.split(" && ");
      for (const option of own.match(/--[a-z-]+/g) ?? [])
        expect.soft(help.match(/--[a-z-]+/g), `${page}: ${line}`).toContain(option);
    }
  }
  expect([...helps.keys()]).toEqual(expect.arrayContaining(["demo", "replicate", "schema"]));
});

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  (proseOf(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link leads to a file and a heading, and the README to every page", () => {
  const links = [...pages, "CHANGELOG.md"].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  const broken = links.filter(
    ({ target, anchor }) =>
      !existsSync(join(repository, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
  const listed = links.filter(({ page }) => page === "README.md").map(({ target }) => target);
  expect(pages.filter((page) => !listed.includes(page))).toEqual(["README.md"]);
});

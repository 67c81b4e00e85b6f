import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "../support/index.js";
import { loadSmallBook } from "./small-book.js";

test.beforeEach(async ({ project }) => {
  await loadSmallBook(project);
  await project.succeed(["user", "add", "ann", "--role", "admin"]);
});

test("each token is new, printed alone, and stored nowhere", async ({ project }) => {
  const first = (await project.succeed(["user", "token", "ann"])).stdout;
  const second = (await project.succeed(["user", "token", "ann"])).stdout;
  expect(first).toMatch(/^[0-9a-f]{64}\n$/);
  expect(second).not.toBe(first);

  const files = readdirSync(project.path(".daybook")).filter((name) => name.startsWith("catalog"));
  const stored = files.map((name) => readFileSync(project.path(`.daybook/${name}`), "latin1")).join("");
  expect(stored).toContain("ann");
  expect(stored).not.toContain(first.trim());
  expect((await project.succeed(["user", "list", "--format", "csv"])).stdout).toMatch(
    /^name,roles,tokens,created\nann,admin,2,\d{4}-.*\n$/,
  );
});

test("a removed user's token fails on the next request, also if the name returns", async ({ project }) => {
  const token = (await project.succeed(["user", "token", "ann"])).stdout.trim();
  const { origin } = await project.serve();
  const status = async () =>
    (await fetch(`${origin}/api/v1/model`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect(await status()).toBe(200);
  await project.succeed(["user", "remove", "ann"]);
  expect(await status()).toBe(401);
  await project.succeed(["user", "add", "ann", "--role", "admin"]);
  expect(await status()).toBe(401);
});

test("a wrong call adds nobody", async ({ project }) => {
  const cases: [string[], string][] = [
    [["add", "ann", "--role", "admin"], "already a user"],
    [["add", "bo"], "--role admin"],
    [["add", "bo", "--role", "admin", "--role", "regional"], 'no role "regional"'],
    [["add", "bo", "--role", "admin", "--password-stdin"], "no passwords"],
    [["add", "bo", "--role", "admin", "--set", "region=North"], "no user attributes"],
    [["add", "b o", "--role", "admin"], "cannot be a user's name"],
    [["token", "anne"], 'did you mean "ann"'],
    [["remove", "bo"], 'no user "bo"'],
    [["rename", "ann"], "add, list, remove or token"],
  ];
  for (const [args, message] of cases) {
    const outcome = await project.run(["user", ...args]);
    expect(outcome, args.join(" ")).toMatchObject({ code: 2, stdout: "" });
    expect(outcome.stderr).toContain(message);
  }
  expect((await project.succeed(["user", "list", "--format", "csv"])).stdout).toMatch(/^name.*\nann,.*\n$/);
});

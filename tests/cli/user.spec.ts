import { auditOf, catalogText, loadTeamBook, seenBy, tokenOf } from "../support/accounts.js";
import { expect, test } from "../support/index.js";

test.beforeEach(async ({ project }) => {
  await loadTeamBook(project);
  await project.succeed(["user", "add", "ann", "--role", "admin"]);
});

test("each token is new, printed alone, and stored nowhere", async ({ project }) => {
  const first = (await project.succeed(["user", "token", "ann"])).stdout;
  const second = (await project.succeed(["user", "token", "ann"])).stdout;
  expect(first).toMatch(/^[0-9a-f]{64}\n$/);
  expect(second).not.toBe(first);

  const stored = catalogText(project);
  expect(stored).toContain("ann");
  expect(stored).not.toContain(first.trim());
  expect((await project.succeed(["user", "list", "--format", "csv"])).stdout).toMatch(
    /^name,roles,tokens,created,sign_in,attributes\nann,admin,2,\d{4}-.*\n$/,
  );
});

test("a token fails on the request after it is revoked or its user removed", async ({ project }) => {
  const [first, second] = [await tokenOf(project, "ann"), await tokenOf(project, "ann")];
  await project.succeed(["user", "token", "ann", "--label", "Reports"]);
  const server = await project.serve();
  expect(await seenBy(server, first)).toBe(321);
  await project.succeed(["user", "revoke", "1"]);
  expect([await seenBy(server, first), await seenBy(server, second)]).toEqual(["401", 321]);
  expect((await project.succeed(["user", "tokens", "ann", "--format", "csv"])).stdout).toMatch(
    /^id,user,label,created\n2,ann,,.*\n3,ann,Reports,.*\n$/,
  );
  await project.succeed(["user", "remove", "ann"]);
  await project.succeed(["user", "add", "ann", "--role", "admin"]);
  expect(await seenBy(server, second)).toBe("401");
});

test("query --as follows each edit, and a missing attribute is warned of", async ({ project }) => {
  const user = async (words: string) => (await project.succeed(["user", ...words.split(" ")])).stderr;
  const seen = async () =>
    (await project.succeed(["query", "--measure", "balance", "--as", "bo", "--format", "csv"])).stdout;
  expect(await user("add bo --role regional")).toContain(
    "warning: the role regional reads the attribute region",
  );
  expect(await seen()).toBe("balance\n");
  expect(await user("edit bo --set region=North --set region=West")).not.toContain("warning");
  expect(await seen()).toBe("balance\n301\n");
  await user("edit bo --set region=South");
  expect(await seen()).toBe("balance\n20\n");
  await user("edit bo --role head_office --unset region");
  expect(await seen()).toBe("balance\n321\n");
  expect(await auditOf(project, "--action", "view_as")).toHaveLength(4);
  expect((await project.run(["query", "--measure", "balance", "--as", "cy"])).code).toBe(2);
});

test("query --as says when it leaves out rows that the user's totals hold", async ({ project }) => {
  project.editModel((model) => `${model}  collector: {book: {detail: {region: West}}}\n`);
  await project.succeed(["user", "add", "bo", "--role", "collector"]);
  const ask = (...flags: string[]) => project.succeed(["query", "--as", "bo", "--format", "csv", ...flags]);
  expect(await ask("--measure", "balance")).toMatchObject({ stdout: "balance\n321\n", stderr: "" });
  expect(await ask("--list", "balance")).toMatchObject({
    stdout: "balance\n300\n",
    stderr: expect.stringContaining("leaves out rows"),
  });
});

test("a role that has left the model is warned of", async ({ project }) => {
  await project.succeed(["user", "add", "bo", "--role", "head_office"]);
  expect((await project.succeed(["user", "list"])).stderr).toBe("");
  project.editModel((model) => model.replace("head_office", "board"));
  expect((await project.succeed(["user", "list"])).stderr).toBe(
    "warning: bo has the role head_office, which daybook.yaml lacks, so it shows nothing\n",
  );
});

test("a wrong call changes nobody", async ({ project }) => {
  const before = (await project.succeed(["user", "list"])).stdout;
  const cases: [string, string][] = [
    ["add ANN --role admin", 'already a user "ann"'],
    ["add ａnn --role admin", 'already a user "ann"'],
    ["add bo", "--role ROLE"],
    ["add bo --role admin --role regionl", "regional"],
    ["add bo --role admin --password-stdin", "at least 8 characters"],
    ["add bo --role admin --set region", "KEY=VALUE"],
    ["add bo --role admin --set region=", "none of them empty"],
    ["add b/o --role admin", "cannot be a user's name"],
    ["edit ann", "nothing to change"],
    ["edit ann --role regional --unset regoin", 'no attribute "regoin"'],
    ["token anne", 'did you mean "ann"'],
    ["token ann --role admin", "the call is"],
    ["revoke 7", "no token"],
    ["remove bo", 'no user "bo"'],
    ["rename ann", "add, edit, list"],
  ];
  for (const [words, message] of cases) {
    const outcome = await project.run(["user", ...words.split(" ")]);
    expect(outcome, words).toMatchObject({ code: 2, stdout: "" });
    expect(outcome.stderr).toContain(message);
  }
  expect((await project.succeed(["user", "list"])).stdout).toBe(before);
  expect(await auditOf(project)).toHaveLength(1);
});

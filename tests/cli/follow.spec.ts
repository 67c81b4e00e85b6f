/** A role's `follow`. Today the north shows Ann's loan and Bob's B1, and their other contracts are in the south. */
import { expect, test } from "../support/index.js";
import { audited } from "./serving.js";
import { FEB, JUL, borrower, contract, find, pick, serveStoryBook } from "./story-book.js";

const { tell, post, passOf, project } = serveStoryBook();

/** How many rows the story has, with a mark if it was followed; or its status. */
async function extent(request: object, user: string): Promise<string> {
  const told = await tell(request, user);
  if (told.status !== 200) return String(told.status);
  return `${pick(told, "history", "as_of").length} rows${told.followed ? ", followed" : ""}`;
}

const PAGES = [contract("Loan", "B1"), contract("Loan", "B2"), contract("Card", "A1"), borrower("Bob")];
const SHOWN = {
  north: ["3 rows", "404", "2 rows", "3 rows"],
  contracts: ["5 rows, followed", "404", "2 rows", "3 rows"],
  borrowers: ["3 rows", "404", "2 rows", "9 rows, followed"],
  both: ["5 rows, followed", "3 rows, followed", "5 rows, followed", "9 rows, followed"],
  // Ann's loan is current today, so this role does not show it singly.
  late_both: ["5 rows, followed", "3 rows, followed", "404", "9 rows, followed"],
  // One role's `follow` does not reach from another's rows.
  "contracts.south": ["5 rows, followed", "3 rows", "5 rows", "9 rows"],
  "contracts.borrowers": ["5 rows, followed", "404", "2 rows", "9 rows, followed"],
};

test("each grant of `follow` opens its own pages", async () => {
  for (const [user, expected] of Object.entries(SHOWN)) {
    await passOf(user);
    expect(await Promise.all(PAGES.map((page) => extent(page, user))), user).toEqual(expected);
  }
});

test("nobody is followed whom the role does not show today, whatever the report's date", async () => {
  expect(await extent(contract("E1"), "both")).toBe("1 rows");
  expect(await extent({ ...contract("E1"), to: FEB }, "both")).toBe("1 rows");
  expect(await extent({ ...borrower("Ed"), to: FEB }, "both")).toBe("1 rows");
  // It was Bob's once, and is Fay's now.
  expect(await extent(contract("Loan", "F1"), "both")).toBe("404");
  expect(await extent({ ...contract("Loan", "B1"), to: FEB }, "both")).toBe("2 rows, followed");
});

test("find and queries are not widened", async () => {
  expect(pick(await tell(find("B"), "both"), "contracts", "no")).toEqual([["B1"]]);
  const reply = await post("query", { list: ["no"], where: { client: "Bob" } }, "both");
  expect(reply.json()).toMatchObject({ rows: [["B1"]] });
});

test("a filter tells nothing of rows beside the story", async () => {
  // Only Ann's card in the south has been this late.
  const sibling = { ...contract("Loan", "A1"), where: { borrower_bucket: "31+", bucket: "Current" } };
  expect((await tell(sibling)).status).toBe(200);
  expect(pick(await tell(sibling, "contracts"), "contracts", "no")).toEqual([]);
  expect((await tell({ ...borrower("Bob"), where: { [`client@${JUL}`]: "Fay" } }, "borrowers")).status).toBe(
    400,
  );
});

test("a followed story that a filter leaves empty still counts as a look", async () => {
  const told = await tell({ ...contract("Loan", "A1"), where: { dpd: 9999 } }, "contracts");
  expect(told).toMatchObject({ status: 200, followed: true });
  expect(pick(told, "history", "no")).toEqual([]);
});

test("hidden fields stay hidden, also where another role shows them of other rows", async () => {
  for (const user of ["discreet", "discreet.north"]) {
    const told = await tell(borrower("Bob"), user);
    expect(pick(told, "contracts", "no").flat()).toEqual(["B1", "B2", "F1"]);
    expect(JSON.stringify(told.tables), user).not.toMatch(/balance|manager|Sam|700/);
  }
  const probe = { ...contract("Loan", "B2"), where: { balance: 200 } };
  expect((await tell(probe, "discreet")).status).toBe(403);
  expect(pick(await tell(probe, "discreet.north"), "contracts", "no")).toEqual([]);
});

test("a role that may not export follows nobody into an export", async () => {
  expect((await post("export", borrower("Bob"), "discreet")).status).toBe(403);
  const reply = await post("export?table=history", borrower("Bob"), "discreet.north");
  expect(reply.headers["daybook-rows"]).toBe("3");
  expect(reply.text).not.toContain("South");
});

test("every look is audited, by whichever door", async () => {
  const request = contract("Loan", "B2");
  const command = ["report", "contract", "book", "Loan", "B2", "--as", "both"];
  await passOf("both");
  const before = (await audited(project(), "follow")).length;
  await tell(request, "both");
  await tell(request, "both");
  await tell(request, "admin", { "daybook-as": "both" });
  await post("export?format=xlsx", request, "both");
  await project().succeed(command);
  await project().succeed([...command, "--format", "xlsx", "-o", "story.xlsx"]);
  await tell(request);
  await tell(contract("E1"), "both");

  const looks = (await audited(project(), "follow")).reverse().slice(before);
  const own = { user: "both", detail: { query: request } };
  const shell = { user: expect.stringContaining("(shell: "), detail: { query: request, as: "both" } };
  expect(looks).toMatchObject([
    own,
    own,
    { user: "admin", detail: { query: request, as: "both" } },
    own,
    shell,
    shell,
  ]);
  expect((await audited(project(), "export")).slice(0, 2)).toMatchObject([shell, own]);
});

/** Rights as a client of the API meets them. The book is small enough to add up by hand. */
import { addUserWithToken, call } from "../support/accounts.js";
import { expect, Project, test } from "../support/index.js";
import type { Reply, Server } from "../support/index.js";

const CUBE = `cubes:
  book:
    kind: snapshots
    date: as_of
    key: [kind, no]
    columns:
      {as_of: date, kind: text, no: text, product: text, borrower: text, region: text, branch: text,
       born: date, balance: "decimal(18,2)", dpd: integer}
    feeds:
      loans: {files: "in/{date}.csv"}
    derived:
      Weeks: {type: integer, sql: '"DPD" // 7'}
      months: {type: integer, sql: weeks // 4}
      remark: {type: text, sql: "'dpd of ' || kind"}
    bands:
      bucket: {of: dpd, from: [0, 1, 31], labels: [Current, 1-30, 31+]}
    hierarchies:
      offer: [kind, product]
      office: [region, branch]
    measures:
      contracts: {count: rows}
      borrowers: {distinct: borrower}
      last_no: {max: no}
      balance: {sum: balance}
      late: {sum: balance, where: {bucket: 31+}}
      par: {formula: late / balance}
`;

const ROLES = `roles:
  head_office: {book: {}}
  nobody: {}
  regional: {book: {where: {region: {user: region}}}}
  cards: {book: {where: {kind: card}, export: false}}
  all_but: {book: {where: {region: {not: {user: region}}}}}
  small: {book: {where: {balance: {lte: {user: limit}}}}}
  anonymous: {book: {hide: [borrower]}}
  blind: {book: {hide: [dpd, born]}}
  keyless: {book: {hide: [no]}}
  collector: {book: {detail: {dpd: {gt: 0}}}}
`;

const HEADER = "kind,no,product,borrower,region,branch,born,balance,dpd\n";

/** E moves from North to South, D leaves and F is new. Pia borrows in both regions. */
const FILES = {
  "in/2026-11-30.csv": `${HEADER}loan,A,Car,Pia,North,Oslo,1980-01-01,1000,0
loan,B,Car,Quin,North,Oslo,1981-01-01,3000,10
card,C,Gold,Pia,South,Rome,1980-01-01,500,0
loan,D,Home,Rex,South,Rome,1982-01-01,1500,0
loan,E,Home,Sol,North,Oslo,1983-01-01,2000,0
`,
  "in/2026-12-30.csv": `${HEADER}loan,A,Car,Pia,North,Oslo,1980-01-01,900,0
loan,B,Car,Quin,North,Oslo,1981-01-01,3000,40
card,C,Gold,Pia,South,Rome,1980-01-01,400,5
loan,E,Home,Sol,South,Rome,1983-01-01,2100,0
card,F,Gold,Tam,South,Bari,1984-01-01,700,0
`,
};

let project: Project;
let server: Server;
let users = 0;

test.beforeAll(async () => {
  project = new Project({ "daybook.yaml": CUBE + ROLES, ...FILES });
  await project.succeed(["refresh"]);
  server = await project.serve();
});
test.afterAll(() => project.dispose());

/** A new user. Each argument is a role, or an attribute as KEY=VALUE. */
async function user(...rights: string[]) {
  const name = `user${String(++users)}`;
  const flags = rights.map((right) => `${right.includes("=") ? "--set" : "--role"} ${right}`);
  const pass = await addUserWithToken(project, name, flags.join(" "));
  const send = (path: string, query?: object) =>
    call(server, `${query ? "POST" : "GET"} /api/v1/${path}`, pass, query);
  const reply = async (query: object) => {
    const response = await send("query", query);
    expect(response.status, response.text).toBe(200);
    return response.json() as Reply;
  };
  return { name, send, reply, rows: async (query: object) => (await reply(query)).rows };
}

const BALANCE = { measures: ["balance"] };

test("no grant shows nothing", async () => {
  const nobody = await user("nobody");
  const refusal = await nobody.send("query", { ...BALANCE, where: { as_of: "2026-12-01" } });
  expect(refusal.status).toBe(403);
  expect(refusal.text).not.toContain("2026");
  expect((await nobody.send("model")).json()).toMatchObject({ cubes: [] });
});

test("two grants show their union, and a row that both give counts once", async () => {
  const both = await user("regional", "region=South", "cards");
  expect(await both.rows({ measures: ["contracts", "balance"] })).toEqual([[3, "3200.00"]]);
  const wide = await user("regional", "region=North", "cards");
  expect(await wide.rows({ list: ["no"], order: ["no"] })).toEqual([["A"], ["B"], ["C"], ["F"]]);
});

test("an attribute may hold several values", async () => {
  expect(await (await user("regional", "region=North", "region=South")).rows(BALANCE)).toEqual([["7100.00"]]);
  expect(await (await user("small", "limit=500", "limit=900")).rows(BALANCE)).toEqual([["2000.00"]]);
});

test("a missing attribute matches nothing, under `not` too", async () => {
  for (const role of ["regional", "all_but", "small"])
    expect(await (await user(role)).reply(BALANCE), role).toMatchObject({ rows: [], count: 0 });
  expect(await (await user("all_but", "region=South")).rows(BALANCE)).toEqual([["3900.00"]]);
});

test("a field that one role hides shows only for the rows of another", async () => {
  const mixed = await user("anonymous", "regional", "region=North");
  const total = await mixed.reply(BALANCE);
  expect([total.rows, total.narrowed]).toEqual([[["7100.00"]], undefined]);
  expect(await mixed.reply({ by: ["borrower"], ...BALANCE, totals: [[]] })).toMatchObject({
    rows: [
      ["Pia", "900.00"],
      ["Quin", "3000.00"],
    ],
    totals: [{ rows: [["3900.00"]] }],
    narrowed: true,
  });
  expect(await mixed.rows({ measures: ["borrowers"] })).toEqual([[2]]);
  expect(await mixed.rows({ list: ["no"], order: ["-borrower"] })).toEqual([["B"], ["A"]]);
  expect(await mixed.rows({ list: ["no"], where: { borrower: { not: "Quin" } } })).toEqual([["A"]]);
});

test("fields that no one role shows together are refused", async () => {
  const refusal = await (await user("anonymous", "blind")).send("query", { list: ["borrower", "dpd"] });
  expect([refusal.status, refusal.text]).toEqual([403, expect.stringContaining("together")]);
});

test("totals, ratios and comparisons cover only the user's rows", async () => {
  const north = await user("regional", "region=North");
  const reply = await north.reply({
    by: ["product"],
    measures: ["balance", "par", "borrowers", "balance@-1m"],
    totals: [[]],
  });
  expect(reply.rows).toEqual([
    ["Car", "3900.00", 3000 / 3900, 2, "4000.00"],
    ["Home", null, null, null, "2000.00"],
  ]);
  expect(reply.totals?.[0]?.rows).toEqual([["3900.00", 3000 / 3900, 2, "6000.00"]]);
});

test("member lists, search, counts and errors reveal no hidden member", async () => {
  const north = await user("regional", "region=North");
  expect(await north.reply({ by: ["branch"], dates: "all" })).toMatchObject({ rows: [["Oslo"]], count: 1 });
  expect(await north.rows({ by: ["borrower"], where: { borrower: { contains: "a" } } })).toEqual([["Pia"]]);
  expect(await north.reply({ list: ["no"], limit: 0 })).toMatchObject({ count: 2 });

  // A link that another region shared answers just as one to a branch that does not exist.
  const answer = async (branch: string) => ({
    ...(await north.reply({ ...BALANCE, where: { branch }, skip: ["cache", "aggregates"] })),
    ms: 0,
  });
  expect(await answer("Rome")).toEqual(await answer("Nowhere"));
  expect(
    await north.rows({ ...BALANCE, where: { any: [{ region: "South" }, { region: { not: "North" } }] } }),
  ).toEqual([]);

  const texts = [await north.send("model")];
  for (const query of [
    { by: ["Rom"] },
    { ...BALANCE, where: { branch: { is: "Rom" } } },
    { ...BALANCE, order: ["Sout"] },
  ])
    texts.push(await north.send("query", query));
  for (const response of texts) expect(response.text).not.toMatch(/Rome|Bari|South|Tam/);
});

test("a hidden field is out of reach in every way", async () => {
  const blind = await user("blind");
  const queries = [
    ...["dpd", "dpd@-1m", "bucket", "bucket@2026-11-30", "Weeks", "months", "born", "born.year"].flatMap(
      (field) => [
        { list: [field] },
        { by: [field] },
        { list: ["no"], order: [`-${field}`] },
        { ...BALANCE, where: { [field]: null } },
        { ...BALANCE, where: { any: [{ all: [{ [field]: { not: null } }] }] } },
      ],
    ),
    ...["late", "par", "par@-1m"].flatMap((measure) => [
      { measures: [measure] },
      { by: ["no"], ...BALANCE, having: { [measure]: { gt: 0 } } },
    ]),
  ];
  for (const query of queries)
    for (const path of ["query", "export"])
      expect.soft((await blind.send(path, query)).status, `${path} ${JSON.stringify(query)}`).toBe(403);

  expect(await blind.rows({ by: ["remark"] })).toEqual([["dpd of card"], ["dpd of loan"]]);
  expect((await blind.send("model")).text).not.toMatch(/"(dpd|bucket|Weeks|months|born[.\w]*|late|par)"/);
  expect((await blind.send("query", { by: ["bucked"] })).text).not.toContain("bucket");
});

test("a hidden key does not show through a list's order", async () => {
  const rows = await (await user("keyless")).rows({ list: ["balance"] });
  expect(rows.flat()).toEqual(["400.00", "700.00", "900.00", "2100.00", "3000.00"]);
});

test("`detail` leaves totals whole, and limits whatever shows single contracts", async () => {
  const collector = await user("collector");
  const totals = await collector.reply({ by: ["kind"], measures: ["balance", "borrowers"] });
  expect([totals.rows, totals.narrowed]).toEqual([
    [
      ["card", "1100.00", 2],
      ["loan", "6000.00", 3],
    ],
    undefined,
  ]);
  expect(await collector.reply({ list: ["balance"] })).toMatchObject({
    rows: [["400.00"], ["3000.00"]],
    narrowed: true,
  });
  expect(await collector.rows({ by: ["no"] })).toEqual([["B"], ["C"]]);
  expect(await collector.rows({ by: ["no@-1m"], dates: "all", where: { no: { starts: "a" } } })).toEqual([]);
  expect(await collector.rows({ by: ["borrower"], ...BALANCE })).toEqual([
    ["Pia", "400.00"],
    ["Quin", "3000.00"],
  ]);
  expect(await collector.rows({ ...BALANCE, where: { borrower: "Pia" } })).toEqual([["400.00"]]);
  expect(await collector.rows({ ...BALANCE, where: { no: { not: "B" } } })).toEqual([["400.00"]]);
  expect(await collector.rows({ measures: ["last_no"] })).toEqual([["C"]]);
  expect(await collector.rows({ list: ["no", "balance@-1m"] })).toEqual([
    ["C", { is: "moved" }],
    ["B", "3000.00"],
  ]);
});

test("export is a right of its own", async () => {
  const query = { list: ["no"], order: ["no"] };
  const cards = await user("cards");
  expect(await cards.rows(query)).toEqual([["C"], ["F"]]);
  expect((await cards.send("export", query)).status).toBe(403);
  const exported = await (await user("cards", "regional", "region=North")).send("export", query);
  expect(exported.text.trim().split(/\r?\n/)).toEqual(["no", "A", "B"]);
});

test("no cache gives one user another's answer", async () => {
  const askers = [
    await user("head_office"),
    await user("regional", "region=North"),
    await user("regional", "region=South"),
  ];
  for (let round = 0; round < 2; round++) {
    const answers = [];
    for (const asker of askers) answers.push(await asker.rows(BALANCE));
    expect(answers.flat(2)).toEqual(["7100.00", "3900.00", "3200.00"]);
  }
  for (const asker of askers)
    for (const response of [
      await asker.send("model"),
      await asker.send("query", BALANCE),
      await asker.send("export", BALANCE),
    ])
      expect(response.headers["cache-control"]).toBe("no-store");
});

test("a changed attribute, a changed role and a removed user hold from the next request", async () => {
  const moving = await user("regional", "region=North");
  expect(await moving.rows(BALANCE)).toEqual([["3900.00"]]);
  await project.succeed(["user", "edit", moving.name, "--set", "region=South"]);
  expect(await moving.rows(BALANCE)).toEqual([["3200.00"]]);

  project.write({
    "daybook.yaml": CUBE + ROLES.replace("{region: {user: region}}", "{region: {user: region}, kind: loan}"),
  });
  expect(await moving.rows(BALANCE)).toEqual([["2100.00"]]);
  project.write({ "daybook.yaml": CUBE + ROLES.replace("regional:", "renamed:") });
  expect((await moving.send("query", BALANCE)).status).toBe(403);
  project.write({ "daybook.yaml": CUBE + ROLES });

  await project.succeed(["user", "remove", moving.name]);
  expect((await moving.send("query", BALANCE)).status).toBe(401);
});

test("a contract that moved is visible, on each date, to whoever had its region then", async () => {
  const [north, south] = [await user("regional", "region=North"), await user("regional", "region=South")];
  const history = { list: ["as_of", "balance"], where: { no: "E" }, dates: "all" };
  expect(await north.rows(history)).toEqual([["2026-11-30", "2000.00"]]);
  expect(await south.rows(history)).toEqual([["2026-12-30", "2100.00"]]);

  const origins = { by: ["region@-1m"], ...BALANCE };
  const expected = [
    ["South", "400.00"],
    [{ is: "absent" }, "700.00"],
    [{ is: "moved" }, "2100.00"],
  ];
  expect(await south.rows(origins)).toEqual(expected);
  expect((await project.query(origins, { as: south.name, engine: "duckdb" })).rows).toEqual(expected);
  expect(await south.rows({ list: ["no"], where: { "balance@-1m": { gt: 0 } } })).toEqual([["C"]]);
  expect(await south.rows({ list: ["no"], where: { "branch@-1m": "Oslo" } })).toEqual([]);
  expect(
    await north.rows({ list: ["no"], where: { as_of: "2026-11-30", "dpd@+30d": { is: "moved" } } }),
  ).toEqual([["E"]]);
});

import { createServer } from "node:net";
import {
  addUser,
  auditOf,
  call,
  loadTeamBook,
  PASSWORD,
  seenBy,
  sessionOf,
  signIn,
  submit,
  TEAM_MODEL,
  tokenOf,
} from "../support/accounts.js";
import { writeCertificate } from "../support/certificates.js";
import { expect, test } from "../support/index.js";
import type { Project } from "../support/index.js";
import { listenOnLoopback } from "../support/ports.js";
import { BASE, MANAGER, startSlapd } from "../support/slapd.js";
import type { Slapd } from "../support/slapd.js";

const THEIRS = "a directory password";
const env = { LDAP_PASSWORD: MANAGER.password };
const dn = (uid: string) => `cn=${uid} (staff),${BASE}`;
const person = (uid: string, more = "") =>
  `dn: ${dn(uid)}\nobjectClass: inetOrgPerson\nsn: x\nuid: ${uid}\nuserPassword: ${THEIRS}\n${more}\n`;
const group = (name: string, members: string[]) =>
  `dn: cn=${name},${BASE}\nobjectClass: groupOfNames\n${members.map((uid) => `member: ${dn(uid)}\n`).join("")}\n`;
const membership = (verb: string, name: string, uid: string) =>
  `dn: cn=${name},${BASE}\nchangetype: modify\n${verb}: member\nmember: ${dn(uid)}\n\n`;

let slapd: Slapd;

function section(settings: object): string {
  const ldap = {
    url: slapd.url,
    bind: MANAGER.dn,
    password: "${LDAP_PASSWORD}",
    base: BASE,
    groups: {
      "CN=Head, DC=bank, DC=test": { roles: ["head_office"] },
      [`cn=regions,${BASE}`]: { roles: "regional" },
      [`cn=west,${BASE}`]: { set: { region: "West" } },
    },
    attributes: { region: "l" },
    ...settings,
  };
  return `sign_in: ${JSON.stringify({ ldap })}\n`;
}

function serve(project: Project, settings: object = {}) {
  project.write({ "daybook.yaml": TEAM_MODEL + section(settings) });
  return project.serve(["serve"], { env });
}

test.beforeEach(async ({ project }) => {
  await loadTeamBook(project);
  slapd = await startSlapd(project);
  slapd.change(
    person("ann", "l: North\nl: South\nmail: ann@bank.test\n") +
      ["bo", "cy", "dee"].map((uid) => person(uid)).join("") +
      group("head", ["bo", "dee"]) +
      group("regions", ["ann", "dee"]) +
      group("west", ["dee"]),
  );
});
test.afterEach(() => slapd.stop());

const direct = { bind: null, password: null, bind_as: `cn={user} (staff),${BASE}` };
const ways: Record<string, () => object> = {
  memberOf: () => ({}),
  "a search for groups": () => ({ group_base: BASE }),
  "a direct bind": () => ({ ...direct, group_base: BASE }),
  ldaps: () => ({ url: slapd.secureUrl, ca: "slapd.crt" }),
  StartTLS: () => ({ start_tls: true, ca: "slapd.crt" }),
};
for (const [way, settings] of Object.entries(ways))
  test(`groups give roles and attributes, by ${way}`, async ({ project }) => {
    const server = await serve(project, settings());
    expect(server.link).toBe(`${server.origin}/signin`);
    expect(await seenBy(server, await sessionOf(server, "ann", THEIRS))).toBe(21);
    const me = await call(server, "GET /api/v1/me", await sessionOf(server, "DEE", THEIRS));
    expect(me.json()).toMatchObject({
      name: "dee",
      roles: ["head_office", "regional"],
      attributes: { region: ["West"] },
      has_password: false,
    });
    expect((await signIn(server, "cy", THEIRS)).status).toBe(403);
    for (const [name, password] of [
      ["ann", ""],
      ["ann", "wrong"],
      ["an*", THEIRS],
      ["nobody", THEIRS],
    ] as const)
      expect((await signIn(server, name, password)).status, `${name} ${password}`).toBe(401);
  });

test("a change in the directory reaches sessions and tokens, and is audited", async ({ project }) => {
  const server = await serve(project, { recheck: "1 second" });
  const session = await sessionOf(server, "ann", THEIRS);
  const token = await tokenOf(project, "ann");
  slapd.change(membership("add", "west", "ann"));
  await expect.poll(() => seenBy(server, session)).toBe(321);
  slapd.change(membership("delete", "regions", "ann"));
  await expect.poll(() => seenBy(server, token)).toBe("401");
  expect(await seenBy(server, session)).toBe("401");
  expect(await auditOf(project, "--action", "user_changed")).toMatchObject([
    { user: "(directory)", detail: { after: { attributes: { region: ["North", "South", "West"] } } } },
    { user: "(directory)", detail: { before: { roles: ["regional"] }, after: { roles: [] } } },
  ]);
});

test("a name that goes to someone new brings no tokens with it", async ({ project }) => {
  const server = await serve(project);
  await sessionOf(server, "bo", THEIRS);
  const token = await tokenOf(project, "bo");
  slapd.change(`dn: ${dn("bo")}\nchangetype: delete\n\n${person("bo")}${membership("add", "regions", "bo")}`);
  expect(await seenBy(server, token)).toBe("401");
  await sessionOf(server, "bo", THEIRS);
  expect(await seenBy(server, token)).toBe("401");
});

test("a directory user never takes over a local one", async ({ project }) => {
  await addUser(project, "Ann", "--role admin");
  const server = await serve(project, { user_filter: "(|(uid={user})(mail={user}))" });
  for (const name of ["ann", "Ann", "ann@bank.test"])
    expect((await signIn(server, name, THEIRS)).status, name).toBe(401);
  expect(await seenBy(server, await sessionOf(server, "ann", PASSWORD))).toBe(321);

  await sessionOf(server, "bo", THEIRS);
  expect((await project.run(["user", "edit", "bo", "--role", "admin"])).stderr).toContain(
    "from the directory",
  );
});

test("without a service account, a sign-in lasts only until its recheck", async ({ project }) => {
  const server = await serve(project, { ...direct, recheck: "2 seconds" });
  const session = await sessionOf(server, "bo", THEIRS);
  await expect.poll(() => seenBy(server, session)).toBe("401");
});

test("a certificate that the CA does not vouch for is refused", async ({ project }) => {
  writeCertificate(project.folder, "other", "other");
  for (const settings of [{ url: slapd.secureUrl }, { start_tls: true }]) {
    const server = await serve(project, { ...settings, ca: "other.crt" });
    expect((await signIn(server, "ann", THEIRS)).status).toBe(503);
    const { stderr } = await server.stop();
    expect(stderr).toContain("127.0.0.1");
    for (const secret of [THEIRS, MANAGER.password]) expect(stderr).not.toContain(secret);
  }
});

test("while the directory is down its users wait, and local ones do not", async ({ project }) => {
  await addUser(project, "root", "--role admin");
  const server = await serve(project, { recheck: "1 second" });
  const session = await sessionOf(server, "bo", THEIRS);
  await slapd.stop();
  await expect.poll(() => seenBy(server, session)).toBe("503");
  for (const { status, text } of [
    await call(server, "GET /api/v1/model", session),
    await call(server, "GET /", session),
    await submit(server, { name: "bo", password: THEIRS }),
    await signIn(server, "bo", THEIRS),
  ]) {
    expect([status, text]).toEqual([503, expect.stringContaining("directory of users cannot be reached")]);
    expect(text).not.toContain("ldap://");
  }
  expect(server.output.stderr).toContain("ldap://");
  expect(await seenBy(server, await sessionOf(server, "root"))).toBe(321);
});

test("a directory that never answers is given up on", async ({ project }) => {
  const silent = createServer((socket) => socket.resume().on("error", () => undefined));
  const port = await listenOnLoopback(silent);
  for (const scheme of ["ldap", "ldaps"]) {
    const url = `${scheme}://127.0.0.1:${port}`;
    const server = await serve(project, { url, ca: "slapd.crt", timeout: "1 second" });
    expect((await signIn(server, "ann", THEIRS)).status, scheme).toBe(503);
  }
  silent.close();
});

test("unsafe or wrong settings are refused when the model is read", async ({ project }) => {
  const cases: [object, string][] = [
    [{ url: "ldap://directory.invalid" }, "in the clear"],
    [{ url: "ldap://127.0.0.1.invalid" }, "in the clear"],
    [{ url: "ldap://localhost ldap://directory.invalid" }, "ldaps://HOST"],
    [{ password: "hunter2hunter2" }, "does not belong in this file"],
    [{ bind: null }, "either"],
    [{ user_filter: "(uid=ann)" }, "must hold {user}"],
    [{ group_filter: "(objectClass=*)" }, "must hold {dn}"],
    [{ groups: { head: { roles: "admin" } } }, "not a group's DN"],
    [{ groups: { "cn=x": { roles: "regionl" } } }, "regional"],
    [{ recheck: "soon" }, "not a length of time"],
  ];
  for (const [settings, message] of cases) {
    project.write({ "daybook.yaml": TEAM_MODEL + section(settings) });
    const { code, stderr } = await project.run(["user", "list"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toContain("hunter2");
  }
  project.write({ "daybook.yaml": TEAM_MODEL + section({}) });
  await expect(project.serve()).rejects.toThrow("LDAP_PASSWORD is not set");
});

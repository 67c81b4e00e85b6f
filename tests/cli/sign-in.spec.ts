import {
  addUser,
  addUserWithToken,
  auditOf,
  call,
  catalogText,
  cookieFrom,
  loadTeamBook,
  PASSWORD,
  seenBy,
  sessionOf,
  signIn,
  submit,
} from "../support/accounts.js";
import { send } from "../support/http.js";
import { expect, test } from "../support/index.js";

test.beforeEach(({ project }) => loadTeamBook(project));

test("the printed link and its cookie end with the first user, and the page says what to do", async ({
  project,
}) => {
  const server = await project.serve();
  const link = cookieFrom(await send(server.link));
  expect(await seenBy(server, link)).toBe(321);
  expect((await project.succeed(["user", "add", "ann", "--role", "admin"])).stderr).toContain(
    "--password-stdin",
  );
  expect(await seenBy(server, link)).toBe("401");
  const again = await send(server.link);
  expect([again.status, again.headers["set-cookie"]]).toEqual([401, undefined]);
  expect(again.text).toContain("daybook user edit NAME --password-stdin");
  expect((await project.serve()).link).not.toContain("token");
});

test("a session follows its user's rights, survives a restart, and ends with the user", async ({
  project,
}) => {
  await addUser(project, "Ann", "--role regional --set region=North");
  const first = await project.serve();
  const response = await signIn(first, "aNN");
  expect(response.headers["set-cookie"]?.[0]).toMatch(/; Path=\/; Max-Age=43200; HttpOnly; SameSite=Lax$/);
  const [name = "", secret = ""] = cookieFrom(response).cookie?.split("=") ?? [];
  expect(await seenBy(first, cookieFrom(response))).toBe(1);
  const { stderr } = await first.stop();

  const server = await project.serve();
  const session = { cookie: `${name.replace(/\d+$/, new URL(server.origin).port)}=${secret}` };
  await project.succeed(["user", "edit", "ann", "--set", "region=South", "--set", "region=West"]);
  expect(await seenBy(server, session)).toBe(320);
  expect(await seenBy(server, { authorization: `Bearer ${secret}` })).toBe("401");

  const stored = catalogText(project);
  expect(stored).toContain("$argon2id$");
  for (const text of [PASSWORD, secret]) expect((stored + stderr).includes(text)).toBe(false);

  await project.succeed(["user", "remove", "ann"]);
  await addUser(project, "Ann", "--role admin");
  expect(await seenBy(server, session)).toBe("401");
});

test("signing out ends one session, and a new password all the others", async ({ project }) => {
  await addUser(project, "ann", "--role head_office");
  const server = await project.serve();
  const [home, work, phone] = await Promise.all([
    sessionOf(server, "ann"),
    sessionOf(server, "ann"),
    sessionOf(server, "ann"),
  ]);
  await call(server, "POST /signout", home);
  expect([await seenBy(server, home), await seenBy(server, work)]).toEqual(["401", 321]);

  const change = (body: object) => call(server, "POST /api/v1/me/password", work, body);
  expect((await change({ current: "not the one", new: "crème brûlée" })).status).toBe(403);
  expect((await change({ current: PASSWORD, new: "short" })).status).toBe(400);
  const renewed = cookieFrom(await change({ current: PASSWORD, new: "crème brûlée" }));
  expect(await Promise.all([work, phone, renewed].map((pass) => seenBy(server, pass)))).toEqual([
    "401",
    "401",
    321,
  ]);
  expect((await signIn(server, "ann")).status).toBe(401);
  expect((await signIn(server, "ann", "crème brûlée".normalize("NFD"))).status).toBe(200);

  await project.succeed(["user", "edit", "ann", "--no-password"]);
  expect(await seenBy(server, renewed)).toBe("401");
  expect((await signIn(server, "ann", "")).status).toBe(401);
});

test("known and unknown names fail and are throttled alike, even in parallel", async ({ project }) => {
  await addUser(project, "ann", "--role admin");
  await addUser(project, "bo", "--role admin");
  const server = await project.serve();
  const guess = async (name: string) => {
    const responses = await Promise.all(
      Array.from({ length: 12 }, () => signIn(server, name, "a wrong guess")),
    );
    return responses.map((each) => `${each.status} ${each.text}`).sort();
  };
  const known = await guess("ann");
  expect(known.map((text) => text.slice(0, 3))).toEqual([
    ...Array<string>(5).fill("401"),
    ...Array<string>(7).fill("429"),
  ]);
  expect(await guess("MyPassw0rd")).toEqual(known);

  const right = await signIn(server, "ANN");
  expect(right.status).toBe(429);
  expect(Number(right.headers["retry-after"])).toBeGreaterThan(0);
  const colleagues = await Promise.all(Array.from({ length: 8 }, () => signIn(server, "bo")));
  expect(colleagues.map((each) => each.status)).toEqual(Array(8).fill(200));

  expect(await auditOf(project, "--action", "sign_in_throttled")).toMatchObject([
    { user: "ann", client: "127.0.0.1" },
    { user: null },
  ]);
  expect(await auditOf(project, "--action", "sign_in_failed")).toHaveLength(10);
  expect(await auditOf(project, "--text", "MyPassw0rd")).toEqual([]);
});

test("the form leads only to this site, and shows what was typed as text", async ({ project }) => {
  await addUser(project, "ann", "--role admin");
  const server = await project.serve();
  const destination = async (next: string) =>
    (await submit(server, { name: "ann", password: PASSWORD, next })).headers.location;
  expect(await destination("/index.html?a=b%20c")).toBe("/index.html?a=b%20c");
  for (const next of ["//a.invalid", "/\\a.invalid", "/\t/a.invalid", "https://a.invalid/", "/\r\nX: y", ""])
    expect(await destination(next), next).toBe("/");

  const page = await submit(server, { name: '"><b>{{next}}', password: "a wrong guess" });
  expect(page.status).toBe(401);
  expect(page.text).toContain('value="&quot;&gt;&lt;b&gt;{{next}}"');
  for (const body of ["", "name=%ff&password=%00", "&&=", '{"name": 1}', `{"password": "${PASSWORD}`]) {
    const response = await send(`${server.origin}/signin`, { body });
    expect([400, 401], body).toContain(response.status);
    expect(response.text).not.toContain(PASSWORD);
  }
});

test("only an administrator views as another, only to read, and it is audited", async ({ project }) => {
  const root = await addUserWithToken(project, "root", "--role admin");
  const zoe = await addUserWithToken(project, "zoë", "--role regional --set region=South");
  const server = await project.serve();
  const asZoe = { ...root, "daybook-as": encodeURIComponent("zoë") };
  for (let again = 0; again < 3; again++) expect(await seenBy(server, asZoe)).toBe(20);
  expect(await auditOf(project, "--action", "view_as")).toMatchObject([
    { user: "root", detail: { as: "zoë" } },
  ]);
  expect((await call(server, "GET /api/v1/me", asZoe)).json()).toMatchObject({
    name: "zoë",
    viewer: "root",
  });
  expect((await call(server, "GET /api/v1/users", asZoe)).status).toBe(403);
  expect(
    (await call(server, "POST /api/v1/tokens", { ...root, "daybook-as": "root" }, { user: "root" })).status,
  ).toBe(403);
  expect(await seenBy(server, { ...zoe, "daybook-as": "root" })).toBe("403");
  for (const name of ["nobody", "", "%zz"])
    expect(await seenBy(server, { ...root, "daybook-as": name })).toBe("400");
});

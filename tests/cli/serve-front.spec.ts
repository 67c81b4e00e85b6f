/** TLS, proxies and prefixes. */
import { connect } from "node:tls";
import { once } from "node:events";
import { gunzipSync } from "node:zlib";
import { addUserWithToken } from "../support/accounts.js";
import type { Pass } from "../support/accounts.js";
import { send } from "../support/http.js";
import { expect, test } from "../support/index.js";
import { addressOf, behindNginx, makeCertificate } from "../support/network.js";
import { loadBookWithRoles, TOTAL } from "./serving.js";

let headers: Pass;

test.beforeEach(async ({ project }) => {
  await loadBookWithRoles(project);
  headers = await addUserWithToken(project, "ann", "--role admin");
});

test("TLS serves the certificate's hosts, from version 1.2 on", async ({ project }) => {
  const ca = makeCertificate(project, "own");
  project.editModel((model) => `${model}server: {certificate: own.crt, key: own.key}\n`);
  const { origin } = await project.serve();
  expect(origin).toMatch(/^https:/);
  const query = (more: object) => send(`${origin}/api/v1/query`, { ca, headers, body: TOTAL, ...more });

  const reply = await query({ maxVersion: "TLSv1.2" });
  expect(reply.text).toContain("1236560.39");
  expect(reply.headers["strict-transport-security"]).toBe("max-age=31536000");
  expect((await query({ headers: { ...headers, host: "bank.invalid" } })).status).toBe(200);
  const foreign = { headers: { ...headers, host: "other.invalid" }, servername: "bank.invalid" };
  expect((await query(foreign)).status).toBe(403);
  const old = { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" };
  await expect(query(old)).rejects.toThrow();
  await expect(send(`${origin.replace("https", "http")}/healthz`)).rejects.toThrow();

  const wide = JSON.stringify({
    by: ["id"],
    measures: ["balance"],
    totals: Array<string[]>(100).fill(["id"]),
  });
  const packed = await query({ body: wide, headers: { ...headers, "accept-encoding": "gzip" } });
  expect(packed.headers["content-encoding"]).toBe("gzip");
  expect(JSON.parse(gunzipSync(packed.bytes).toString())).toMatchObject({ count: 4 });
  expect((await query({ body: wide })).headers["content-encoding"]).toBeUndefined();
});

test("a renewed certificate is taken up once its key is there too", async ({ project }) => {
  makeCertificate(project, "first");
  const second = makeCertificate(project, "second");
  const server = await project.serve(["serve", "--certificate", "first.crt", "--key", "first.key"]);
  const served = async () => {
    const port = Number(new URL(server.origin).port);
    const socket = connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
    await once(socket, "secureConnect");
    const name = socket.getPeerCertificate().subject.CN;
    socket.destroy();
    return name;
  };
  project.write({ "first.crt": second });
  await expect.poll(() => server.output.stderr).toContain("the previous certificate stays in use");
  expect(await served()).toBe("first");
  project.write({ "first.key": project.read("second.key") });
  await expect.poll(served).toBe("second");
});

test("wrong files and settings are refused by name", async ({ project }) => {
  makeCertificate(project, "a");
  makeCertificate(project, "b");
  const pairs: [string, string, string][] = [
    ["a.crt", "b.key", "b.key is not the key of the certificate in a.crt"],
    ["a.key", "a.key", "a.key holds no certificate"],
    ["a.crt", "a.crt", "cannot use the key in a.crt"],
    ["none.crt", "a.key", "none.crt"],
  ];
  for (const [certificate, key, message] of pairs) {
    const outcome = await project.run([
      "serve",
      "--listen",
      "127.0.0.1:0",
      "--certificate",
      certificate,
      "--key",
      key,
    ]);
    expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  const model = project.read("daybook.yaml");
  const settings: [string, string][] = [
    ["url: http://bank.invalid", "in the clear"],
    ["proxies: [nginx]", "not the address of a proxy"],
    ["metrics_role: moniter", "monitor"],
    ["query_seconds: soon", "a number above 0"],
  ];
  for (const [setting, message] of settings) {
    project.write({ "daybook.yaml": `${model}server:\n  ${setting}\n` });
    const { code, stderr } = await project.run(["status"]);
    expect(code).toBe(2);
    expect(stderr).toContain(message);
    expect(stderr).toContain(`line ${model.split("\n").length + 1}`);
  }
});

test("only the stated proxy is believed, and only https passes through it", async ({ project }) => {
  project.editModel((model) => `${model}server: {url: "https://bank.invalid/daybook", proxies: 127.0.0.2}\n`);
  const server = await project.serve();
  const base = `http://${await addressOf(server)}/daybook`;
  const status = async (
    localAddress: string,
    more: Record<string, string | string[]>,
    path = "/api/v1/model",
  ) =>
    (await send(base + path, { localAddress, headers: { ...headers, host: "bank.invalid", ...more } }))
      .status;

  const secure = { "x-forwarded-proto": "https", "x-forwarded-for": ["127.0.0.66", "127.0.0.77, 127.0.0.2"] };
  expect(await status("127.0.0.2", secure)).toBe(200);
  expect(await status("127.0.0.3", secure)).toBe(403);
  await expect.poll(() => server.output.stderr).toMatch(/ 127\.0\.0\.77 ann GET \/api\/v1\/model 200 /);
  await expect.poll(() => server.output.stderr).toMatch(/ 127\.0\.0\.3 - GET \/api\/v1\/model 403 /);

  expect(await status("127.0.0.2", {})).toBe(403);
  expect(await status("127.0.0.2", { "x-forwarded-proto": "https, http" })).toBe(403);
  expect(await status("127.0.0.2", { "x-forwarded-proto": "http", host: "127.0.0.1" })).toBe(403);
  expect(await status("127.0.0.2", { "x-forwarded-proto": "http" }, "/signin")).toBe(403);
  expect(await status("127.0.0.2", { ...secure, "x-forwarded-host": "other.invalid" })).toBe(403);
  expect(await status("127.0.0.2", { host: "other.invalid" }, "/healthz")).toBe(200);
  expect(await status("127.0.0.1", { host: "127.0.0.1" })).toBe(200);
  expect((await send(base)).headers.location).toBe("/daybook/");
});

test("a sign-in from another site's page is refused", async ({ project }) => {
  const { origin } = await project.serve();
  const foreign: Record<string, string>[] = [
    { origin: "http://127.0.0.1:1" },
    { origin: "null", ...headers },
    { "sec-fetch-site": "cross-site" },
  ];
  for (const more of foreign) {
    const reply = await send(`${origin}/signin`, { body: "name=ann&password=x", headers: more });
    expect([reply.status, reply.text]).toEqual([403, expect.stringContaining("another site")]);
  }
  expect((await send(`${origin}/signin`, { headers: { "sec-fetch-site": "cross-site" } })).status).toBe(200);
});

test("the API works through nginx", async ({ project }) => {
  await behindNginx(project, false, async ({ url, ca, server }) => {
    const options = { ca, body: TOTAL, localAddress: "127.0.0.9" };
    const claimed = { ...headers, "x-forwarded-for": "127.0.0.66" };
    expect((await send(`${url}/api/v1/export`, { ...options, headers: claimed })).text).toBe(
      "balance\n1236560.39\n",
    );
    await expect.poll(() => server.output.stderr).toContain(" 127.0.0.9 ann POST /api/v1/export 200 19 ");
  });
});

import { execFileSync } from "node:child_process";
import { writeCertificate } from "../support/certificates.js";
import { expect, OWNER, startMariadb, startPostgres, test } from "../support/databases.js";
import type { Project } from "../support/index.js";
import { hasServer, WAYS } from "./extract-tables.js";

const SERVERS = [
  {
    engine: "postgres",
    start: startPostgres,
    isSecure: "SELECT ssl::int AS secure FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    modes: ["disable", "require", "verify-ca", "verify-full"].map((mode) => `sslmode=${mode}`),
    authority: "sslrootcert",
  },
  {
    engine: "mariadb",
    start: startMariadb,
    isSecure:
      "SELECT variable_value <> '' AS secure FROM information_schema.session_status WHERE variable_name = 'Ssl_cipher'",
    modes: ["disabled", "required", "verify_ca", "verify_identity"].map((mode) => `ssl-mode=${mode}`),
    authority: "ssl-ca",
  },
] as const;

/** A certificate for the right address, which no server has. */
const makeStranger = (project: Project) => writeCertificate(project.folder, "stranger", "127.0.0.1");

async function outcomeOf(project: Project, url: string, sql: string): Promise<string> {
  const { code, stdout, stderr } = await project.run(["extract", url, "--sql", sql, "--jobs", "1"]);
  expect(stderr).not.toContain(OWNER.password);
  if (code === 1 && /SSL|TLS|certificate/.test(stderr)) return "refused";
  return { "secure\n1\n": "encrypted", "secure\n0\n": "plain" }[stdout] ?? stderr;
}

for (const { engine, start, isSecure, modes, authority } of SERVERS) {
  const [disabled, required, verifyCa, verifyHost] = modes;

  test(`${engine}: TLS is used where it is offered, and verified as far as is asked`, async ({ project }) => {
    const server = await start({ tls: true });
    try {
      const { url } = await server.createDatabase();
      const misnamed = url.replace("127.0.0.1", "localhost");
      const [trusted, stranger] = [server.certificate, makeStranger(project)].map(
        (path) => `${authority}=${path}`,
      );
      const expected = {
        [url]: "encrypted",
        [`${url}?${disabled}`]: "plain",
        [`${url}?${required}`]: "encrypted",
        [`${url}?${verifyCa}&${stranger}`]: "refused",
        [`${url}?${verifyHost}&${trusted}`]: "encrypted",
        [`${url}?${verifyHost}&${stranger}`]: "refused",
        [`${url}?${verifyHost}`]: "refused",
        [`${misnamed}?${verifyCa}&${trusted}`]: "encrypted",
        [`${misnamed}?${verifyHost}&${trusted}`]: "refused",
      };
      for (const [each, outcome] of Object.entries(expected))
        expect(await outcomeOf(project, each, isSecure), each).toBe(outcome);
    } finally {
      await server.stop();
    }
  });

  test(`${engine}: where TLS is required and not offered, not even the user's name is sent`, async ({
    project,
    newDatabase,
    newProxy,
  }) => {
    const proxy = await newProxy(await newDatabase(engine));
    const trusted = `${authority}=${makeStranger(project)}`;
    for (const options of [required, `${verifyCa}&${trusted}`, `${verifyHost}&${trusted}`])
      expect(await outcomeOf(project, `${proxy.url}?${options}`, isSecure)).toBe("refused");
    // PostgreSQL's client asks for TLS in 8 bytes.
    expect(proxy.connections.map(({ sent }) => sent <= 8)).toEqual([true, true, true]);
    expect(await outcomeOf(project, proxy.url, isSecure)).toBe("plain");
  });
}

test("mariadb: a client's certificate is presented, and a mistaken option is an error", async ({
  project,
}) => {
  const certificate = makeStranger(project);
  execFileSync("chmod", ["a+rx", project.folder]);
  const server = await startMariadb({ tls: true, settings: { ssl_ca: certificate } });
  try {
    await server.run(`GRANT SELECT ON *.* TO certified IDENTIFIED BY 'by-x509' REQUIRE X509`);
    const { url } = server.database("mysql").reachedBy({ user: "certified", password: "by-x509" });
    const ask = (options: string) =>
      project.run(["extract", `${url}?${options}`, "--sql", "SELECT 1 AS n", "--jobs", "1"]);
    expect(await ask("ssl-cert=stranger.crt&ssl-key=stranger.key&compress=true")).toMatchObject({
      code: 0,
      stdout: "n\n1\n",
    });
    expect(await ask("ssl-mode=REQUIRED")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Access denied"),
    });
    for (const options of ["sslmode=require", "ssl-mode=require", "ssl-mode=verify_ca", "compress=maybe"])
      expect(await ask(options), options).toMatchObject({ code: 2 });
  } finally {
    await server.stop();
  }
});

for (const way of WAYS.filter(hasServer)) {
  test(`${way.name}: a password may hold any sign, and no error shows a part of it`, async ({
    project,
    newDatabase,
  }) => {
    const db = await newDatabase(way.engine);
    const [user, password] = [`odd_${db.name}`, "alpha@bravo/charlie?delta#echo;foxtrot=golf%"];
    await db.run(
      way.engine === "postgres"
        ? `CREATE USER ${user} PASSWORD '${password}'`
        : `GRANT SELECT ON ${db.name}.* TO ${user} IDENTIFIED BY '${password}'`,
    );
    const url = db.reachedBy({ user, password: "HERE" })[way.url].replace("HERE", "${SECRET}");
    const ask = (source: string, sql: string, secret = password) =>
      project.run(["extract", source, "--sql", sql, "--jobs", "1"], { env: { SECRET: secret } });
    expect(await ask(url, "SELECT 1 AS n")).toMatchObject({ code: 0, stdout: "n\n1\n" });
    const failures = [
      await ask(url, "SELECT 1 AS n", `${password}x`),
      await ask(url, "SELECT nothing"),
      await ask(url.replace(new RegExp(`\\b${db.name}\\b`), "absent"), "SELECT 1"),
      await ask(
        url.replace(/Driver=\{|\/test_\d+$/, (found) =>
          found.endsWith("{") ? `${found}No ` : `${found}?no=1`,
        ),
        "SELECT 1",
      ),
      await ask(url.replace("${SECRET}", `${password}x`), "SELECT 1"),
    ];
    for (const { code, stderr } of failures) {
      expect(code).toBeGreaterThan(0);
      expect(stderr).toMatch(/^error: /);
      expect(stderr).not.toMatch(/alpha|bravo|charlie|delta|echo|foxtrot|golf/);
    }
  });
}

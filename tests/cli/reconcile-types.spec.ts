import { CASES } from "./source-values.js";
import { expect, test } from "./replicas.js";

for (const engine of ["postgres", "mariadb", "sqlite"] as const)
  test(`${engine}'s awkward values equal their copies in the mart, also after a repair`, async ({
    project,
    newDatabase,
    newReplica,
  }) => {
    const source = await newDatabase(engine);
    const cases = CASES[engine];
    await source.run(`${engine === "mariadb" ? "SET sql_mode = '';" : ""}
      CREATE TABLE t (id int PRIMARY KEY, ${cases.map(({ type }, at) => `c${String(at)} ${type}`).join(", ")});
      INSERT INTO t VALUES (1, ${cases.map(({ literal }) => literal).join(", ")})`);
    const replica = newReplica(source, source);
    project.write({
      "daybook.yaml": `sources: {src: "${source.url}"}\nreplicas: {core: {from: src, to: mart, tables: {t: {}}}}\n`,
    });
    await replica.catchUp();
    expect(await project.run(["reconcile", "core"])).toMatchObject({ code: 0, stdout: "" });
    await source.run("UPDATE t SET id = 2");
    expect((await project.succeed(["reconcile", "core", "--repair"])).stderr).toContain(
      "1 missing, 1 extra, 2 repaired",
    );
  });

test("a repair keeps the bytes that SQLite holds in a column of text", async ({ project, newDatabase }) => {
  const [source, target] = [await newDatabase("sqlite"), await newDatabase("sqlite")];
  for (const db of [source, target]) await db.run("CREATE TABLE t (id INTEGER PRIMARY KEY, note TEXT)");
  await source.run("INSERT INTO t VALUES (1, x'00ff')");
  await project.succeed(["reconcile", source.url, "t", target.url, "t", "--repair"]);
  expect(await target.rows("SELECT typeof(note), hex(note) FROM t")).toEqual([["blob", "00FF"]]);
});

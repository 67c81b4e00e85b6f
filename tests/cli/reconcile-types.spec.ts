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

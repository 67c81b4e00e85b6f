/** What arrives in each kind of target, as the databases' own clients show it. */
import { ENGINES, quoteName } from "../support/databases.js";
import type { Database, Engine } from "../support/databases.js";
import { expect, sorted, test } from "./replicas.js";
import type { Replica } from "./replicas.js";

type Form = "text" | "number" | "float" | "boolean" | "time" | "bytes";
/** A column's name, its type in the source, how to compare it, and its values in SQL. */
type Column = [name: string, type: string, form: Form, ...values: string[]];

const ROUTES = ENGINES.flatMap((engine) => [false, true].map((odbc) => ({ engine, odbc })));

/** Clients spell some types with too few digits, or cannot print every byte. */
function shown(engine: Engine, name: string, form: Form): string {
  if (form === "bytes" || form === "text") {
    if (engine !== "postgres") return `CASE WHEN ${name} IS NOT NULL THEN lower(hex(${name})) END`;
    return `encode(${form === "text" ? `convert_to(${name}::text, 'UTF8')` : name}, 'hex')`;
  }
  return form === "float" && engine === "sqlite" ? `nullif(quote(${name}), 'NULL')` : name;
}

const trimZeros = (cell: string) => (cell.includes(".") ? cell.replace(/\.?0*$/, "") : cell);
const PLAIN: Record<Form, (cell: string) => string> = {
  text: (cell) => Buffer.from(cell, "hex").toString(),
  bytes: (cell) => cell,
  number: trimZeros,
  float: (cell) => String(Number(cell)),
  boolean: (cell) => ({ t: "1", f: "0" })[cell] ?? cell,
  time: (cell) => trimZeros(cell.replace("+00", "")),
};

async function contents(database: Database, table: string, columns: Column[]): Promise<string[]> {
  const list = columns.map(([name, , form]) => shown(database.engine, quoteName(database, name), form));
  const rows = await database.rows(`SELECT ${list.join(", ")} FROM ${quoteName(database, table)}`);
  return sorted(rows.map((row) => columns.map(([, , form], i) => row[i] && PLAIN[form](row[i]))));
}

async function expectSame({ source, target }: Replica, tables: Record<string, Column[]>): Promise<void> {
  for (const [table, columns] of Object.entries(tables)) {
    const [actual, expected] = await Promise.all(
      [target, source].map((each) => contents(each, table, columns)),
    );
    expect(expected?.length, table).toBeGreaterThan(0);
    expect(actual, table).toEqual(expected);
  }
}

function create(database: Database, table: string, columns: Column[], key = ""): string {
  const list = columns.map(([name, type]) => `${quoteName(database, name)} ${type}`);
  return `CREATE TABLE ${quoteName(database, table)} (${list.join(", ")}${key && `, PRIMARY KEY (${key})`});`;
}

/** Rows whose first column counts from `first`. The others go round their values, and NULL. */
function insert(database: Database, table: string, columns: Column[], first: number, count: number): string {
  const rows = Array.from({ length: count }, (_, row) => {
    const cells = columns.slice(1).map(([, , , ...values]) => values[row % (values.length + 1)] ?? "NULL");
    return `(${first + row}, ${cells.join(", ")})`;
  });
  return `INSERT INTO ${quoteName(database, table)} VALUES ${rows.join(", ")};`;
}

const ID: Column = ["id", "integer", "number"];
const ODD_NAME = 'Loan "Book" `é` ?\'$1';
const FROM_POSTGRES: Column[] = [
  ID,
  ["select", "smallint", "number", "-32768", "32767"],
  ['a "b" `c` ?\'$1 é', "bigint", "number", "-9223372036854775808", "9223372036854775807", "0"],
  ["cents", "numeric(18,2)", "number", "9999999999999999.99", "-0.01", "0", "12.50", "10000"],
  ["tiny", "numeric(9,9)", "number", "0.000000001", "-0.999999999"],
  ["wide", "numeric(38,5)", "number", "123456789012345678901234567890123.45678", "-0.00010", "0"],
  ["huge", "numeric(80,1)", "number", `${"9".repeat(79)}.5`],
  ["free", "numeric", "number", "0.1234567890123456789012345", "-1e30", "1.50"],
  ["single", "real", "float", "0.1", "-1.5e38"],
  ["ratio", "float8", "float", "0.30000000000000004", "1e300", "-2.5e-300"],
  ["flag", "boolean", "boolean", "true", "false"],
  ["day", "date", "time", "'0001-01-01'", "'9999-12-31'", "'1969-12-31'"],
  ["stamp", "timestamp", "time", "'1900-01-01 00:00:00.000001'", "'9999-12-31 23:59:59.999999'"],
  ["instant", "timestamptz", "time", "'2040-03-25 02:30:00.25+02'"],
  ["short", "varchar(4)", "text", "'😀😀😀😀'", "''", "'a  '", "'007'", "'NULL'", "'\\N'"],
  ["note", "text", "text", "E'tab\\t\\\\ ''q'' \\r\\n\\\\.\\n'", "'1e3'", "repeat('é', 5000)"],
  ["bytes", "bytea", "bytes", "'\\x00ff275c0a'", "''", "decode(repeat('00ff', 3000), 'hex')"],
  ["uid", "uuid", "text", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"],
  ["doc", "json", "text", `'{"a":  1}'`, `'{"a": 1}'`],
  ["tree", "jsonb", "text", `'{"a": [1.50, "\\n"]}'`],
];
/** These have no binary form in daybook, or no equality in PostgreSQL. */
const RARE: Column[] = [
  ["spot", "point", "text", "'(1,2.5)'"],
  ["list", "text[]", "text", `'{a,NULL,"b c"}'`],
  ["span", "interval", "text", "'1 mon -2 days'"],
  ["mood", "mood", "text", "'calm'"],
];
const CODES: Column[] = [
  ["code", "text", "text"],
  ["part", "numeric(20,2)", "number"],
  ["size", "integer", "number"],
  ["body", "text", "text"],
];
const TOASTED = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 400) n)";

for (const { engine, odbc } of ROUTES) {
  test(`PostgreSQL's rows reach ${engine}${odbc ? " through ODBC" : ""}`, async ({
    newDatabase,
    newReplica,
  }) => {
    const [source, target] = [await newDatabase("postgres"), await newDatabase(engine)];
    const replica = newReplica(source, target);
    const keyless = [...FROM_POSTGRES, ...RARE];
    const tables = { [ODD_NAME]: FROM_POSTGRES, keyless, codes: CODES };
    const book = quoteName(source, ODD_NAME);
    await source.run(`CREATE TYPE mood AS ENUM ('calm');
      ${create(source, ODD_NAME, FROM_POSTGRES, "id")} ${insert(source, ODD_NAME, FROM_POSTGRES, 0, 70)}
      ${create(source, "keyless", keyless)} ${insert(source, "keyless", keyless, 0, 8).repeat(3)}
      ALTER TABLE keyless REPLICA IDENTITY FULL; ${create(source, "codes", CODES, "code, part")}
      INSERT INTO codes SELECT code, part, 1, ${TOASTED}
      FROM unnest('{a,A,"a ",á,""}'::text[]) code, unnest('{123456789012345678.10,123456789012345678.11}'::numeric[]) part`);
    replica.model(`{"*": {}}`, { to: odbc ? target.odbcUrl : target.url });
    await replica.catchUp();
    await expectSame(replica, tables);

    // Many rows and few take different ways.
    await source.run(`${insert(source, ODD_NAME, FROM_POSTGRES, 100, 70)}
      UPDATE ${book} SET id = -id - 1, flag = NOT flag WHERE id < 60;
      UPDATE ${book} SET cents = 1 WHERE id BETWEEN 60 AND 70;
      ${insert(source, "keyless", keyless, 100, 60)} UPDATE keyless SET id = NULL WHERE id = 7;
      DELETE FROM keyless WHERE ctid IN (SELECT min(ctid) FROM keyless WHERE id < 7 GROUP BY id);
      DELETE FROM keyless WHERE ctid IN (SELECT min(ctid) FROM keyless WHERE id < 3 GROUP BY id);
      UPDATE codes SET size = 2 WHERE code = 'a'; UPDATE codes SET code = 'b' WHERE code = 'A';
      DELETE FROM codes WHERE code = 'a ' AND part = 123456789012345678.10`);
    await replica.catchUp();
    await expectSame(replica, tables);

    await target.run("CREATE VIEW sizes AS SELECT id FROM keyless; CREATE INDEX by_size ON codes (size)");
    await source.run(`DELETE FROM keyless WHERE id >= 100 OR ctid = (SELECT min(ctid) FROM keyless WHERE id IS NULL);
      TRUNCATE ${book}; ${insert(source, ODD_NAME, FROM_POSTGRES, 0, 8)}`);
    await replica.catchUp();
    await source.run(`ALTER TABLE codes ALTER size TYPE numeric(30,3), ALTER part TYPE numeric(24,4), ADD extra date;
      UPDATE codes SET size = 12345678901234567890.125, extra = '2026-12-30' WHERE code = 'b'`);
    await replica.catchUp();
    await expectSame(replica, { ...tables, codes: [...CODES, ["extra", "date", "time"]] });

    await target.run("DELETE FROM keyless");
    await replica.project.succeed(["replicate", "core", "--copy", "keyless"]);
    await replica.catchUp();
    await expectSame(replica, { keyless });
    expect(await target.value("SELECT count(*) FROM sizes")).toBe(
      await source.value("SELECT count(*) FROM keyless"),
    );
  });
}

/** Values that only a database of the same product, or SQLite, can hold. */
const OWN_VALUES: Record<Engine, Column[]> = {
  postgres: [
    ID,
    ["day", "date", "text", "'infinity'", "'0044-03-15 BC'", "'12345-01-01'"],
    ["stamp", "timestamp(3)", "text", "'-infinity'", "'0001-12-31 23:59:59 BC'"],
    ["instant", "timestamptz", "text", "'0044-03-15 12:00+00 BC'", "'294276-12-31 23:59:59+00'"],
    ["cents", "numeric(10,2)", "text", "'NaN'", "1"],
    ["free", "numeric", "text", "'Infinity'", "1.500", "1e-1200"],
    ["ratio", "float8", "text", "'NaN'", "'-Infinity'", "'-0'"],
    ["cash", "money", "text", "12.5"],
    ["code", "char(3)", "text", "'a'"],
    ["bits", "varbit", "text", "'0101'"],
  ],
  mariadb: [
    ID,
    ["day", "date", "text", "'0000-00-00'", "'2026-02-00'"],
    ["stamp", "timestamp(3) NULL", "text", "'0000-00-00 00:00:00'", "'2038-01-19 03:14:07.999'"],
    ["big", "bigint unsigned", "text", "18446744073709551615", "18446744073709551614"],
    ["single", "float", "text", "3.402823e38", "0.1", "16777216"],
    ["span", "time(2)", "text", "'-838:59:59.00'"],
    ["bits", "bit(10)", "text", "b'1000000001'", "0"],
    ["born", "year", "text", "0", "2155"],
    ["mood", "enum('1','calm')", "text", "'1'", "'calm'"],
    ["note", "text", "text", "'a\\0b'", "'A'", "'a '"],
    ["fixed", "binary(3)", "text", "X'00ff'"],
  ],
  sqlite: [
    ID,
    ["whole", "INT", "text", "'many'", "1.5", "X'00ff'", "9223372036854775807"],
    ["cents", "DECIMAL(10,2)", "text", "12.5", "0.125", "3", "'n/a'"],
    ["ratio", "REAL", "text", "0.30000000000000004", "'high'", "1e999"],
    ["day", "DATE", "text", "'2026-12-30'", "20261230", "'now'"],
    ["note", "TEXT", "text", "'007'", "'a' || char(0) || 'b'", "X'ff'"],
    ["bytes", "BLOB", "text", "X''", "X'00'", "12"],
  ],
};

/** As the client spells a value in full. */
const EXACTLY: Record<Engine, (name: string) => string> = {
  postgres: (name) => `${name}::text`,
  mariadb: (name) => `hex(concat(${name}))`,
  sqlite: (name) => `quote(${name}) || hex(${name})`,
};

for (const { engine, odbc } of ROUTES) {
  test(`${engine} keeps its own odd values${odbc ? " through ODBC" : ""}`, async ({
    newDatabase,
    newReplica,
  }) => {
    const [source, target] = [await newDatabase(engine), await newDatabase(engine)];
    const replica = newReplica(source, target);
    const own = OWN_VALUES[engine];
    const columns = own.map(([name]) => EXACTLY[engine](name)).join(", ");
    await source.run(create(source, "odd", own, "id") + insert(source, "odd", own, 0, 6));
    replica.model("{odd: {}}", { to: odbc ? target.odbcUrl : target.url });
    await replica.catchUp();
    await source.run(insert(source, "odd", own, 10, 6));
    await replica.catchUp();
    await replica.expectEqual("odd", { columns });
  });
}

test("MariaDB's types reach PostgreSQL, and SQLite spells them as they were", async ({
  newDatabase,
  newReplica,
}) => {
  const source = await newDatabase("mariadb");
  const columns: Column[] = [
    ID,
    ["big", "bigint unsigned", "number", "18446744073709551615"],
    ["middle", "int unsigned", "number", "4294967295"],
    ["wide", "decimal(65,30)", "number", `${"9".repeat(35)}.${"1".repeat(30)}`],
    ["instant", "timestamp(6) NULL", "time", "'2026-12-30 08:15:00.000001'"],
    ["bytes", "varbinary(3)", "bytes", "X'005c27'"],
  ];
  await source.run(create(source, "loans", columns, "id") + insert(source, "loans", columns, 0, 2));
  for (const engine of ["postgres", "sqlite"] as const) {
    const replica = newReplica(source, await newDatabase(engine));
    replica.model("{loans: {}}");
    await replica.catchUp();
    await expectSame(replica, { loans: columns });
    await replica.dispose();
  }
});

/** A type, a value that the target cannot hold, and what is said of it. */
const REFUSALS: { from: Engine; to: Engine; cases: [string, string, string][] }[] = [
  {
    from: "postgres",
    to: "mariadb",
    cases: [
      ["float8", "'NaN'", `"NaN" is not a finite number`],
      ["date", "'0044-03-15 BC'", `"0044-03-15 BC"`],
      ["numeric", "1e-31", `"0.${"0".repeat(30)}1" has too many digits`],
      ["text UNIQUE", "repeat('k', 769)", `k..." is too long`],
    ],
  },
  {
    from: "sqlite",
    to: "postgres",
    cases: [
      ["DATE", "'0000-00-00'", `"0000-00-00" is no ordinary value`],
      ["TIMESTAMP", "'now'", `"now" is no ordinary value`],
      ["DECIMAL(10,2)", "0.125", `"0.125" is no ordinary value`],
      ["TEXT", "'a' || char(0)", "has the character NUL"],
    ],
  },
];

for (const { from, to, cases } of REFUSALS) {
  test(`a value that ${to} cannot hold stops only its table`, async ({ newDatabase, newReplica }) => {
    const [source, target] = [await newDatabase(from), await newDatabase(to)];
    const replica = newReplica(source, target);
    const each = (statement: (i: number, type: string, value: string) => string) =>
      cases.map(([type, value], i) => statement(i, type, value)).join("; ");
    await source.run(
      `CREATE TABLE good (id integer PRIMARY KEY); ${each((i, type) =>
        type.endsWith("UNIQUE")
          ? `CREATE TABLE bad${i} (id integer, v${i} text PRIMARY KEY)`
          : `CREATE TABLE bad${i} (id integer PRIMARY KEY, v${i} ${type})`,
      )}`,
    );
    replica.model(`{"*": {}}`);
    await replica.catchUp();
    await source.run(
      `${each((i, _, value) => `INSERT INTO bad${i} VALUES (1, ${value})`)}; INSERT INTO good VALUES (1)`,
    );
    const lines = (await replica.fail()).split("\n");
    for (const [i, [, , words]] of cases.entries()) {
      expect(lines.find((line) => line.includes(`column v${i}:`))).toContain(words);
      expect(await target.value(`SELECT count(*) FROM bad${i}`)).toBe("0");
    }
    await replica.expectEqual("good");
  });
}

test("a column that was narrowed in the target is not rounded into", async ({ newDatabase, newReplica }) => {
  const [source, target] = [await newDatabase("sqlite"), await newDatabase("postgres")];
  const replica = newReplica(source, target);
  await source.run("CREATE TABLE loans (id INTEGER PRIMARY KEY, rate DECIMAL(6,3))");
  replica.model("{loans: {}}");
  await replica.catchUp();
  await target.run("ALTER TABLE loans ALTER rate TYPE numeric(6,1)");
  await source.run("INSERT INTO loans VALUES (1, 0.125)");
  expect(await replica.fail()).toContain("column rate of loans has a type that would round its values");
  expect(await target.rows("SELECT * FROM loans")).toEqual([]);
});

for (const engine of ["postgres", "mariadb"] as const) {
  test(`the check finds bad names and missing rights in ${engine}`, async ({ newDatabase, newReplica }) => {
    const [source, target] = [await newDatabase("sqlite"), await newDatabase(engine)];
    const replica = newReplica(source, target);
    const [user, password, long] = [`writer_${target.name}`, "writers-secret", "n".repeat(65)];
    await source.run(
      `CREATE TABLE loans (id INTEGER PRIMARY KEY, ${long} TEXT, é TEXT, É TEXT); INSERT INTO loans (id) VALUES (1)`,
    );
    await target.run(
      engine === "postgres"
        ? `CREATE USER ${user} PASSWORD '${password}'`
        : `CREATE USER ${user} IDENTIFIED BY '${password}'; GRANT SELECT ON ${target.name}.* TO ${user}`,
    );
    const to = target.reachedBy({ user, password }).url;
    replica.model("{loans: {}}", { to });
    const { code, stdout, stderr } = await replica.project.run(["replicate", "--check"]);
    const said = stdout + stderr;
    expect(code).toBe(1);
    expect(said).toContain(`the name ${long} is too long`);
    expect(said.includes("the names é and É differ only in case")).toBe(engine === "mariadb");
    await target.run(/GRANT .*;/.exec(said)?.[0] ?? said);
    replica.model(`{loans: {skip: [${long}, É]}}`, { to });
    await replica.catchUp();
    await replica.expectEqual("loans", { columns: "id, é" });
  });
}

test("the check finds that the table of positions cannot be made", async ({ newDatabase, newReplica }) => {
  const [source, target] = [await newDatabase("sqlite"), await newDatabase("postgres")];
  const replica = newReplica(source, target);
  const [user, password] = [`stager_${target.name}`, "stagers-secret"];
  await source.run("CREATE TABLE loans (id INTEGER PRIMARY KEY); INSERT INTO loans VALUES (1)");
  await target.run(`CREATE USER ${user} PASSWORD '${password}'; CREATE SCHEMA staging AUTHORIZATION ${user};
    REVOKE CREATE ON SCHEMA public FROM PUBLIC`);
  replica.model("{loans: {as: staging.loans}}", { to: target.reachedBy({ user, password }).url });
  const { code, stdout, stderr } = await replica.project.run(["replicate", "--check"]);
  const mend = `GRANT USAGE, CREATE ON SCHEMA public TO ${user};`;
  expect(code).toBe(1);
  expect(stdout + stderr).toContain(mend);
  await target.run(mend);
  await replica.catchUp();
  expect(await target.rows("SELECT id FROM staging.loans")).toEqual([["1"]]);
});

test("--schema prints tables in each dialect", async ({ newDatabase, newReplica }) => {
  const source = await newDatabase("postgres");
  const replica = newReplica(source, await newDatabase("sqlite"));
  await source.run(`CREATE TABLE loans (code varchar(10) PRIMARY KEY, size int NOT NULL DEFAULT 1, cents numeric(12,2),
    open boolean, at timestamptz, note text, scan bytea)`);
  replica.model("{loans: {as: printed.loans}}");
  const schema = async (dialect: string) =>
    (await replica.project.succeed(["replicate", "--schema", "--dialect", dialect])).stdout.replace(
      /\s+/g,
      " ",
    );

  expect(await schema("oracle")).toContain(
    `CREATE TABLE "printed"."loans" ( "code" VARCHAR2(10 CHAR) NOT NULL, "size" NUMBER(10), "cents" NUMBER(12,2), ` +
      `"open" NUMBER(1), "at" TIMESTAMP(6), "note" CLOB, "scan" BLOB, PRIMARY KEY ("code") );`,
  );
  expect(await schema("sqlserver")).toContain(
    "IF SCHEMA_ID(N'printed') IS NULL EXEC(N'CREATE SCHEMA [printed]'); CREATE TABLE [printed].[loans] ( " +
      "[code] nvarchar(20) COLLATE Latin1_General_100_BIN2 NOT NULL, [size] int NULL, [cents] decimal(12,2) NULL, " +
      "[open] bit NULL, [at] datetimeoffset(6) NULL, [note] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL, " +
      "[scan] varbinary(max) NULL, PRIMARY KEY ([code]) );",
  );
  for (const [dialect, engine, table] of [
    ["postgresql", "postgres", "printed.loans"],
    ["mysql", "mariadb", "printed.loans"],
    ["sqlite", "sqlite", '"printed.loans"'],
  ] as const) {
    const database = await newDatabase(engine);
    await database.run(`${await schema(dialect)} INSERT INTO ${table} (code) VALUES ('a'), ('A'), ('a ')`);
    expect(await database.rows(`SELECT code, size FROM ${table} WHERE code = 'a'`)).toEqual([["a", null]]);
    await expect(database.run(`INSERT INTO ${table} (code) VALUES ('a')`)).rejects.toThrow(
      /duplicate|unique/i,
    );
    if (engine === "mariadb") await database.run("DROP DATABASE printed");
  }
});

import Ajv from "ajv";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { binary, repository } from "../support/daybook.js";
import { expect, shared, test } from "../support/index.js";

interface Schema {
  properties?: Record<string, Schema>;
  description?: string;
}
type Entries = Record<string, unknown>;

const yaml = createRequire(import.meta.url)("js-yaml") as {
  load(text: string, options: object): Entries;
  CORE_SCHEMA: object;
};
const parse = (text: string) => yaml.load(text, { schema: yaml.CORE_SCHEMA });
const read = (...path: string[]) => readFileSync(join(repository, ...path), "utf8");
const readAll = (folder: string, name: RegExp) =>
  readdirSync(join(repository, folder))
    .filter((file) => name.test(file))
    .map((file) => read(folder, file))
    .join("\n");

let schema: Schema;
let faults: (model: Entries) => string;

test.beforeAll(() => {
  schema = JSON.parse(execFileSync(binary, ["schema"], { encoding: "utf8" })) as Schema;
  const ajv = new Ajv({ strictKeywords: true });
  const validate = ajv.compile(schema);
  faults = (model) => (validate(model) ? "" : ajv.errorsText(validate.errors));
});

const CUBE = { kind: "snapshots", date: "as_of", key: "id", columns: { as_of: "date", id: "text" } };
const withCube = (entries: Entries) => ({ cubes: { book: { ...CUBE, ...entries } } });

/** The docs show a history store, and a role, without the section around it. */
function inSection(entries: Entries): Entries {
  if ("history" in entries) return { keep: { daily: "forever", ...entries } };
  return Object.values(entries).every((value) =>
    /^\{"portfolio":\{"(where|detail)"/.test(JSON.stringify(value)),
  )
    ? { roles: entries }
    : entries;
}

/** The keys that each map of the schema knows. */
function keyLists(part: unknown): Record<string, Schema>[] {
  if (typeof part !== "object" || !part) return [];
  const own = (part as Schema).properties;
  const inner = Object.entries(part).flatMap(([key, value]) => (key === "if" ? [] : keyLists(value)));
  return own ? [own, ...inner] : inner;
}

test("the models of the demo, the benchmark and the docs pass", () => {
  for (const path of [
    "src/demo/model.yaml",
    "bench/workloads/portfolio/daybook.yaml",
    "bench/workloads/events/daybook.yaml",
  ])
    expect(faults(parse(read(path))), path).toBe("");

  const blocks = [...(read("README.md") + readAll("docs", /\.md$/)).matchAll(/^```yaml\n(.*?)^```/gms)];
  expect(blocks.length).toBeGreaterThan(10);
  const cubeKeys = keyLists(schema).find((keys) => "columns" in keys) ?? {};
  // A block may list several choices of `keep`.
  for (const text of blocks.flatMap(([, block = ""]) => block.split(/^(?=keep:)/m))) {
    // An example may show only some keys of the model, or of a cube.
    const shown = inSection(parse(text));
    const top = Object.keys(shown).every((key) => key in cubeKeys) ? { cubes: { book: shown } } : shown;
    const cubes = Object.entries((top.cubes ?? { book: {} }) as Record<string, Entries>);
    const whole = Object.fromEntries(cubes.map(([name, cube]) => [name, { ...CUBE, ...cube }]));
    expect.soft(faults({ ...top, cubes: whole }), text).toBe("");
  }
});

test("the models of real data pass", () => {
  for (const folder of ["data/uci-cards", "data/foodmart", "workload"])
    expect(faults(parse(readFileSync(shared(`${folder}/daybook.yaml`), "utf8"))), folder).toBe("");
});

test("typical mistakes fail, and shorthands pass", () => {
  for (const mistake of [
    "kind: snapshot",
    "colums: {}",
    "columns: {as_of: varchar}",
    "columns: {a.b: text}",
    "columns: {amount: {type: decimal(18,2)}}",
    "measures: {m: {sum: a, count: rows}}",
    "measures: {m: {label: M}}",
    "measures: {m: {sum: a, filter: {a: 1}}}",
    "measures: {m: {sum: a, where: {a: {between: [1, 2]}}}}",
    "feeds: {f: {file: a.csv}}",
    "feeds: {f: {files: a.csv, decimal: dot}}",
    "lookups: {l: {files: a.csv, take: a}}",
    "checks: {c: {measure: m}}",
    "schedule: 25:00",
    "keep: {daily: 3 moths, history: archive}",
  ])
    expect.soft(faults(withCube(parse(mistake))), mistake).not.toBe("");
  for (const shorthand of [
    "bands: {b: {of: a, from: 0, labels: [1, true]}}",
    "feeds: {f: {files: a.csv, header: id, blanks: {a: 0}, holidays: 2026-01-01, set: {a: null}}}",
    "measures: {m: {sum: a, format: 0.00}}",
    "checks: {c: {rows: {down: 2%, up: 100}}}",
    "look_back: 15",
  ])
    expect.soft(faults(withCube(parse(shorthand))), shorthand).toBe("");
});

test("the schema has exactly the keys that the parser accepts, and describes each", () => {
  // definitions.c reads what a query defines for itself.
  let source = readAll("src/model", /^(?!definitions).*\.[ch]$/);
  for (const [, name = "", words = ""] of source.matchAll(/^#define (\w+) ("\w+",.*)$/gm))
    source = source.replaceAll(new RegExp(`\\b${name}\\b`, "g"), words);
  const lists = [
    /(?:check_(?:secret_)?keys\(\s*\w+,|add_column\(cube, node,|keys =)\s*WORDS\(([^)]*)\)/g,
    /names\[\] = \{("gt",[^}]*)\}/g,
    /names\[\] = \{("borrower",[^}]*)\}/g,
  ].flatMap((pattern) =>
    [...source.matchAll(pattern)].map((match) => match[1]?.match(/(?<=")\w+(?=")/g) ?? []),
  );
  // The parser tests for these keys one by one.
  lists.find((keys) => keys[0] === "gt")?.push("user");
  lists.find((keys) => keys[0] === "borrower")?.push("closed");
  lists.push(["any", "all"]);

  const spell = (all: string[][]) => [...new Set(all.map((keys) => [...keys].sort().join(" ")))].sort();
  expect(spell(keyLists(schema).map(Object.keys))).toEqual(spell(lists));
  for (const [key, value] of keyLists(schema).flatMap((keys) => Object.entries(keys)))
    expect(value.description, key).toBeTruthy();
});

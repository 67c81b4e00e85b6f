/** Public data against the answers that others published for it, under every executor. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, Project, shared, test, type Cell, type QueryOptions } from "../support/index.js";

const executors: Record<string, QueryOptions> = {
  "the cube with scalar kernels": { env: { DAYBOOK_SIMD: "scalar" } },
  "the cube with AVX2 kernels": { env: { DAYBOOK_SIMD: "avx2" } },
  DuckDB: { engine: "duckdb" },
};

/** Loads a copy of a data set once, for the tests of the enclosing group. */
function loadedCopy(name: string): () => Project {
  let project: Project | undefined;
  test.beforeAll(async () => {
    const source = shared(join("data", name));
    const files = readdirSync(source).map((file) => [file, readFileSync(join(source, file))] as const);
    project = new Project(Object.fromEntries(files));
    await project.succeed(["refresh"]);
  });
  test.afterAll(() => project?.dispose());
  return () => {
    if (!project) throw new Error(`${name} is not loaded`);
    return project;
  };
}

/** Hundredths, rounded half up, as the published figures are. */
function cents(figure: Cell | undefined): bigint {
  const [whole = "", fraction = ""] = String(figure).split(".");
  return (BigInt(whole + fraction.padEnd(3, "0").slice(0, 3)) + 5n) / 10n;
}

function parts(text: string, separator: string): string[] {
  return text === "" ? [] : text.split(separator);
}

/** `col=a`, `col=a|b`, `col!=a`, or `col=` for a blank. */
function parseCondition(text: string): [string, unknown] {
  const [, field = "", negated, list = ""] = /^(\w+)(!?)=(.*)$/.exec(text) ?? [];
  const values = parts(list, "|").map((value) => (/^\d+$/.test(value) ? Number(value) : value));
  const condition = values.length === 0 ? null : values;
  return [field, negated ? { not: condition } : condition];
}

const foodMartMeasures: Record<string, string> = {
  "count(*)": "lines",
  "count_distinct(customer_id)": "customers",
  "sum(unit_sales)": "unit_sales",
  "sum(store_sales)": "store_sales",
  "sum(store_cost)": "store_cost",
};

/** A line of known_answers.csv, which has no quoted cells. The key of a grand total is empty. */
function parseKnownAnswer(line: string) {
  const [name = "", by = "", filter = "", measure = "", expected = ""] = line.split(",");
  const query = {
    cube: "sales",
    by: parts(by, ";"),
    measures: [foodMartMeasures[measure]],
    where: Object.fromEntries(parts(filter, ";").map(parseCondition)),
  };
  const groups = parts(by === "" ? `=${expected}` : expected, ";").map((group) => group.split("="));
  return {
    name,
    query,
    expected: Object.fromEntries(groups.map(([key = "", figure]) => [key, cents(figure)])),
  };
}

test("DAYBOOK_SIMD chooses the kernels that the tests below run on", async ({ project }) => {
  const version = async (limit: string) =>
    (await project.succeed(["--version"], { env: { DAYBOOK_SIMD: limit } })).stdout;
  expect(await version("scalar")).toMatch(/scalar/i);
  test.skip(!/\bavx2\b/.test(readFileSync("/proc/cpuinfo", "utf8")), "this processor has no AVX2");
  expect(await version("avx2")).toMatch(/avx2/i);
});

/** For each `role_*` answer, the arguments of `user add` that stand in for its filter. */
const foodMartUsers: Record<string, string[]> = {
  role_no_ca_total: ["--role", "stores_but", "--set", "state=CA"],
  role_no_ca_by_state: ["--role", "stores_but", "--set", "state=CA"],
  role_no_ca_by_gender: ["--role", "stores_but", "--set", "state=CA"],
  role_ca_only_by_store: ["--role", "california"],
  role_no_la_customers_ca_units: ["--role", "outside_la"],
  role_or_wa_customers: ["--role", "oregon", "--role", "customers_in", "--set", "state=WA"],
};

const foodMartRoles = `
roles:
  stores_but: {sales: {where: {store_country: USA, store_state: {not: {user: state}}}}}
  california: {sales: {where: {store_state: CA}}}
  outside_la: {sales: {where: {country: USA, state_province: CA, city: {not: Los Angeles}}}}
  oregon: {sales: {where: {country: USA, state_province: OR}}}
  customers_in: {sales: {where: {country: USA, state_province: {user: state}}}}
`;

test.describe("FoodMart", () => {
  const foodMart = loadedCopy("foodmart");

  test.beforeAll(async () => {
    foodMart().editModel((model) => model + foodMartRoles);
    for (const [name, rights] of Object.entries(foodMartUsers))
      await foodMart().succeed(["user", "add", name, ...rights]);
  });

  for (const [executor, options] of Object.entries(executors)) {
    test(`gives its 30 published answers on ${executor}, six of them through roles`, async () => {
      const answers = foodMart()
        .read("known_answers.csv")
        .trim()
        .split(/\r?\n/)
        .slice(1)
        .map(parseKnownAnswer);
      expect(answers).toHaveLength(30);
      expect(answers.filter(({ name }) => name in foodMartUsers)).toHaveLength(6);
      for (const { name, query, expected } of answers) {
        const { rows } = await (name in foodMartUsers
          ? foodMart().query({ ...query, where: {} }, { ...options, as: name })
          : foodMart().query(query, options));
        const groups = rows.map((row) => [row.slice(0, -1).join("/"), cents(row.at(-1))]);
        expect.soft(Object.fromEntries(groups), name).toEqual(expected);
        expect.soft(rows, name).toHaveLength(Object.keys(expected).length);
      }
    });
  }
});

test.describe("The Taiwan cards", () => {
  const cards = loadedCopy("uci-cards");

  for (const [executor, options] of Object.entries(executors)) {
    test(`give their six monthly totals on ${executor}`, async () => {
      const query = { cube: "cards", by: ["as_of.month"], measures: ["cards", "balance"] };
      expect((await cards().query(query, options)).rows).toEqual([
        ["2005-04", 30000, "1166152812.00"],
        ["2005-05", 30000, "1209342029.00"],
        ["2005-06", 30000, "1297888469.00"],
        ["2005-07", 30000, "1410394644.00"],
        ["2005-08", 30000, "1475372255.00"],
        ["2005-09", 30000, "1536699927.00"],
      ]);
    });
  }
});

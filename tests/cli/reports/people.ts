/** Roles and filters, each as daybook takes it and as SQL over the plain book's rows. */
import type { Dice } from "../../../bench/workloads/dice.js";
import { labelsOf, MANAGERS, REGIONS, type Terms } from "./random-book.js";

export function rolesOf(terms: Terms) {
  const current = labelsOf(terms)[terms.edges.filter((edge) => edge <= 0).length];
  const roles = {
    regional: { where: { region: { user: "region" } } },
    team: { where: { manager: ["Ann", "Bob", null], desk: { gt: 0 } }, hide: ["desk"] },
    arrears: { where: { dpd: { gt: 10, lte: 75 } } },
    large: { where: { balance: { gte: { user: "least" } } } },
    deep: { where: { bucket: labelsOf(terms).at(-1) } },
    early: { where: { dpd: { lt: { user: "days" } } } },
    collector: { detail: { dpd: { gt: 0 } } },
    recovery: { where: { region: { not: "West" } }, detail: { borrower_bucket: { gt: current } } },
  };
  return Object.fromEntries(Object.entries(roles).map(([name, book]) => [name, { book }]));
}

export interface Person {
  /** The arguments of `user add`. */
  rights: string;
  sees: string;
  /** The rows that they see singly, if those are fewer. */
  singly?: string;
  /** The same where a report reads events, if those are fewer still. */
  singlyInEvents?: string;
}

const NOT_WEST = "region IS DISTINCT FROM 'West'";
const BORROWERS_BAND = `CASE WHEN borrower IS NULL THEN (CASE WHEN NOT shut THEN band END)
  ELSE max(band) FILTER (NOT shut AND ${NOT_WEST}) OVER (PARTITION BY as_of, borrower) END`;

export const PEOPLE = {
  root: { rights: "--role admin", sees: "true" },
  nora: { rights: "--role regional --set region=North", sees: "region = 'North'" },
  tim: { rights: "--role team", sees: "(manager IN ('Ann', 'Bob') OR manager IS NULL) AND desk > 0" },
  ari: { rights: "--role arrears", sees: "dpd > 10 AND dpd <= 75" },
  lars: { rights: "--role large --set least=1500", sees: "balance >= 1500" },
  dee: {
    rights: "--role deep --role early --set days=17",
    sees: "dpd < 17 OR band = max(band) OVER ()",
  },
  cole: { rights: "--role collector", sees: "true", singly: "dpd > 0" },
  rex: {
    rights: "--role recovery",
    sees: NOT_WEST,
    singly: `${NOT_WEST} AND ${BORROWERS_BAND} > 0`,
    singlyInEvents: `${NOT_WEST} AND NOT shut AND band > 0`,
  },
  sam: {
    rights: "--role regional --role arrears --set region=South --set region=West",
    sees: "region IN ('South', 'West') OR (dpd > 10 AND dpd <= 75)",
  },
  max: {
    rights: "--role regional --role collector --set region=South",
    sees: "true",
    singly: "region = 'South' OR dpd > 0",
  },
} satisfies Record<string, Person>;

export type Name = keyof typeof PEOPLE;
export const NAMES = Object.keys(PEOPLE) as Name[];

export interface Filter {
  where: object;
  sql: string;
  define?: object;
  identifies?: boolean;
}

export function randomFilter(dice: Dice, terms: Terms, chance: number): Filter {
  if (!dice.chance(chance)) return { where: {}, sql: "true" };
  const [region, manager] = [dice.pick(REGIONS), dice.pick(MANAGERS)];
  const [days, amount, bucket] = [dice.between(0, 40), dice.between(0, 3000), dice.pick(labelsOf(terms))];
  const define = { bands: { size: { of: "balance", from: [0, 2000], labels: ["0-1999", "More"] } } };
  return dice.pick<Filter>([
    { where: { region }, sql: `region = '${region}'` },
    { where: { region: { not: region } }, sql: `region IS DISTINCT FROM '${region}'` },
    { where: { manager: [manager, null] }, sql: `manager = '${manager}' OR manager IS NULL` },
    { where: { kind: "Card", product: { not: null } }, sql: "kind = 'Card' AND product IS NOT NULL" },
    { where: { dpd: { lte: days } }, sql: `dpd <= ${days}` },
    { where: { balance: { gt: amount } }, sql: `balance > ${amount}` },
    { where: { bucket: { not: bucket } }, sql: `bucket IS DISTINCT FROM '${bucket}'` },
    { where: { "opened.year": "2025" }, sql: "year(opened) = 2025" },
    { where: { any: [{ region }, { dpd: { gt: days } }] }, sql: `region = '${region}' OR dpd > ${days}` },
    { where: { borrower: { starts: "b1" } }, sql: "borrower LIKE 'B1%'", identifies: true },
    { where: { size: "0-1999" }, define, sql: "balance >= 0 AND balance < 2000" },
    { where: { region: "Nowhere" }, sql: "false" },
  ]);
}

/** Who is in the crowd, and what each of them clicks when. It all follows from the seed. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { sampleFile, type Dataset } from "../workloads/dataset.js";
import { Dice } from "../workloads/dice.js";
import { dateOf } from "../workloads/files.js";
import { portfolioClicks, type Aim } from "../workloads/portfolio/clicks.js";
import { vocabulary } from "../workloads/portfolio/vocabulary.js";
import { drawFilters, type Filter, type Row } from "../workloads/random-filters.js";
import type { Click } from "../workloads/workload.js";

export const USERS = 200;
export const PERIOD_MS = 3000;
const HEAD_OFFICE_ONE_IN = 50;
const SAMPLED_ROWS = 5000;
const ROWS_FOR_FILTERS = 20;
/** `roll` starts up to this many loaded dates back. */
const LONGEST_ROLL = 30;

/** These stay the same through a contract's life, so a filter on them means the same on both sides of `roll`. */
const FILTERED = ["kind", "product", "size", "principal", "opened"];

export interface Region {
  name: string;
  /** About how many it has on a date. */
  contracts: number;
  sample: Row[];
}

export interface Person {
  name: string;
  /** Undefined for head office. */
  region: Region | undefined;
}

export interface Plan {
  /** The largest first. */
  regions: Region[];
  people: Person[];
  /** In order of time. */
  questions: Question[];
}

export interface Question {
  person: Person;
  dueMs: number;
  kind: string;
  aim: Aim;
  query: { where: object };
  /** It is right only if `book` holds just the rows of `files` that pass `filters` and the person's rights. */
  sql: string;
  files: string[];
  filters: Filter[];
}

async function findRegions(db: DuckDBConnection, { files, size }: Dataset): Promise<Region[]> {
  const rows = await sampleFile(db, vocabulary.key, files.at(-1) ?? "", SAMPLED_ROWS);
  const regions = [...new Set(rows.map((row) => String(row.region)))].sort().map((name) => {
    const own = rows.filter((row) => row.region === name);
    return { name, contracts: (size * own.length) / rows.length, sample: own.slice(0, ROWS_FOR_FILTERS) };
  });
  return regions.sort((a, b) => b.contracts - a.contracts);
}

function gatherPeople(regions: Region[]): Person[] {
  return Array.from({ length: USERS }, (_, index) => ({
    name: `crowd${String(index)}`,
    region:
      index % HEAD_OFFICE_ONE_IN === HEAD_OFFICE_ONE_IN - 1 ? undefined : regions[index % regions.length],
  }));
}

function whereOf({ query }: Click): object {
  return (query as { where?: object }).where ?? {};
}

/** A click that names no date gets a range, from the first third of the dates to the last third. */
function chooseDates(
  dice: Dice,
  click: Click,
  aim: Aim,
  files: string[],
): { files: string[]; where: object } {
  if ("as_of" in whereOf(click)) {
    const days = click.name === "roll" ? [aim.earlier, aim.day] : [aim.day];
    return { files: files.filter((file) => days.includes(dateOf(file))), where: {} };
  }
  const third = Math.floor(files.length / 3);
  const range = files.slice(dice.between(0, third), files.length - dice.between(0, third));
  return { files: range, where: { as_of: { gte: dateOf(range[0] ?? ""), lte: dateOf(range.at(-1) ?? "") } } };
}

function chooseFilters(dice: Dice, click: Click, anchor: Row, sample: Row[]): Filter[] {
  // A filter would leave it too few rows for its offset.
  if (click.name === "scroll") return [];
  const isFree = (name: string) => FILTERED.includes(name) && !(name in whereOf(click));
  const dimensions = vocabulary.dimensions.filter(({ name }) => isFree(name));
  const quantities = vocabulary.quantities.filter(isFree);
  return drawFilters(dice, { ...vocabulary, dimensions, quantities }, anchor, sample);
}

function drawQuestion(
  dice: Dice,
  dataset: Dataset,
  regions: Region[],
  person: Person,
  dueMs: number,
): Question {
  const region = person.region ?? dice.pick(regions);
  const anchor = dice.pick(region.sample);
  const day = dice.between(1, dataset.files.length - 1);
  const aim = {
    day: dateOf(dataset.files[day] ?? ""),
    earlier: dateOf(dice.pick(dataset.files.slice(Math.max(0, day - LONGEST_ROLL), day))),
    region: region.name,
    borrower: String(anchor.borrower),
    offset: dice.between(0, Math.floor((person.region?.contracts ?? dataset.size) / 2)),
  };
  const click = dice.pick(portfolioClicks(aim));
  const dates = chooseDates(dice, click, aim, dataset.files);
  const filters = chooseFilters(dice, click, anchor, region.sample);
  const tests = Object.fromEntries(filters.map(({ field, test }) => [field, test]));
  const query = { ...click.query, where: { ...whereOf(click), ...dates.where, ...tests } };
  return { person, dueMs, kind: click.name, aim, query, sql: click.sql, files: dates.files, filters };
}

export async function makePlan(db: DuckDBConnection, dataset: Dataset, seconds: number): Promise<Plan> {
  const regions = await findRegions(db, dataset);
  const people = gatherPeople(regions);
  const questions = people.flatMap((person) => {
    const dice = new Dice(`${String(dataset.seed)} ${person.name}`);
    const firstMs = dice.fraction() * PERIOD_MS;
    return Array.from({ length: Math.floor((seconds * 1000) / PERIOD_MS) }, (_, turn) =>
      drawQuestion(dice, dataset, regions, person, firstMs + turn * PERIOD_MS),
    );
  });
  return { regions, people, questions: questions.sort((a, b) => a.dueMs - b.dueMs) };
}

/** What must hold of one cube after `archive`, against the calendar and a twin that was never archived. */
import { filesIn } from "../../support/files.js";
import { expect } from "../../support/index.js";
import type { Project } from "../../support/index.js";
import { monthEnd, plusDays } from "../days.js";
import type { Desk } from "../desk.js";
import { rowsOn } from "./bank.js";
import type { CubeName } from "./bank.js";
import type { Places } from "./calendar.js";
import { allRows, datesInMart, datesOfCopies, readWithoutDaybook } from "./stores.js";

export interface Scene {
  project: Project;
  ours: Desk;
  /** It may have later dates too. */
  twin: Desk;
  cube: CubeName;
  places: Places;
}

const FLOWS = ["paid", "late", "mean"];

export async function checkFiles({ project, cube, places }: Scene): Promise<void> {
  expect(datesInMart(project, cube), `the mart's files of ${cube}`).toEqual(places.mart);
  const copies = filesIn(project.path(`archive/${cube}`));
  expect(datesOfCopies(copies), `the history's files of ${cube}`).toEqual(places.history);
  const rows = await readWithoutDaybook(project.path(`archive/${cube}`));
  expect(rows, `${cube}, without daybook`).toEqual(places.history.flatMap(rowsOn));
}

export async function checkRows({ ours, cube, places }: Scene): Promise<void> {
  const same = (rows: unknown[], dates: string[], what: string) => {
    expect(rows, `${cube}, ${what}`).toEqual(dates.flatMap(rowsOn));
  };
  if (places.mart.length > 0)
    same(await ours.rows(allRows(cube, "current", { as_of: places.mart })), places.mart, "current");
  same(await ours.rows(allRows(cube, "history")), places.history, "history");
  same(await ours.rows(allRows(cube, "both")), places.both, "both");
  if (cube === "book") {
    const days = await ours.rows({ cube, by: ["as_of"], measures: ["n"] });
    expect(days, "the cube's dates").toEqual(places.mart.map((date) => [date, rowsOn(date).length]));
  }
}

async function expectAsTwin(scene: Scene, query: object, from: string, user: string, store = "current") {
  const { ours, twin, cube, places } = scene;
  const request = { cube, ...query, where: { as_of: { gte: from, lte: places.both.at(-1) } } };
  const [found, expected] = await Promise.all([
    ours.rows({ ...request, store }, user),
    twin.rows(request, user),
  ]);
  expect(found, `${user} asks ${store} ${JSON.stringify(request)}`).toEqual(expected);
}

/** Also what no summary could answer. */
export async function checkBoth(scene: Scene, user: string): Promise<void> {
  const measures = ["n", ...FLOWS, "borrowers", ...(scene.cube === "book" ? ["balance", "peak"] : [])];
  const query = { by: ["as_of.month", "bucket"], measures, totals: [[]] };
  await expectAsTwin(scene, query, scene.places.both[0] ?? "", user, "both");
}

export async function checkSummaries(scene: Scene): Promise<void> {
  const { cube, places } = scene;
  const measures = cube === "book" ? FLOWS : ["n", ...FLOWS];
  for (const user of ["admin", "north"] as const) {
    const byMonth = { by: ["as_of.month", "region", "product"], measures, totals: [["as_of.month"], []] };
    await expectAsTwin(scene, byMonth, places.months, user);
    await expectAsTwin(scene, { by: ["as_of.quarter"], measures }, places.months, user);
    await expectAsTwin(scene, { by: ["as_of.year", "product"], measures, totals: [[]] }, places.years, user);
  }
}

/** Questions that need the rows of a date that has gone, by what they are. */
function tooFine({ cube, places }: Scene, gone: string): Record<string, object> {
  const isYearly = gone < places.months;
  const start = isYearly ? `${gone.slice(0, 4)}-01-01` : `${gone.slice(0, 7)}-01`;
  const period = { as_of: { gte: start, lte: monthEnd(start, isYearly ? 11 : 0) } };
  const others = places.both.filter((date) => date >= start && date <= period.as_of.lte && date !== gone);
  const part = others.some((date) => date < gone) ? { gte: gone } : { gte: start, lte: gone };
  const hasMonths = others.some((date) => !date.startsWith(gone.slice(0, 7)));
  const onlyDay = { as_of: { gt: plusDays(gone, -1), lt: plusDays(gone, 1) } };
  return {
    "a list": { list: ["id"], dates: "all", where: period },
    "a distinct count": { measures: ["borrowers"], where: period },
    "a dropped field": { by: ["id"], measures: ["paid"], where: period },
    "a filter on a dropped field": { measures: ["paid"], where: { ...period, id: { gt: 1 } } },
    ...(others.length > 0 && {
      "one day": { measures: ["n"], where: { as_of: gone } },
      "one day, as a range": { measures: ["paid"], where: onlyDay },
      "part of a period": { measures: ["paid"], where: { as_of: part } },
      "a flow by day": { by: ["as_of"], measures: ["paid"], where: period },
    }),
    ...(isYearly &&
      hasMonths && { "a month of a year": { by: ["as_of.month"], measures: ["paid"], where: period } }),
    ...(cube === "book" && {
      "a daily maximum": { measures: ["peak"], where: period },
      "a field on that day": { by: [`bucket@${gone}`], measures: ["n"] },
      "a measure on that day": { measures: [`balance@${gone}`] },
    }),
  };
}

/** On the oldest date that has gone, the oldest that is in a summary, and the newest. */
export async function checkRefusals(scene: Scene): Promise<void> {
  const { ours, cube, places } = scene;
  const dates = [places.gone[0], places.gone.find((date) => date >= places.years), places.gone.at(-1)];
  const missed: string[] = [];
  for (const gone of new Set(dates.flatMap((date) => date ?? []))) {
    for (const [what, query] of Object.entries(tooFine(scene, gone))) {
      const answer = await ours.ask({ cube, ...query });
      const { archived, hint = "" } = answer.error ?? {};
      if (answer.status !== 409 || !archived || !/both/.test(hint) || !/restore/.test(hint))
        missed.push(`${cube}, ${what} at ${gone}: ${JSON.stringify(query)} gave ${JSON.stringify(answer)}`);
    }
  }
  expect(missed).toEqual([]);
}

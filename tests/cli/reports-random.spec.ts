/** The reports on random books, against plain SQL over the daily rows. */
import { readdirSync, statSync } from "node:fs";
import { expect, test, type Project } from "../support/index.js";
import { seeds } from "../support/seeds.js";
import { Desk } from "./desk.js";
import { Checker } from "./reports/checks.js";
import { NAMES, PEOPLE, rolesOf } from "./reports/people.js";
import { PlainBook } from "./reports/plain-book.js";
import { randomQuestion, REPORTS } from "./reports/questions.js";
import { feedOf, modelOf, QuickDice, randomBook, randomTerms, type Shape } from "./reports/random-book.js";

const SMALL: Shape = { contracts: 120, dates: 12, pace: 1 };
/** More than three blocks, on dates that lean on a base until the base changes. */
const LARGE: Shape = { contracts: 13_500, dates: 7, pace: 0.04, upheaval: 4 };

/** A date that leans takes far less room than its base. */
function expectLeaning(project: Project): void {
  const folder = project.path(".daybook/cube/book");
  const segments = readdirSync(folder).filter((name) => name.endsWith(".segment"));
  const sizes = segments.sort().map((name) => statSync(`${folder}/${name}`).size);
  const leans = sizes.map((size) => size < 0.7 * (sizes[0] ?? 0));
  expect([leans[1], leans[4], leans[5]]).toEqual([true, false, true]);
}

async function checkBook(project: Project, seed: number, shape: Shape): Promise<void> {
  const dice = new QuickDice(`book ${seed}`);
  const book = randomBook(dice, randomTerms(dice, seed + Math.floor(seed / 4)), shape);
  project.write({ "daybook.yaml": modelOf(book.terms, rolesOf(book.terms)), ...feedOf(book) });
  await project.succeed(["refresh", "--accept"]);
  if (shape === LARGE) expectLeaning(project);
  const [desk, plain] = await Promise.all([Desk.open(project, PEOPLE), PlainBook.read(book, project.folder)]);
  const checker = new Checker(dice, desk, plain);
  for (const kind of REPORTS)
    for (const name of shape === LARGE ? ["root" as const, ...dice.several(NAMES, 3)] : NAMES)
      await checker.check(name, randomQuestion(dice, kind, book.terms, plain.dates), 3);
  expect([...checker.compared.values()].filter((count) => count > 0)).toHaveLength(2 * REPORTS.length);
  plain.close();
  await desk.close();
}

for (const seed of seeds(4)) {
  const large = seed % 4 === 0;
  test(`each report of a ${large ? "large" : "small"} book equals plain SQL, seed ${seed}`, ({ project }) =>
    checkBook(project, seed, large ? LARGE : { ...SMALL, empty: seed % 4 === 3 ? 8 : undefined }));
}

/** However a home came by its dates and its model, its reports are those of a home that loaded them afresh. */
import { isDeepStrictEqual } from "node:util";
import { expect, Project, test, type Files } from "../support/index.js";
import { seeds } from "../support/seeds.js";
import { Desk } from "./desk.js";
import { NAMES, PEOPLE, rolesOf, type Name } from "./reports/people.js";
import { randomQuestion, REPORTS } from "./reports/questions.js";
import {
  feedOf,
  modelOf,
  OPTIONAL_PARTS,
  QuickDice,
  randomBook,
  randomTerms,
} from "./reports/random-book.js";

interface Asking {
  name: Name;
  request: object;
}

/** Without what tells how the dates were loaded. */
async function replyTo(desk: Desk, { name, request }: Asking): Promise<object> {
  return { ...(await desk.report(request, name)), ms: 0, version: 0, marks: undefined };
}

for (const seed of seeds(1))
  test.describe(`seed ${seed}`, () => {
    const dice = new QuickDice(`history ${seed}`);
    const terms = { ...randomTerms(dice, seed), parts: OPTIONAL_PARTS };
    const shape = { contracts: 400, dates: 7, pace: seed % 2 ? 0.15 : 1 };
    const [book, otherBook] = [randomBook(dice, terms, shape), randomBook(dice, terms, shape)];
    const dates = [...book.days.keys()];
    const model = { "daybook.yaml": modelOf(terms, rolesOf(terms)) };
    const fresh = new Map<Asking, object>();
    let home: Project;

    async function load(project: Project, files: Files): Promise<void> {
      project.write(files);
      await project.succeed(["refresh", "--accept"]);
    }

    async function expectFresh(desk: Desk, through = "9999"): Promise<void> {
      const known = [...fresh].filter(([, reply]) => "to" in reply && String(reply.to) <= through);
      expect(known.length).toBeGreaterThan(0);
      for (const [asking, reply] of known) {
        const actual = await replyTo(desk, asking);
        if (!isDeepStrictEqual(actual, reply)) expect(actual, JSON.stringify(asking)).toEqual(reply);
      }
    }

    /** Gives how many reports were refused. The others must be right. */
    async function expectFreshOrRefused(desk: Desk): Promise<number> {
      let refused = 0;
      for (const [asking, reply] of fresh) {
        const actual = await replyTo(desk, asking).catch((error: unknown) => String(error));
        if (typeof actual === "string") expect(actual).toMatch(/: 503 .*daybook refresh/);
        else if (!isDeepStrictEqual(actual, reply)) expect(actual, JSON.stringify(asking)).toEqual(reply);
        refused += Number(typeof actual === "string");
      }
      return refused;
    }

    test.beforeAll(async () => {
      home = new Project(model);
      await load(home, feedOf(book));
      const desk = await Desk.open(home, PEOPLE);
      for (const kind of REPORTS)
        for (const name of NAMES) {
          const { request, to } = randomQuestion(dice, kind, terms, dates);
          const asking = { name, request: { ...request, to } };
          fresh.set(asking, await replyTo(desk, asking));
        }
      await desk.close();
    });

    test.afterAll(() => home.dispose());

    test("a report knows nothing of later dates", async ({ project }) => {
      await load(project, { ...model, ...feedOf(book, dates.slice(0, 4)) });
      await expectFresh(await Desk.open(project, PEOPLE), dates[3]);
    });

    test("dates may be loaded in any order, and corrected", async ({ project }) => {
      const wrongRows = [...otherBook.days.values()];
      const [scrambled = "", dented = ""] = dice.several(dates, 2);
      const faulty = new Map(book.days).set(scrambled, wrongRows[2] ?? []);
      faulty.set(
        dented,
        (book.days.get(dented) ?? []).slice(9).map((row, at) => (at % 40 ? row : { ...row, dpd: 99 })),
      );
      const order = dice.several(dates, dates.length);
      project.write(model);
      for (const batch of [order.slice(0, 2), order.slice(2, 3), order.slice(3)])
        await load(project, feedOf({ terms, days: faulty }, batch));
      const desk = await Desk.open(project, PEOPLE);
      await load(project, feedOf(book, [dented]));
      await load(project, feedOf(book, [scrambled]));
      await expectFresh(desk);
    });

    test("a changed role or `loans:` gives no wrong figure before refresh, and the right ones after", async ({
      project,
    }) => {
      const openRoles = Object.fromEntries(Object.keys(rolesOf(terms)).map((name) => [name, { book: {} }]));
      const earlierModels = [
        modelOf(terms, openRoles),
        modelOf({ ...terms, parts: ["principal"] }, rolesOf(terms)),
        modelOf({ ...terms, edges: [0, 20, 45] }, rolesOf({ ...terms, edges: [0, 20, 45] })),
      ];
      let desk: Desk | undefined;
      for (const earlier of earlierModels) {
        await load(project, { "daybook.yaml": earlier, ...feedOf(book) });
        desk ??= await Desk.open(project, PEOPLE);
        await desk.query({ measures: ["contracts"] }, "root");
        project.write(model);
        expect(await expectFreshOrRefused(desk)).toBeGreaterThan(0);
        await project.succeed(["refresh"]);
        await expectFresh(desk);
      }
    });
  });

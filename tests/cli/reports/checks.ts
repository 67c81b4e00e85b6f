/** Holds a report, and the contracts behind its figures, against the plain version. */
import type { Dice } from "../../../bench/workloads/dice.js";
import { expect } from "../../support/index.js";
import { linesOf, type Desk, type Lines, type Report } from "../desk.js";
import { PEOPLE, randomFilter, type Name, type Person } from "./people.js";
import type { Figure, Line, PlainBook, Tables } from "./plain-book.js";
import type { Question } from "./questions.js";

const NAMING = ["from", "step", "line", "cohort", "member", "age", "opening", "outcome", "closing", "reason"];
const TOLERANCE = 1e-6;
const people: Record<Name, Person> = PEOPLE;

function agrees(actual: unknown, plain: unknown): boolean {
  if (typeof plain === "string")
    return typeof actual === "number" ? String(actual) === plain : actual === plain;
  if (typeof plain !== "number" || typeof actual !== "number") return actual === plain;
  return Math.abs(actual - plain) <= TOLERANCE * Math.max(1e-3, Math.abs(plain));
}

/** Fails with the first lines that differ. A plain check is much quicker than `expect` on each cell. */
function expectLines(actual: Line[], plain: Line[], what: string): void {
  const same = (a: Line = {}, b: Line = {}) =>
    Object.keys({ ...a, ...b }).every((name) => agrees(a[name], b[name]));
  const at = (actual.length > plain.length ? actual : plain).findIndex(
    (_, at) => !same(actual[at], plain[at]),
  );
  if (at < 0) return;
  const [got, wanted] = [actual, plain].map((lines) => JSON.stringify(lines.slice(at, at + 2)));
  throw new Error(
    `${what}\nline ${at}, of ${actual.length} for ${plain.length}\n  got ${got}\nplain ${wanted}`,
  );
}

function inOrder(lines: Line[]): Line[] {
  const nameOf = (line: Line) => [...NAMING, "change"].map((name) => String(line[name])).join();
  return lines
    .map((line) => ({ line, name: nameOf(line) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ line }) => line);
}

function expectDescending(sizes: number[], what: string): void {
  const rises = sizes.some((size, at) => size > (sizes[at - 1] ?? Infinity) + 1e-9);
  if (rises) throw new Error(`${what}: out of order: ${sizes.join()}`);
}

const units = (amount: unknown) => BigInt(String(amount).replace(".", ""));

/** Checks what the plain tables cannot say, and leaves them only the members that are shown. */
function checkBridge(reply: Report, plain: Tables, { settings }: Question, what: string): void {
  const steps = linesOf(reply.tables.steps);
  const sum = steps.slice(0, -1).reduce((sum, { amount }) => sum + units(amount), 0n);
  expect([steps.at(-1)?.step, units(steps.at(-1)?.amount)], what).toEqual(["closing", sum]);

  const [members, all] = [linesOf(reply.tables.members), plain.members ?? []];
  const size = (line: Line) => Math.abs(Number(settings.explain === "par" ? line.par_effect : line.change));
  const isShown = (line: Line) => members.some(({ member }) => member === line.member);
  const largestOther = Math.max(0, ...all.filter((line) => !isShown(line)).map(size));
  expectDescending([...members.map(size), largestOther], what);
  expect(members.length, what).toBe(Math.min(all.length, Number(settings.limit ?? 10)));
  plain.members = all.filter(isShown);
}

/** A step or a kind of change may be listed with no contracts, where SQL has no group. */
const withContracts = (lines: Lines) => lines.filter((line) => line.contracts !== 0);

function checkTables(reply: Report, plain: Tables, question: Question, what: string): void {
  if (question.kind === "bridge") checkBridge(reply, plain, question, what);
  if (question.kind === "managers") {
    const lows = linesOf(reply.tables.members).map((line) => Number(line.ratio_low ?? -1));
    expectDescending(lows, what);
  }
  for (const [name, lines] of Object.entries(plain)) {
    const actual = withContracts(linesOf(reply.tables[name]));
    const ordered = name === "contracts" || name === "months" || name === "rates";
    expectLines(
      ordered ? actual : inOrder(actual),
      ordered ? lines : inOrder(lines),
      `${what}\ntable ${name}`,
    );
  }
}

export class Checker {
  /** How many lines and contracts were compared, by report. */
  readonly compared = new Map<string, number>();

  constructor(
    private readonly dice: Dice,
    private readonly desk: Desk,
    private readonly book: PlainBook,
  ) {}

  private count(name: string, more: number): void {
    this.compared.set(name, (this.compared.get(name) ?? 0) + more);
  }

  /** Checks the report, and up to `drills` of its figures. */
  async check(name: Name, question: Question, drills: number): Promise<void> {
    const { kind, filter, to, request, settings } = question;
    const { sees, singly = sees, singlyInEvents = singly } = people[name];
    const listed = await this.book.seenThrough(singly, singlyInEvents);
    const isDetail = kind === "worklist" || filter.identifies === true || settings.by === "borrower";
    const shown = isDetail ? listed : await this.book.seenThrough(sees);
    const reply = await this.desk.report(request, name);
    const answerFor = (seen: string) => question.answer(this.book, { seen, slice: filter.sql, to }, reply);

    const answer = await answerFor(shown);
    checkTables(reply, answer.tables, question, `${name} asked ${JSON.stringify(request)}`);
    this.count(kind, Object.values(answer.tables).flat().length);
    if (drills === 0) return;
    const { figures } = shown === listed ? answer : await answerFor(listed);
    for (const figure of this.dice.several(figures, drills)) await this.checkBehind(name, question, figure);
  }

  /** Lists the contracts or sums them, under a filter of the outer query's own. */
  private async checkBehind(name: Name, question: Question, { figure, rows }: Figure): Promise<void> {
    const { dice, book } = this;
    const { sees, singly = sees } = people[name];
    const { where, define, sql } = randomFilter(dice, book.terms, 0.3);
    const source = `(FROM book SEMI JOIN (${rows}) USING (id, as_of) WHERE ${sql})`;
    const compare = async (outer: object, plain: string) => {
      const query = { ...outer, where, define, behind: { ...question.request, figure } };
      const lines = linesOf(await this.desk.query(query, name)).map((line) => {
        const entries = Object.entries(line).map(([column, cell]) => [
          column,
          typeof cell === "object" && cell ? cell.is : cell,
        ]);
        return Object.fromEntries(entries) as Line;
      });
      expectLines(lines, await book.lines(plain), `${name} asked ${JSON.stringify(query)}`);
      this.count(`behind ${question.kind}`, lines.length);
    };
    if (dice.chance(0.3)) {
      const sums = "SELECT region, count(*) AS contracts, sum(balance) AS balance";
      await compare(
        { by: ["region"], measures: ["contracts", "balance"] },
        `${sums} FROM ${source} GROUP BY 1 ORDER BY 1`,
      );
      return;
    }
    const [key, other] = [book.terms.key, dice.pick(book.dates)];
    const order = dice.pick([[], ["-balance"]]);
    await compare(
      { list: ["as_of", ...key, "balance", `dpd@${other}`], order, limit: 300 },
      `SELECT as_of, ${key.join()}, balance,
         CASE WHEN visible THEN later::TEXT WHEN NOT visible THEN 'moved' ELSE 'absent' END AS "dpd@${other}"
       FROM ${source} LEFT JOIN (
         SELECT id, visible, dpd AS later FROM ${await book.seenThrough(singly)} WHERE as_of = '${other}') USING (id)
       ORDER BY ${order.length ? "balance DESC," : ""} as_of, ${key.join()} LIMIT 300`,
    );
  }
}

/** Whether the crowd's answers were right. Each must fit one of the corrected date's two versions as a whole. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { findDifference, findUnorderedDifference, MOVED, type Answer } from "../answers.js";
import type { Corrector, Version } from "../correction.js";
import type { Response } from "../engines/connection.js";
import { toAnswer } from "../engines/duckdb.js";
import { say } from "../progress.js";
import { quoted } from "../sql.js";
import type { Browser } from "./browser.js";
import type { Question } from "./plan.js";

export interface Answered {
  question: Question;
  response: Response;
}

export interface Checks {
  wrong: string[];
  checkedByAdmin: number;
  checkedByDuckdb: number;
  /** The answers that had no rows, and rightly. */
  empty: number;
}

/** For them, a contract that is in another region on the later date has moved. */
function isRegionalRoll({ kind, person }: Question): boolean {
  return kind === "roll" && person.region !== undefined;
}

export function describeQuestion({ kind, person, query }: Question): string {
  return `${kind} by ${person.region?.name ?? "head office"}, ${JSON.stringify(query)}`;
}

function read(response: Response): Answer {
  if (!response.ok) throw new Error(`daybook refused a check: ${response.text()}`);
  return JSON.parse(response.text()) as Answer;
}

function compare(question: Question, ours: Answer, expected: Answer): string | undefined {
  if (ours.rows.length + expected.rows.length === 0) return undefined;
  return (isRegionalRoll(question) ? findUnorderedDifference : findDifference)(ours, expected);
}

async function askAdmin(admin: Browser, question: Question): Promise<Answer> {
  const { query, person, aim } = question;
  const ask = async (tests: object, change: object = {}) => {
    const request = { ...query, where: { ...query.where, ...tests }, ...change, skip: ["cache"] };
    return read(await admin.send("POST", "/api/v1/query", JSON.stringify(request)));
  };
  if (!person.region) return ask({});
  const region = person.region.name;
  if (!isRegionalRoll(question)) return ask({ region });

  const [later, visible] = [`region@${aim.day}`, [region, { is: "absent" }]];
  const stayed = await ask({ region, [later]: visible });
  const left = await ask({ region, [later]: { not: visible } }, { by: ["bucket"] });
  const moved = left.rows.map((row) => [...row.slice(0, 1), MOVED, ...row.slice(1)]);
  return { ...stayed, rows: [...stayed.rows, ...moved] };
}

/** The person's rights are written here by hand, and owe nothing to daybook's roles. */
function bookSql(question: Question, files: string[]): string {
  const { person, filters, aim } = question;
  const rights = person.region ? `region = '${person.region.name}'` : "true";
  const [bucket, seen] = isRegionalRoll(question)
    ? [`CASE WHEN ${rights} THEN bucket ELSE '${MOVED.is}' END`, `(${rights} OR as_of = DATE '${aim.day}')`]
    : ["bucket::bucket", rights];
  const list = files.map(quoted).join(", ");
  const tests = [seen, ...filters.map(({ sql }) => sql)].join(" AND ");
  return `SELECT * REPLACE (${bucket} AS bucket) FROM with_bands([${list}]) WHERE ${tests}`;
}

export class Checker {
  private readonly versions = new Map<Answered, Version>();
  private readonly checks: Checks = { wrong: [], checkedByAdmin: 0, checkedByDuckdb: 0, empty: 0 };

  constructor(
    private readonly all: Answered[],
    private readonly corrector: Corrector,
  ) {}

  /** Every answer. This leaves the original version published. */
  async checkByAdmin(admin: Browser): Promise<void> {
    say(`Checking ${String(this.all.length)} answers against an administrator's`);
    for (const version of ["corrected", "original"] as const) {
      await this.corrector.publish(version);
      for (const answered of this.all.filter((each) => !this.versions.has(each))) {
        const { question, response } = answered;
        const ours = read(response);
        const difference = compare(question, ours, await askAdmin(admin, question));
        if (!difference) this.versions.set(answered, version);
        if (!difference && ours.rows.length === 0) this.checks.empty++;
        if (difference && version === "original") this.blame(question, "an administrator", difference);
      }
    }
    this.checks.checkedByAdmin = this.all.length;
  }

  /** Each kind of click by each role gets one turn at least, and then an even share of the time. */
  async checkByDuckdb(db: DuckDBConnection, seconds: number): Promise<void> {
    say(`Checking answers against DuckDB for ${String(seconds)} seconds`);
    const groups = new Map<string, { waiting: Answered[]; spentMs: number }>();
    for (const answered of this.all) {
      const key = `${answered.question.kind} ${String(!answered.question.person.region)}`;
      const group = groups.get(key) ?? { waiting: [], spentMs: 0 };
      group.waiting.push(answered);
      groups.set(key, group);
    }
    const deadline = performance.now() + seconds * 1000;
    for (;;) {
      const open = [...groups.values()].filter(({ waiting }) => waiting.length > 0);
      const [group] = open.sort((a, b) => a.spentMs - b.spentMs);
      const started = performance.now();
      const [answered] = group?.waiting.splice(Math.floor(group.waiting.length / 2), 1) ?? [];
      if (!group || !answered || (group.spentMs > 0 && started > deadline)) return;
      await this.checkOneByDuckdb(db, answered);
      group.spentMs += performance.now() - started;
    }
  }

  get result(): Checks {
    return this.checks;
  }

  private async checkOneByDuckdb(db: DuckDBConnection, answered: Answered): Promise<void> {
    const { question, response } = answered;
    const { original, corrected } = this.corrector;
    const version = this.versions.get(answered) === "corrected" ? corrected : original;
    const files = question.files.map((file) => (file === original ? version : file));
    const sql = `WITH book AS NOT MATERIALIZED (${bookSql(question, files)}) ${question.sql}`;
    const difference = compare(question, read(response), await toAnswer(await db.run(sql)));
    if (difference) this.blame(question, "DuckDB", difference);
    this.checks.checkedByDuckdb++;
  }

  private blame(question: Question, source: string, difference: string): void {
    this.checks.wrong.push(`${describeQuestion(question)}, against ${source}: ${difference}`);
  }
}

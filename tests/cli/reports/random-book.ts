/** A seeded book of loans, with everything untidy that a feed may hold. */
import { Dice } from "../../../bench/workloads/dice.js";
import type { Files } from "../../support/index.js";
import { dateOf, dayOf, monthEnd, plusDays } from "../days.js";

/** A large book takes a million throws, which is too many to hash. */
export class QuickDice extends Dice {
  private state = Math.floor(super.fraction() * 2 ** 32) || 1;

  override fraction(): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }
}

export interface Shape {
  contracts: number;
  dates: number;
  /** Scales the chance of every change. Near 0, each date leans on a base. */
  pace: number;
  /** The index of a date on which a quarter of the book is replaced. */
  upheaval?: number;
  /** The index of a date with no rows. */
  empty?: number;
}

/** What the model says of the book. */
export interface Terms {
  key: string[];
  numbers: "text" | "integer";
  money: string;
  everLate: "integer" | "boolean";
  /** The lower bounds of the buckets. */
  edges: number[];
  /** The optional parts that `loans:` names. */
  parts: string[];
  closedBy: "flag" | "status";
}

export const REGIONS = ["North", "South", "West"];
export const MANAGERS = ["Ann", "Bob", "Cy", "Di", "Ed"];
const PRODUCTS = ["Auto", "Cash", "Home"];
export const OPTIONAL_PARTS = ["principal", "product", "issued_by", "ever_late", "closed", "exit_reason"];
const REASONS = ["Repaid", "Sold", "Written off"];

export function columnsOf(terms: Terms) {
  return {
    kind: "text",
    desk: "integer",
    no: terms.numbers,
    borrower: "text",
    region: "text",
    manager: "text",
    issued_by: "text",
    product: "text",
    opened: "date",
    principal: terms.money,
    balance: terms.money,
    overdue: terms.money,
    dpd: "integer",
    ever_late: terms.everLate,
    closed: "boolean",
    status: "text",
    exit_reason: "text",
  };
}

type Row = Record<keyof ReturnType<typeof columnsOf>, string | number | boolean | null>;

export interface Book {
  terms: Terms;
  /** The rows of each date, oldest first. */
  days: Map<string, Row[]>;
}

export function randomTerms(dice: Dice, round: number): Terms {
  return {
    key: round % 2 ? ["kind", "no"] : ["no"],
    numbers: round % 4 < 2 ? "text" : "integer",
    money: dice.chance(0.8) ? "decimal(18,2)" : "integer",
    everLate: round % 3 ? "integer" : "boolean",
    edges: dice.pick([
      [0, 1, 31, 61, 91],
      [1, 31, 91],
      [0, 8, 31],
    ]),
    parts: OPTIONAL_PARTS.filter(() => dice.chance(0.75)),
    closedBy: dice.pick(["flag", "status"]),
  };
}

function randomDates(dice: Dice, count: number): string[] {
  let date = plusDays("2025-10-01", dice.pick([0, 30, dice.between(0, 120)]));
  return Array.from({ length: count }, (_, index) => {
    const gap = dice.pick([1, 1, 3, 7, 7, 14, 30, 31, 45]);
    if (index > 0) date = dice.chance(0.3) ? monthEnd(plusDays(date, 1)) : plusDays(date, gap);
    return date;
  });
}

/** One contract's life. Amounts are in the smallest unit. */
class Contract {
  private readonly row: Row;
  private balance: number;
  private missedDue: number | undefined;
  private worst = 0;
  private away = 0;

  constructor(
    private readonly dice: Dice,
    private readonly terms: Terms,
    private readonly pace: number,
    serial: number,
    private day: number,
    age: number,
  ) {
    const manager = this.maybe(dice.pick(MANAGERS));
    this.balance = dice.chance(0.2) ? 100_000 : dice.between(1, 500_000);
    if (dice.chance(0.2)) this.missedDue = day - dice.between(1, Math.max(1, Math.min(age, 150)));
    if (age > 60 && dice.chance(0.2)) this.worst = dice.between(1, 120);
    this.row = {
      desk: serial % 5,
      kind: serial % 2 ? "Card" : "Loan",
      no: this.numberOf(terms.key.length > 1 ? serial >> 1 : serial),
      borrower: this.maybe(`B${dice.between(0, Math.ceil(serial / 2))}`),
      region: this.maybe(dice.pick(REGIONS)),
      manager,
      issued_by: dice.chance(0.7) ? manager : this.maybe(dice.pick([...MANAGERS, "Flo"])),
      product: this.maybe(dice.pick(PRODUCTS)),
      opened: this.maybe(dateOf(day - age)),
      principal: this.maybe(this.money(this.balance + dice.between(0, 50_000))),
      ...{ balance: null, overdue: null, dpd: null, ever_late: null },
      ...{ closed: this.maybe(false), status: this.maybe("Open"), exit_reason: null },
    };
    if (this.happens(0.03)) this.close();
  }

  /** Integers are dense, sparse, negative, or beyond what a double holds. */
  private numberOf(serial: number): string {
    if (this.terms.numbers === "text") return `C${(serial * 7919) % 100_003}`;
    const spread = [1n, 1_000_003n, -977n, 90_071_992_547_409n][serial % 4] ?? 1n;
    return String(BigInt(serial) * spread);
  }

  private maybe<Value>(value: Value): Value | null {
    return this.dice.chance(0.05) ? null : value;
  }

  private happens(chance: number): boolean {
    return this.dice.chance(chance * this.pace);
  }

  private money(units: number): string {
    return this.terms.money === "integer" ? String(Math.round(units / 100)) : (units / 100).toFixed(2);
  }

  private close(): void {
    const status = this.dice.pick(REASONS);
    Object.assign(this.row, { closed: true, status, exit_reason: this.dice.chance(0.8) ? status : null });
    if (this.dice.chance(0.7)) this.balance = 0;
    if (this.dice.chance(0.6)) this.missedDue = undefined;
  }

  leave(): void {
    this.away = Infinity;
  }

  private fallBehindOrPay(gap: number): void {
    const { dice, day, missedDue } = this;
    if (missedDue === undefined) {
      if (this.happens(0.15)) this.missedDue = day - dice.between(1, dice.chance(0.85) ? gap : 100);
      else if (this.happens(0.03)) this.worst = Math.max(this.worst, dice.between(1, 40));
    } else if (this.happens(0.2)) this.missedDue = undefined;
    else if (this.happens(0.15)) this.missedDue = dice.between(missedDue, day - 1);
    else if (this.happens(0.08))
      this.missedDue = missedDue + gap; // Frozen days past due.
    else if (this.happens(0.05)) this.missedDue = day - dice.between(1, gap);
  }

  private changeHands(): void {
    const { dice, row } = this;
    if (this.happens(0.08)) row.region = this.maybe(dice.pick(REGIONS));
    if (this.happens(0.08)) row.manager = this.maybe(dice.pick([...MANAGERS, "Gus"]));
    if (this.happens(0.03)) row.desk = dice.between(0, 4);
    if (this.happens(0.02)) row.product = this.maybe(dice.pick(PRODUCTS));
    if (this.happens(0.02)) row.borrower = this.maybe(`B${dice.between(0, 20)}`);
    if (this.happens(0.01)) row.opened = this.maybe(dateOf(this.day - dice.between(0, 90)));
    if (this.happens(0.03)) row.exit_reason = this.maybe(dice.pick(REASONS));
  }

  private advance(day: number): void {
    const { dice, row } = this;
    const gap = day - this.day;
    this.day = day;
    if (this.away > 0) this.away--;
    else if (this.happens(0.06)) this.away = dice.pick([1, 2, Infinity]);
    if (row.closed) {
      if (this.happens(0.3)) this.leave();
      else if (this.happens(0.1)) Object.assign(row, { closed: false, status: "Open", exit_reason: null });
      return;
    }
    this.fallBehindOrPay(gap);
    this.changeHands();
    if (this.happens(0.5)) this.balance += dice.between(-60_000, 30_000);
    if (this.happens(0.04)) this.close();
  }

  /** Days must be asked for in order. */
  rowOn(day: number): Row[] {
    if (day > this.day) this.advance(day);
    const ahead = this.happens(0.05) ? -this.dice.between(1, 20) : 0;
    const dpd = this.missedDue === undefined ? ahead : day - this.missedDue;
    this.worst = Math.max(this.worst, dpd);
    if (this.away > 0) return [];
    const everLate = this.terms.everLate === "integer" ? this.worst : this.worst > 0;
    const figures = {
      dpd: this.happens(0.05) ? this.dice.pick([null, null, null, null, 999, 9_999_999]) : dpd,
      balance: this.happens(0.03) ? null : this.money(this.balance),
      overdue: this.money(Math.max(dpd, 0) * 150),
      ever_late: this.happens(0.03) ? null : everLate,
    };
    return [{ ...this.row, ...figures }];
  }
}

export function randomBook(dice: Dice, terms: Terms, shape: Shape): Book {
  const contracts: Contract[] = [];
  const days = new Map<string, Row[]>();
  let before: number | undefined;
  for (const [index, date] of randomDates(dice, shape.dates).entries()) {
    const day = dayOf(date);
    const upheaval = index === shape.upheaval;
    if (upheaval) for (const contract of contracts) if (dice.chance(0.25)) contract.leave();
    const share = before === undefined ? 1 : upheaval ? 0.25 : 0.2 * shape.pace * dice.fraction();
    for (let count = 0; count < shape.contracts * share; count++) {
      const age = dice.between(0, before === undefined || dice.chance(0.1) ? 300 : day - before - 1);
      contracts.push(new Contract(dice, terms, shape.pace, contracts.length, day, age));
    }
    const rows = contracts.flatMap((contract) => contract.rowOn(day));
    days.set(date, index === shape.empty ? [] : rows);
    before = day;
  }
  return { terms, days };
}

/** The lowest label is of the band below the first edge. */
export const labelsOf = (terms: Terms) => ["Below", ...terms.edges.map((edge) => `From ${edge}`)];

export function modelOf(terms: Terms, roles: object): string {
  const parts = ["borrower", "dpd", "balance", "bucket", "opened", "manager", "overdue", ...terms.parts];
  const closed = terms.closedBy === "status" ? { status: REASONS } : "closed";
  const book = {
    kind: "snapshots",
    date: "as_of",
    key: terms.key,
    identifying: ["no"],
    columns: { as_of: "date", ...columnsOf(terms) },
    feeds: { loans: { files: "in/{date}.csv" } },
    bands: { bucket: { of: "dpd", from: terms.edges, labels: labelsOf(terms) } },
    hierarchies: { office: ["region", "manager"] },
    measures: { contracts: { count: "rows" }, balance: { sum: "balance" } },
    loans: Object.fromEntries(parts.map((part) => [part, part === "closed" ? closed : part])),
  };
  return JSON.stringify({ cubes: { book }, roles }, null, 1);
}

export function feedOf(book: Book, dates = [...book.days.keys()]): Files {
  const names = Object.keys(columnsOf(book.terms)) as (keyof Row)[];
  const lineOf = (row: Row) => `${names.map((name) => row[name]).join(",")}\n`;
  const fileOf = (date: string) => `${names.join(",")}\n${(book.days.get(date) ?? []).map(lineOf).join("")}`;
  return Object.fromEntries(dates.map((date) => [`in/${date}.csv`, fileOf(date)]));
}

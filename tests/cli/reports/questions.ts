/** Random requests for the five reports, each with the way to its plain answer. */
import type { Dice } from "../../../bench/workloads/dice.js";
import { monthBefore, plusDays } from "../days.js";
import { linesOf, type Report } from "../desk.js";
import { randomFilter, type Filter } from "./people.js";
import type { Answer, PlainBook, Scope } from "./plain-book.js";
import { plainManagers, plainVintage } from "./plain-lending.js";
import { plainBridge, plainRoll } from "./plain-movement.js";
import { plainWorklist } from "./plain-worklist.js";
import type { Terms } from "./random-book.js";

export const REPORTS = ["roll", "bridge", "vintage", "managers", "worklist"] as const;
type Kind = (typeof REPORTS)[number];

interface Particulars {
  /** Keys that are undefined are left to their defaults. */
  settings: Record<string, string | number | undefined>;
  /** The reply only says which members a bridge shows, since ties may fall either way. */
  answer(book: PlainBook, scope: Scope, reply: Report): Promise<Answer>;
}

export interface Question extends Particulars {
  kind: Kind;
  to: string;
  filter: Filter;
  request: object;
}

const FIELDS = ["region", "manager", "product", "kind", "bucket", "borrower", "issued_by"];

function monthAgo(earlier: string[], to: string): string {
  return earlier.filter((date) => date <= monthBefore(to)).at(-1) ?? earlier[0] ?? "";
}

function particulars(dice: Dice, kind: Kind, earlier: string[], to: string): Particulars {
  const often = <Value>(value: Value) => (dice.chance(0.75) ? value : undefined);
  const from = often(dice.pick(earlier));
  const issuedFrom = dice.chance(0.3) ? plusDays(to, -dice.between(0, 300)) : undefined;
  const late = often(dice.pick([0, 0, 5, 30, 60, dice.between(1, 100)]));
  const par = often(dice.pick([0, 7, 90]));
  const by = dice.chance(0.5) ? dice.pick(FIELDS) : undefined;
  switch (kind) {
    case "roll": {
      const months = dice.chance(0.2) ? undefined : dice.between(1, 2);
      return {
        settings: { from, months },
        answer: (book, scope) => plainRoll(book, scope, from ?? monthAgo(earlier, to), months ?? 12),
      };
    }
    case "bridge":
      return {
        settings: {
          from,
          by,
          par,
          explain: often(dice.pick(["balance", "par"])),
          limit: often(dice.between(1, 4)),
        },
        answer: (book, scope, reply) => {
          const shown = linesOf(reply.tables.members).map(({ member }) => member);
          const start = from ?? monthAgo(earlier, to);
          return plainBridge(book, scope, { from: start, by: by ?? "region", par: par ?? 30, shown });
        },
      };
    case "vintage": {
      const period = often(dice.pick(["month", "quarter"]));
      const limit = by && dice.chance(0.4) ? dice.between(1, 3) : undefined;
      return {
        settings: { from: issuedFrom, late, period, by, limit },
        answer: (book, scope) =>
          plainVintage(book, scope, {
            from: issuedFrom,
            late: late ?? 30,
            period: period ?? "month",
            by,
            limit,
          }),
      };
    }
    case "managers":
      return {
        settings: { from: issuedFrom, late, par, by },
        answer: (book, scope) =>
          plainManagers(book, scope, {
            from: issuedFrom,
            late: late ?? 90,
            par: par ?? 30,
            by: by ?? "manager",
          }),
      };
    case "worklist": {
      const change = dice.chance(0.3) ? dice.pick(["fell_late", "relapsed", "worse"]) : undefined;
      const page = { offset: dice.pick([0, 0, 3]), limit: dice.pick([5, 1000, 1000]), change };
      return {
        settings: { from, ...page },
        answer: (book, scope) => plainWorklist(book, scope, { from: from ?? earlier.at(-1) ?? "", ...page }),
      };
    }
  }
}

export function randomQuestion(dice: Dice, kind: Kind, terms: Terms, dates: string[]): Question {
  const latest = dice.chance(0.3);
  const place = latest ? dates.length - 1 : dice.between(1, dates.length - 1);
  const to = dates[place] ?? "";
  const filter = randomFilter(dice, terms, 0.65);
  const rest = particulars(dice, kind, dates.slice(0, place), to);
  const request = {
    report: kind,
    to: latest ? undefined : to,
    where: filter.where,
    define: filter.define,
    ...rest.settings,
  };
  return { kind, to, filter, request, ...rest };
}

/** The words of each report. Its `terms` are its figures' names and definitions. */
import { counted, number } from "./number";

const terms = <Name extends string>(all: Record<Name, [name: string, meaning: string]>) => all;

const PAR = "The whole balance of the contracts more than so many days late, over the whole balance.";

export const roll = {
  about: "Follows the contracts of each bucket from one date to wherever they are on another.",
  terms: terms({
    opening: [
      "Opening",
      "The contracts in the book, and in your filters, on the first date. Every balance is of that date.",
    ],
    cell: [
      "A cell",
      "The part of a row that is in the column’s bucket on the second date. Orange is worse, and blue better.",
    ],
    left: [
      "Left the book",
      "Gone from the feed or closed, by the reason given. They stay in the row’s total, and are no cure.",
    ],
    moved: ["Moved", "Still in the book, but outside the part that your roles show."],
    cure: ["Cure", "The share of a late bucket that became current."],
    forward: ["Roll-forward", "The share of a bucket that reached a worse one."],
    exit: ["Exit", "The share of a bucket that left the book."],
    new: [
      "New contracts",
      "Not in the book on the first date. They count at their closing balance, and are in no rate.",
    ],
  }),
  outcomes: {
    cured: "Cured",
    better: "Better",
    same: "Same bucket",
    worse: "Rolled forward",
    unknown: "Lateness unknown",
    exit: "Left the book",
    moved: "Moved",
    new: "New",
  },
  bases: { count: "Count", balance: "Balance" },
  showAs: "Show as",
  shown: { shares: "Shares", amounts: "Amounts" },
  matrix: "Roll matrix",
  opening: { count: "Contracts", balance: "Opening balance" },
  openingBucket: "Opening bucket",
  bucketOn: (day: string) => `Bucket on ${day}`,
  noReason: "Reason unknown",
  outOfSight: "Out of sight",
  rates: "Rates",
  byMonth: "Month by month",
  month: "Month",
  months: "Period",
  noMonths: "No two loaded dates are a month apart",
};

export const bridge = {
  about: "Explains the change in the balance between two dates. The steps add up to the cent.",
  terms: terms({
    opening: ["Opening", "The balance of the contracts in your filters on the first date."],
    new: ["New", "The closing balance of contracts that were not in the book on the first date."],
    transfers: [
      "Transfers",
      "Contracts that moved into or out of your filters, or your sight, at their opening balance.",
    ],
    increases: [
      "Increases, decreases",
      "What the balance of each contract that stayed, or moved in, rose or fell by.",
    ],
    exits: ["Exits", "The opening balance of contracts that are gone or closed, by the reason given."],
    closing: ["Closing", "The balance of the contracts in your filters on the second date."],
    change: ["Change", "The closing balance less the opening one."],
    par: ["PAR", PAR],
    par_effect: [
      "Effect on PAR",
      "The member’s part of the change in the whole PAR. One that grows with a clean book lowers it.",
    ],
  }),
  steps: {
    opening: "Opening",
    new: "New",
    transfers_in: "Transfers in",
    increases: "Increases",
    decreases: "Decreases",
    exits: "Exits",
    transfers_out: "Transfers out",
    closing: "Closing",
  },
  waterfall: "From the opening balance to the closing",
  cutAxis: "The axis does not start at zero",
  members: "Members that explain the change",
  by: "Explain by",
  explain: "Rank by",
  explains: { balance: "Change in balance", par: "Change in PAR" },
  others: (members: number) => `Others (${number(members)})`,
  keepOnly: (member: string) => `Keep only ${member}`,
  keepHint: "Click a member to make it the filter.",
};

export const vintage = {
  about: "Groups contracts by when they were issued, and shows how many have ever been late at each age.",
  terms: terms({
    cohort: [
      "Cohort",
      "The contracts issued in one month or quarter. Filters and splits read each contract’s first row.",
    ],
    issued: ["Issued", "The cohort’s original count or amount. It does not shrink as contracts close."],
    age: [
      "Months on book",
      "Calendar months since the month of issue. A cohort shows only the ages that it has reached.",
    ],
    share: [
      "Ever late",
      "The share of what was issued that has been late by this age. A cure does not lower it.",
    ],
    open: ["Open age", "Its month has not ended, so the figure may still rise."],
    incomplete: [
      "Incomplete",
      "Issued before the first loaded date, so the contracts that had closed by then are missing.",
    ],
  }),
  by: "Split by",
  unsplit: "Nothing",
  period: "Cohorts by",
  periods: { month: "Month", quarter: "Quarter" },
  bases: { count: "Count", amount: "Amount" },
  issued: { count: "Contracts", amount: "Amount" },
  shown: { curves: "Curves", triangle: "Triangle" },
  heading: (days: number) => `Share ever more than ${number(days)} days late, by months on book`,
  curves: "Cohorts",
  triangle: "Vintage triangle",
  incomplete: "incomplete",
  openMark: "*",
  dashed: "Dashed: an incomplete cohort.",
  dotted: "Dotted: a month that has not ended.",
  starred: "* The month has not ended.",
  pointName: (cohort: string, age: number, isIncomplete: boolean, isOpen: boolean) =>
    `${cohort}${isIncomplete ? " (incomplete)" : ""}, month ${number(age)}${isOpen ? " so far" : ""}`,
  outOf: (part: string, whole: string) => `${part} of ${whole}`,
  lateBy: (days: number, age: number) => `Over ${number(days)} days late by month ${number(age)}`,
};

export const managers = {
  about:
    "Judges each manager, or any other field, on what they issued, beside the same products and months of issue.",
  terms: terms({
    verdict: [
      "Verdict",
      "Worse or better if the interval leaves out 1. One in forty sound members is worse by chance.",
    ],
    ratio: [
      "Ratio",
      "The contracts that have ever been late, over the number expected. At 1 they lend like everyone else.",
    ],
    interval: [
      "95% interval",
      "Where the true ratio is likely to lie. The upright line is 1, and the ends are an eighth and 8.",
    ],
    funnel: [
      "Funnel plot",
      "Each member’s ratio against its expected number. Chance alone rarely puts a dot outside the limits.",
    ],
    issued: ["Issued", "The ranked contracts that they issued, whoever holds them now."],
    amount: ["Amount", "What those contracts were issued for."],
    late: [
      "Ever late",
      "Those that have ever been more days late than the setting, even if cured or closed since.",
    ],
    late_share: ["Late share", "Ever late, over issued."],
    expected: [
      "Expected",
      "How many would be late at the rates of the same products and months of issue, across all that you may see.",
    ],
    expected_share: ["Expected share", "The number expected, over issued."],
    early_share: [
      "Early default",
      "Of contracts over 45 days old, the share late on a sum that fell due within 45 days of issue.",
    ],
    outstanding: ["Still open", "Those that they issued and are still in the book, whoever holds them."],
    balance: ["Open balance", "The balance of the contracts that are still open."],
    par: ["PAR", PAR],
    held: ["Held", "The contracts that they hold on the report’s date, whoever issued them."],
    held_balance: ["Held balance", "The balance of the contracts that they hold."],
    held_par: [
      "Held PAR",
      "The PAR of what they hold. It may be inherited, so it is no part of the verdict.",
    ],
    left_out: [
      "Left out",
      "Issued before the first loaded date, or on no known date, so their early history is unknown.",
    ],
  }),
  /** For the table, where a group's heading says the rest. */
  short: {
    issued: "Count",
    late: "Late",
    late_share: "Share",
    expected_share: "Expected",
    early_share: "Early",
    outstanding: "Count",
    balance: "Balance",
    held: "Count",
    held_balance: "Balance",
  } as Record<string, string>,
  groups: {
    judged: "Late against expected",
    issued: "Issued",
    outstanding: "Issued and still open",
    held: "Held now, whoever issued it",
  },
  lists: (late: number, par: number) => ({
    issued: "Issued",
    late: `Issued, and ever over ${number(late)} days late`,
    early: "Early defaults",
    left_out: "Left out of the ranking",
    outstanding: "Issued and still open",
    par: `Issued, and now over ${number(par)} days late`,
    held: "Held",
    held_par: `Held, and over ${number(par)} days late`,
  }),
  by: "Judge",
  table: "Members",
  shown: { both: "Both", table: "Table", funnel: "Funnel" },
  all: "All",
  verdicts: { worse: "Worse", better: "Better" },
  counted: (name: string, members: number) => `${name} (${number(members)})`,
  interval: (low: string, high: string) => `${low} to ${high}`,
  funnelKey:
    "Late over expected (up), by the number expected (across). Dashed limits are 95%, and solid ones 99.8%.",
  search: (field: string) => `Search ${field}`,
  leftOut: (contracts: number) => `${number(contracts)} left out of the ranking`,
  noMatch: "No member matches",
  noMatchHint: "Clear the search, or choose All.",
};

export const worklist = {
  about: "Lists the late contracts that got worse between two dates, the largest balance first.",
  terms: terms({
    fell_late: ["Fell late", "Newly late, for the first time that is known."],
    relapsed: ["Relapsed", "Newly late, after an earlier spell in arrears."],
    worse: ["Rolled worse", "Was already late, and is now in a worse bucket."],
  }),
  changes: { fell_late: "Fell late", relapsed: "Relapsed", worse: "Rolled worse" },
  change: "What happened",
  noBucket: "Not known",
  onlyThese: "Show only these, or all again",
  listHint: "List these contracts with all their columns",
  heading: (contracts: number, byCurrency: boolean) =>
    `${counted(contracts, "contract")}, the largest balance first${byCurrency ? " in each currency" : ""}`,
  asList: "Sort, search or add columns",
  empty: "No contract got worse",
  emptyHint: "Start from an earlier date, or remove a filter.",
};

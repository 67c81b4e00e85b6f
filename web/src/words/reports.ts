import { counted, number } from "./number";
import { bridge, managers, roll, vintage, worklist } from "./reportPages";

const count = (contracts: number) => counted(contracts, "contract");

export const reports = {
  title: "Reports",
  names: { roll: "Roll", bridge: "Bridge", vintage: "Vintage", managers: "Managers", worklist: "Worklist" },
  none: "This cube has no reports: its model has no “loans” entry",
  needs: (report: string, parts: string[]) =>
    `${report} needs ${parts.map((part) => `“${part}”`).join(", ")}`,
  needsHint:
    "The cube’s “loans” entry must name a field for each, and your roles must show it. Ask an administrator.",
  needsTwoDates: (report: string) => `${report} compares two dates`,
  needsTwoDatesHint: "It will be here once two are loaded.",
  needsEarlier: (report: string, day: string) => `${report} needs a loaded date before ${day} to start from`,
  cannotFilter: (report: string, field: string) => `${report} cannot be filtered by “${field}”`,
  cannotFilterHint:
    "It takes each contract as it was when issued, and this field is known only for a given date.",
  removeFilter: "Remove this filter",
  restricted:
    "These figures cover only your part of the book on each date. “Current” may only mean current in your part, and a contract that passed out of it has moved.",
  narrowed: "Your roles leave out some contracts here that your totals elsewhere may include.",
  empty: "No contracts to report on",
  emptyHint: "Remove a filter, or choose other dates.",
  dates: {
    from: "From",
    to: "To",
    on: "On",
    latest: "The latest date",
    monthBefore: "A month before",
    dateBefore: "The date before",
  },
  filter: "Filter",
  filters: "Filters",
  definitions: "Definitions",
  basis: "Weigh by",
  show: "Show",
  top: (members: number) => `Top ${number(members)}`,
  issued: "Issued",
  lastMonths: (months: number) => (months ? `Last ${number(months)} months` : "At any time"),
  days: { late: "Late", par: "PAR" },
  over: (days: number) => `Over ${number(days)} days`,
  lateOver: (days: number) => `Over ${number(days)} days late`,
  par: (days: number) => `PAR ${number(days)}`,
  contracts: "Contracts",
  amount: "Amount",
  balance: "Balance",
  count,
  sums: (contracts: number, balance: string) => `${count(contracts)}, ${balance}`,
  chartKeys: "The arrow keys move between points, and Enter lists a point’s contracts.",
  behind: (report: string) => `Contracts behind ${report}`,
  wholeFigure: "All",
  rowsOn: (day: string) => `As on ${day}`,
  firstRows: "Each as on its first date",
  roll,
  bridge,
  vintage,
  managers,
  worklist,
};

/** Whether a script of SQL gave the same tables as daybook's report. */
import { findDifference, type Answer } from "../answers.js";

/** By name. */
export type Tables = Record<string, Answer>;

/** Expected counts are sums of many shares, and an effect on PAR is a small difference of large figures. */
const TOLERANCE = 1e-9;
/** The curves that a plot draws behind the managers. They come from a formula, and read no rows. */
const NOT_IN_SQL = "funnel";

/** Members whose `ratio_low` is the same but for its last bits may come in either order. */
function settled({ columns, rows }: Answer): Answer {
  const member = (row: Answer["rows"][number]) => JSON.stringify(row[columns.indexOf("member")]);
  const isRanked = columns.includes("ratio_low") && columns.includes("member");
  return { columns, rows: isRanked ? [...rows].sort((a, b) => (member(a) < member(b) ? -1 : 1)) : rows };
}

/** Columns meet by name, and the SQL may have more of them. */
function compare(ours: Answer, theirs: Answer | undefined): string | undefined {
  if (ours.rows.length === 0 && !theirs?.rows.length) return undefined;
  if (!theirs) return "the SQL does not give it";
  const missing = ours.columns.find((column) => !theirs.columns.includes(column));
  if (missing !== undefined) return `the SQL does not give the column ${missing}`;
  const places = ours.columns.map((column) => theirs.columns.indexOf(column));
  const rows = theirs.rows.map((row) => places.map((place) => row[place] ?? null));
  return findDifference(settled(ours), settled({ columns: ours.columns, rows }), TOLERANCE);
}

/** The first difference in each table that has one. */
export function findTableDifferences(ours: Tables, theirs: Tables): string[] {
  if (Object.values(ours).every(({ rows }) => rows.length === 0)) return ["no rows, which proves nothing"];
  const names = new Set([...Object.keys(ours), ...Object.keys(theirs)].filter((name) => name !== NOT_IN_SQL));
  return [...names].flatMap((name) => {
    const difference = ours[name] ? compare(ours[name], theirs[name]) : "daybook does not give it";
    return difference ? [`${name}: ${difference}`] : [];
  });
}

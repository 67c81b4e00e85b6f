/** What each stored home holds. Those cannot be made again, so this and the bank's rows must never change. */
import { rowsOn } from "../cli/archive/bank.js";

export const DATES = ["2019-12-02", "2019-12-20", "2020-01-06", "2020-01-15", "2020-01-31", "2020-06-01"];
export const TODAY = "2020-06-02";
/** One is archived, and one is not. */
export const CORRECTED = ["2020-01-15", "2020-06-01"];
export const rowsAtLast = (date: string) => rowsOn(date).slice(CORRECTED.includes(date) ? 1 : 0);

const side = (fields: string[]) => ({ fields, depth: 1, open: [], closed: [], keep: [] });
export const VIEW = {
  name: "By product",
  state: {
    cube: "book",
    rows: side(["product"]),
    columns: side([]),
    values: [{ measure: "balance" }],
    filters: [],
  },
};

import { useQuery } from "@tanstack/react-query";
import { runPivot } from "../api/client";
import type { Cube, PivotLine, PivotWindow } from "../api/types";
import { firstDay } from "../history/grain";
import { pivotRequest } from "../view/request";
import type { View } from "../view/view";

/** The first lines of a view. */
export function usePivot(cube: Cube, view: View, { rows, columns }: Pick<PivotWindow, "rows" | "columns">) {
  const body = { ...pivotRequest(cube, view), window: { row: 0, column: 0, rows, columns } };
  return useQuery({
    queryKey: ["home", body],
    queryFn: ({ signal }) => runPivot(body, signal),
  });
}

/** Where a period's line lies on a time axis. */
export function timeOf({ date, path }: PivotLine): string {
  return date ?? firstDay(String(path.at(-1)));
}

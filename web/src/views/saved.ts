/** Saved views on the server. */
import { queryOptions, useQueryClient } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Cube } from "../api/types";
import { distinct } from "../lists";
import type { View } from "../view/view";
import { words } from "../words";

interface Outline extends Pick<View, "cube" | "values" | "define" | "chart"> {
  rows: string[];
  columns: string[];
}

export interface SavedView {
  id: number;
  name: string;
  /** Null if it belongs to the administrators. */
  owner: string | null;
  former_owner: string | null;
  roles: string[];
  everyone: boolean;
  featured: boolean;
  pinned: boolean;
  may_change: boolean;
  /** Null if the user cannot open it. */
  outline: Outline | null;
}

type Change = Partial<
  Pick<SavedView, "name" | "roles" | "everyone" | "featured" | "pinned"> & { state: View }
>;

export const isShared = ({ everyone, roles }: SavedView) => everyone || roles.length > 0;
export const stateOf = (view: View): View => ({ ...view, saved: undefined });

export const viewsQuery = queryOptions({
  queryKey: ["views", "list"],
  queryFn: async ({ signal }) => (await api<{ views: SavedView[] }>("views", { signal })).views,
});

export function viewQuery(id: string | number) {
  return queryOptions({
    queryKey: ["views", "one", String(id)],
    queryFn: ({ signal }) => api<SavedView & { state: View }>(`views/${encodeURIComponent(id)}`, { signal }),
  });
}

/** Each of these ends once the screen shows its result. */
export function useViewChanges() {
  const client = useQueryClient();
  async function shown<T>(call: Promise<T>): Promise<T> {
    const result = await call;
    await client.invalidateQueries({ queryKey: ["views"] });
    return result;
  }
  return {
    add: (body: Change) => shown(api<SavedView>("views", { body })),
    edit: (id: number, body: Change) => shown(api(`views/${id}`, { method: "PATCH", body })),
    remove: (id: number) => shown(api(`views/${id}`, { method: "DELETE" })),
  };
}

/** As in "Balance, PAR 30 by Region, Product". */
export function describeOutline(cube: Cube | undefined, { rows, columns, values, define }: Outline): string {
  const labelOf = (
    items: { name: string; label: string }[] = [],
    own: Record<string, { label?: string }> = {},
  ) => {
    return (name: string) => own[name]?.label ?? items.find((item) => item.name === name)?.label ?? name;
  };
  const fields = [...rows.slice(0, 1), ...columns.slice(0, 1)].map((name) => name.replace(/@.*/, ""));
  return words.views.outline(
    distinct(values.map(({ measure }) => measure)).map(labelOf(cube?.measures, define?.measures)),
    distinct(fields).map(labelOf(cube?.fields, define?.bands)),
  );
}

/** The addresses of the screens. A report and a story write their own. */
import { encodeView } from "./url";
import type { View } from "./view";

export const adminPages = ["dates", "batches", "replicas", "users", "audit"] as const;
export type AdminPage = (typeof adminPages)[number];

function hrefOf(params: Record<string, string>): string {
  return `#${new URLSearchParams(Object.entries(params).filter(([, value]) => value))}`;
}

export const hrefs = {
  home: (cube = "") => hrefOf({ home: cube }),
  saved: (id: number) => hrefOf({ view: String(id) }),
  admin: (page: AdminPage, filters: Record<string, string> = {}) => hrefOf({ admin: page, ...filters }),
  explore: (view?: View) => `#${view ? encodeView(view) : "explore"}`,
};

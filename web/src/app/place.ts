/** Which screen the URL's fragment names. Any that names none of the others is a view to explore. */
import { readStoryAddress } from "../stories/address";
import type { StoryAddress } from "../stories/address";
import { adminPages } from "../view/hrefs";
import type { AdminPage } from "../view/hrefs";

export type Place =
  | { screen: "home"; cube: string | null }
  | { screen: "story"; address: StoryAddress }
  | { screen: "saved"; id: string }
  | { screen: "admin"; page: AdminPage; filters: Record<string, string> }
  | { screen: "reports"; fragment: string }
  | { screen: "explore"; fragment: string };

export function placeOf(fragment: string): Place {
  const params = new URLSearchParams(fragment);
  if (!fragment || params.has("home")) return { screen: "home", cube: params.get("home") };
  if (params.has("report")) return { screen: "reports", fragment };
  const { admin, view, ...filters } = Object.fromEntries(params);
  if (params.has("story")) return { screen: "story", address: readStoryAddress(params) };
  if (view !== undefined) return { screen: "saved", id: view };
  if (admin === undefined) return { screen: "explore", fragment };
  return { screen: "admin", page: adminPages.find((page) => page === admin) ?? "dates", filters };
}

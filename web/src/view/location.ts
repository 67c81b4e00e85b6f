import { useSyncExternalStore } from "react";
import { encodeView } from "./url";
import type { View } from "./view";

function subscribe(notify: () => void): () => void {
  window.addEventListener("popstate", notify);
  return () => window.removeEventListener("popstate", notify);
}

const currentFragment = () => window.location.hash.slice(1);

export function useFragment(): string {
  return useSyncExternalStore(subscribe, currentFragment);
}

/** Makes the view a step in the browser's history. With none, goes to the default view. */
export function navigate(view?: View): void {
  const fragment = view ? encodeView(view) : "";
  if (fragment === currentFragment()) return;
  window.history.pushState(null, "", `#${fragment}`);
  window.dispatchEvent(new PopStateEvent("popstate"));
}

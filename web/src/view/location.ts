import { useSyncExternalStore } from "react";
import { flushSync } from "react-dom";
import { encodeView } from "./url";
import type { View } from "./view";

function subscribe(notify: () => void): () => void {
  window.addEventListener("popstate", notify);
  return () => window.removeEventListener("popstate", notify);
}

/** The fragment that is being drawn, before the address has it. */
let ahead: string | undefined;

const currentFragment = () => ahead ?? window.location.hash.slice(1);

export function useFragment(): string {
  return useSyncExternalStore(subscribe, currentFragment);
}

/** Makes the view a step in the browser's history.  */
export function navigate(view: View): void {
  const fragment = encodeView(view);
  if (fragment === currentFragment()) return;
  // A new address keeps the browser busy for a frame or more, so the view and its request go first.
  ahead = fragment;
  flushSync(() => window.dispatchEvent(new PopStateEvent("popstate")));
  ahead = undefined;
  window.history.pushState(null, "", `#${fragment}`);
}

/** With `replace`, it adds no step to the browser's history. */
export function goTo(href: string, replace = false): void {
  window.history[replace ? "replaceState" : "pushState"](null, "", href);
  window.dispatchEvent(new PopStateEvent("popstate"));
}

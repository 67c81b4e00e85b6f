const STORAGE_KEY = "daybook.viewAs";

/** Whom an administrator views the app as, in this tab. It is fixed for the page's life, and so for every cache's. */
export const viewedUser = sessionStorage.getItem(STORAGE_KEY);

export function forgetViewedUser(): void {
  sessionStorage.removeItem(STORAGE_KEY);
}

/** Loads the page afresh at `fragment`, as that user, or with null as oneself. */
export function viewAs(name: string | null, fragment: string): void {
  if (name === null) forgetViewedUser();
  else sessionStorage.setItem(STORAGE_KEY, name);
  window.history.pushState(null, "", fragment);
  window.location.reload();
}

/** Users on the server. */
import { focusManager, useQueryClient } from "@tanstack/react-query";
import type { QueryClient } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Call } from "../api/client";

export const ADMIN_ROLE = "admin";

export interface Account {
  name: string;
  roles: string[];
  attributes: Record<string, string[]>;
  source: "local" | "directory";
  has_password: boolean;
  warnings: string[];
}

export interface AccountDialogProps {
  account: Account;
  onClose: () => void;
}

export const routeOf = ({ name }: Account) => `users/${encodeURIComponent(name)}`;

/** As `api`, but it ends once the screen shows the result. The change may be to one's own rights. */
export function useChange() {
  const client = useQueryClient();
  return async <T>(route: string, call: Call): Promise<T> => {
    const result = await api<T>(route, call);
    await client.invalidateQueries();
    return result;
  };
}

/**
 * The first user ends the printed link, so this browser signs in as them before it asks for anything else. Any other
 * request meanwhile would be refused, and lead to the sign-in page.
 */
export async function addFirstUser(client: QueryClient, name: string, password: string): Promise<void> {
  // A page without the focus does not poll.
  focusManager.setFocused(false);
  await client.cancelQueries();
  try {
    await api("users", { body: { name, password, roles: [ADMIN_ROLE] } });
    const headers = { "Content-Type": "application/json" };
    await fetch("signin", { method: "POST", headers, body: JSON.stringify({ name, password }) });
  } catch (error) {
    focusManager.setFocused(undefined);
    throw error;
  }
  window.location.reload();
}

import { queryOptions } from "@tanstack/react-query";
import { words } from "../words";
import { readingHistory } from "./historyReads";
import type { Me, PivotReply, PivotRequest, Query, Reply, Role } from "./types";
import { forgetViewedUser, viewedUser } from "./viewAs";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly hint?: string,
    readonly status?: number,
    readonly isArchived = false,
  ) {
    super(message);
  }
}

export const hintOf = (error: unknown) => (error instanceof ApiError ? error.hint : undefined);

export function isSignedOut(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

/** Whether it was refused for needing the rows of archived dates. */
export const needsArchived = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.isArchived;

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** JSON.parse would round an integer past 2^53, so those are read as strings. */
function parseExactly(text: string): unknown {
  if (!/[[,:]-?\d{16}/.test(text)) return JSON.parse(text);
  const isTooLarge = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(text.replace(stringOrNumber, (token) => (isTooLarge(token) ? `"${token}"` : token)));
}

function refusal(status: number, body: string): ApiError {
  try {
    const { error } = JSON.parse(body) as { error: { message: string; hint?: string; archived?: true } };
    return new ApiError(error.message, error.hint, status, error.archived);
  } catch {
    return new ApiError(words.errors.status(status), words.errors.statusHint, status);
  }
}

/** The window hears this just before the page is left for signing in, while its address can still be changed. */
export const SIGNING_IN = "daybook-signing-in";

/** The sign-in page leads back to this address, and the fragment travels with it. */
function goToSignIn(): void {
  window.dispatchEvent(new Event(SIGNING_IN));
  forgetViewedUser();
  const { pathname, search, hash } = window.location;
  window.location.replace(`signin?next=${encodeURIComponent(pathname + search)}${hash}`);
}

export interface Call {
  /** Without one, a call with a body is a POST and any other a GET. */
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  body?: object;
  signal?: AbortSignal;
  /** The page asks by itself: as the signed-in user, and without keeping their session alive. */
  polling?: boolean;
}

async function reaching<T>(step: Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await step;
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError(words.errors.unreachable, words.errors.unreachableHint);
  }
}

/** Calls a route under api/v1/, as the user being viewed if any. Throws ApiError unless it succeeds. */
async function send(route: string, { method, body, signal, polling }: Call = {}): Promise<Response> {
  const headers = new Headers();
  if (body) headers.set("Content-Type", "application/json");
  if (polling) headers.set("Daybook-Polling", "true");
  else if (viewedUser !== null) headers.set("Daybook-As", encodeURIComponent(viewedUser));
  const init = { method: method ?? (body ? "POST" : "GET"), headers, body: JSON.stringify(body), signal };
  const response = await reaching(fetch(`api/v1/${route}`, init), signal);
  if (response.status === 401) goToSignIn();
  if (!response.ok) throw refusal(response.status, await reaching(response.text(), signal));
  return response;
}

async function readJson<T>(route: string, call: Call): Promise<T> {
  const response = await send(route, call);
  return parseExactly((await reaching(response.text(), call.signal)) || "null") as T;
}

/** As `send`, for a route that answers in JSON. */
export function api<T = unknown>(route: string, call: Call = {}): Promise<T> {
  const { store } = (call.body ?? {}) as Pick<Query, "store">;
  // An export has its own way to wait and to cancel.
  if (!store || route.startsWith("export")) return readJson(route, call);
  const stopped = new ApiError(words.history.stopped, words.history.stoppedHint);
  return readingHistory((signal) => readJson<T>(route, { ...call, signal }), call.signal, stopped);
}

export function runQuery(query: Query, signal: AbortSignal): Promise<Reply> {
  return api("query", { body: { ...query, version: true }, signal });
}

export function runPivot(body: PivotRequest, signal: AbortSignal): Promise<PivotReply> {
  return api("pivot", { body, signal });
}

export const meQuery = queryOptions({ queryKey: ["me"], queryFn: ({ signal }) => api<Me>("me", { signal }) });

export const rolesQuery = queryOptions({
  queryKey: ["roles"],
  queryFn: async ({ signal }) => (await api<{ roles: Role[] }>("roles", { signal })).roles,
});

export async function changePassword(passwords: { current: string; new: string }): Promise<void> {
  await api("me/password", { body: passwords });
}

/** An answer is stored under its own question, so a late one cannot replace a newer one. */
export function queryOptionsFor(query: Query) {
  return queryOptions({ queryKey: ["query", query], queryFn: ({ signal }) => runQuery(query, signal) });
}

import { queryOptions } from "@tanstack/react-query";
import { words } from "../words";
import type { Me, Model, Query, Reply } from "./types";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly hint?: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** JSON.parse would round an integer past 2^53, so those are read as strings. */
function parseExactly(text: string): unknown {
  if (!/[[,:]-?\d{16}/.test(text)) return JSON.parse(text);
  const isTooLarge = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(text.replace(stringOrNumber, (token) => (isTooLarge(token) ? `"${token}"` : token)));
}

function refusal(status: number, body: string): ApiError {
  try {
    const { error } = JSON.parse(body) as { error: { message: string; hint?: string } };
    return new ApiError(error.message, error.hint, status);
  } catch {
    return new ApiError(words.errors.status(status), words.errors.statusHint, status);
  }
}

/** The sign-in page leads back to this address, and the fragment travels with it. */
function goToSignIn(): void {
  const { pathname, search, hash } = window.location;
  window.location.replace(`signin?next=${encodeURIComponent(pathname + search)}${hash}`);
}

async function request(route: string, init: RequestInit): Promise<unknown> {
  let response: Response, body: string;
  try {
    response = await fetch(`api/v1/${route}`, init);
    body = await response.text();
  } catch (error) {
    if (init.signal?.aborted) throw error;
    throw new ApiError(words.errors.unreachable, words.errors.unreachableHint);
  }
  if (response.status === 401) goToSignIn();
  if (!response.ok) throw refusal(response.status, body);
  return parseExactly(body);
}

export async function fetchModel(signal: AbortSignal): Promise<Model> {
  return (await request("model", { signal })) as Model;
}

function post(route: string, body: object, signal?: AbortSignal): Promise<unknown> {
  const headers = { "Content-Type": "application/json" };
  return request(route, { method: "POST", headers, body: JSON.stringify(body), signal });
}

export async function runQuery(query: Query, signal: AbortSignal): Promise<Reply> {
  return (await post("query", query, signal)) as Reply;
}

export async function fetchMe(signal: AbortSignal): Promise<Me> {
  return (await request("me", { signal })) as Me;
}

export async function changePassword(passwords: { current: string; new: string }): Promise<void> {
  await post("me/password", passwords);
}

/** An answer is stored under its own question, so a late one cannot replace a newer one. */
export function queryOptionsFor(query: Query) {
  return queryOptions({ queryKey: ["query", query], queryFn: ({ signal }) => runQuery(query, signal) });
}

import { queryOptions } from "@tanstack/react-query";
import { words } from "../words";
import type { Model, Query, Reply } from "./types";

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

async function request(route: string, init: RequestInit): Promise<unknown> {
  let response: Response, body: string;
  try {
    response = await fetch(`api/v1/${route}`, init);
    body = await response.text();
  } catch (error) {
    if (init.signal?.aborted) throw error;
    throw new ApiError(words.errors.unreachable, words.errors.unreachableHint);
  }
  if (!response.ok) throw refusal(response.status, body);
  return parseExactly(body);
}

export async function fetchModel(signal: AbortSignal): Promise<Model> {
  return (await request("model", { signal })) as Model;
}

export async function runQuery(query: Query, signal: AbortSignal): Promise<Reply> {
  const headers = { "Content-Type": "application/json" };
  return (await request("query", { method: "POST", headers, body: JSON.stringify(query), signal })) as Reply;
}

/** An answer is stored under its own question, so a late one cannot replace a newer one. */
export function queryOptionsFor(query: Query) {
  return queryOptions({ queryKey: ["query", query], queryFn: ({ signal }) => runQuery(query, signal) });
}

/** A story's place in the URL. */
import type { Row } from "../api/reports";
import type { Cube, Value } from "../api/types";

export interface StoryAddress {
  /** `contract` is also the history page of any key. */
  of: "contract" | "borrower";
  cube: string;
  key: string[];
  /** The date as of which it is told. Without one, the latest. */
  to?: string;
  /** With it, the story reaches back into the archived days. */
  store?: "both";
}

export function storyHref({ of, cube, key, to, store }: StoryAddress): string {
  const params = new URLSearchParams({ story: of, cube });
  for (const part of key) params.append("key", part);
  if (to) params.append("to", to);
  if (store) params.append("store", store);
  return `#${params}`;
}

export function readStoryAddress(params: URLSearchParams): StoryAddress {
  return {
    of: params.get("story") === "borrower" ? "borrower" : "contract",
    cube: params.get("cube") ?? "",
    key: params.getAll("key"),
    to: params.get("to") ?? undefined,
    store: params.get("store") === "both" ? "both" : undefined,
  };
}

export const hasStories = (cube: Cube) =>
  cube.kind === "snapshots" && cube.key.length > 0 && !cube.partial_key && cube.dates.length > 0;

/** Undefined unless the user may open stories, and each value is there. */
export function hrefOf(cube: Cube, of: StoryAddress["of"], values: (Value | undefined)[], to?: string) {
  const key = values.flatMap((value) =>
    value === undefined || typeof value === "object" ? [] : String(value),
  );
  return hasStories(cube) && key.length === values.length
    ? storyHref({ of, cube: cube.name, key, to, store: cube.store && "both" })
    : undefined;
}

export const keyOf = (cube: Cube, row: Row) => cube.key.map((name) => row[name]);

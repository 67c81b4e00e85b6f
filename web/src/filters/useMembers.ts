import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { isNumeric } from "../api/cube";
import type { Cube, Field, Reply, Value } from "../api/types";
import { formatMember } from "../format";
import { membersQuery, MOST_MEMBERS, runMembers } from "./scope";
import type { Scope } from "./scope";
import { readDay, readNumber } from "./typed";

const PAGE = 200;

/** The server finds a text by a part of it, and a number or a time by its value. Other types have few members. */
function searchTest(field: Field, search: string): unknown {
  if (field.type === "text") return { contains: search };
  const between = (gte?: string, lte?: string) => (gte ? { gte, lte } : []);
  if (isNumeric(field)) return between(readNumber(search), readNumber(search));
  if (field.type === "timestamp") return between(readDay(search), `${readDay(search)} 23:59:59.999999`);
  return undefined;
}

/** The members that match a search, a page at a time. */
export function useMembers(cube: Cube, field: Field, scope: Scope, search: string) {
  const test = search ? searchTest(field, search) : undefined;
  const searchesHere = search !== "" && test === undefined;
  const query = membersQuery(cube, field, scope, test);
  const limit = searchesHere ? MOST_MEMBERS : PAGE;
  const result = useInfiniteQuery({
    queryKey: ["members", query, limit],
    queryFn: ({ pageParam, signal }) => runMembers(cube, { ...query, offset: pageParam, limit }, signal),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (offset + limit < page.count ? offset + limit : undefined),
    placeholderData: keepPreviousData,
  });

  const matches = (value: Value) =>
    value === readDay(search) ||
    [formatMember(field, value), String(value)].some((text) =>
      text.toLowerCase().includes(search.toLowerCase()),
    );
  function membersOf(replies: Reply[]): Value[] {
    const values = replies.flatMap(({ rows }) => rows.map(([value = null]) => value));
    return searchesHere ? values.filter(matches) : values;
  }

  const members = membersOf(result.data?.pages ?? []);
  const count = searchesHere ? members.length : (result.data?.pages[0]?.count ?? 0);
  const fetchAll = async () =>
    members.length === count
      ? members
      : membersOf([await runMembers(cube, { ...query, limit: MOST_MEMBERS }, new AbortController().signal)]);
  return { result, members, count, fetchAll };
}

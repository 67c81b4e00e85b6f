import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { ListBox, ListBoxItem } from "react-aria-components";
import { queryOptionsFor } from "../api/client";
import { isNumeric, named, picksSnapshot, spansDates } from "../api/cube";
import type { Cube, Field, Query, Value, Where } from "../api/types";
import { hasDateAxis } from "../dates/captions";
import { formatMember } from "../format";
import { MemberLabel } from "../ui/controls";
import { ErrorNotice, Loading } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import { setFilter } from "../view/edits";
import { measureNames } from "../view/view";
import type { View } from "../view/view";
import { allOf, viewConditions } from "../view/where";
import { words } from "../words";

const PAGE = 100;
export const NUMBER_PATTERN = String.raw`-?\d+(\.\d+)?`;

/** The server finds a text by a part of it and a number by its value. Other types have few members. */
function searchCondition(field: Field, search: string): Where | undefined {
  if (field.type === "text") return { [field.name]: { contains: search } };
  const isNumber = isNumeric(field) && new RegExp(`^${NUMBER_PATTERN}$`).test(search);
  return isNumber ? { [field.name]: { gte: search, lte: search } } : undefined;
}

/** The members that the other filters leave, on the dates that the pivot reads. */
function membersQuery(cube: Cube, view: View, field: Field, conditions: Where[]): Query {
  const readsSeveralDates =
    hasDateAxis(cube, view) ||
    picksSnapshot(cube, field) ||
    measureNames(view).some((name) => spansDates(cube, named(cube.measures, name)));
  const where = allOf([...viewConditions(cube, setFilter(view, field.name)), ...conditions]);
  return { cube: cube.name, by: [field.name], where, dates: readsSeveralDates ? "all" : undefined };
}

function useMembers(cube: Cube, view: View, field: Field, search: string, limit: number) {
  const condition = search ? searchCondition(field, search) : undefined;
  const searchesHere = search !== "" && !condition && !isNumeric(field) && field.type !== "timestamp";
  const query = membersQuery(cube, view, field, condition ? [condition] : []);
  const result = useQuery({
    ...queryOptionsFor({ ...query, limit: searchesHere ? undefined : limit }),
    placeholderData: keepPreviousData,
  });
  const matches = (value: Value) =>
    [formatMember(field, value), String(value)].some((text) =>
      text.toLowerCase().includes(search.toLowerCase()),
    );
  const loaded = result.data?.rows.map(([value = null]) => value) ?? [];
  const found = search && !condition ? loaded.filter(matches) : loaded;
  return {
    result,
    members: found.slice(0, limit),
    count: searchesHere ? found.length : (result.data?.count ?? 0),
  };
}

interface MemberPickerProps {
  cube: Cube;
  view: View;
  field: Field;
  chosen: Value[];
  onChange: (chosen: Value[]) => void;
}

export function MemberPicker({ cube, view, field, chosen, onChange }: MemberPickerProps) {
  const [typed, setTyped] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const [chosenAtFirst] = useState(chosen);
  const search = useSettled(typed.trim(), 150);
  const { result, members, count } = useMembers(cube, view, field, search, limit);

  // Blanks come last and earlier choices anywhere, so a long list would hide both.
  const isCut = members.length < count;
  const listed = search ? members : [...new Set([...chosenAtFirst, ...(isCut ? [null] : []), ...members])];

  function list() {
    if (result.error) return <ErrorNotice error={result.error} onRetry={() => void result.refetch()} />;
    if (!result.data) return <Loading />;
    return (
      <ListBox
        aria-label={field.label}
        selectionMode="multiple"
        escapeKeyBehavior="none"
        selectedKeys={chosen.map((value) => JSON.stringify(value))}
        onSelectionChange={(keys) =>
          onChange(
            keys === "all"
              ? [...new Set([...chosen, ...listed])]
              : [...keys].map((key) => JSON.parse(String(key)) as Value),
          )
        }
        renderEmptyState={() => <p className="hint">{words.filters.noMatch}</p>}
      >
        {listed.map((value) => (
          <ListBoxItem
            key={JSON.stringify(value)}
            id={JSON.stringify(value)}
            textValue={formatMember(field, value)}
          >
            <MemberLabel field={field} value={value} />
          </ListBoxItem>
        ))}
      </ListBox>
    );
  }

  return (
    <>
      <input
        type="search"
        autoFocus
        aria-label={words.filters.search}
        placeholder={words.filters.search}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <div className="members" aria-busy={result.isFetching}>
        {list()}
      </div>
      {isCut && (
        <p className="hint">
          {words.pivot.shown(members.length, count)} ·{" "}
          <button type="button" className="link" onClick={() => setLimit(limit + PAGE)}>
            {words.pivot.more}
          </button>
        </p>
      )}
    </>
  );
}

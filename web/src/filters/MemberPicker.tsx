import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ListBox, ListBoxItem, ListLayout, Virtualizer } from "react-aria-components";
import type { Cube, Field, Value } from "../api/types";
import { formatMember } from "../format";
import { MemberLabel } from "../ui/controls";
import { ErrorNotice, Loading } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import { words } from "../words";
import { memberKey, MOST_MEMBERS } from "./scope";
import type { Scope } from "./scope";
import { readCells } from "./typed";
import { useMembers } from "./useMembers";

const layout = { rowHeight: 26 };

/** These sort last, where a long list would hide them. */
function specialMembers(field: Field): Value[] {
  return field.name.includes("@") ? [null, { is: "absent" }, { is: "moved" }] : [null];
}

interface MemberPickerProps {
  cube: Cube;
  field: Field;
  scope: Scope;
  chosen: Value[];
  onChange: (chosen: Value[]) => void;
  /** Takes several values that were pasted into the search. */
  onPaste?: (text: string) => void;
  /** Takes a search with more matches than a list can hold. */
  onContains?: (text: string) => void;
}

export function MemberPicker({
  cube,
  field,
  scope,
  chosen,
  onChange,
  onPaste,
  onContains,
}: MemberPickerProps) {
  const [typed, setTyped] = useState("");
  const [chosenAtFirst] = useState(chosen);
  const search = useSettled(typed.trim(), 150);
  const { result, members, count, fetchAll } = useMembers(cube, field, scope, search);
  const isStale = result.isPlaceholderData || search !== typed.trim();

  const chosenKeys = new Set(chosen.map(memberKey));
  const setKeys = (keys: Iterable<unknown>) =>
    onChange([...keys].map((key) => JSON.parse(String(key)) as Value));
  const bulk = useMutation({
    mutationFn: async (inverts: boolean) => {
      const keys = new Set(chosenKeys);
      for (const key of (await fetchAll()).map(memberKey)) if (!(inverts && keys.delete(key))) keys.add(key);
      setKeys(keys);
    },
  });
  const fitsList = count <= MOST_MEMBERS;
  const canBulk = count > 0 && !isStale && !bulk.isPending;
  const selectAll = fitsList ? () => bulk.mutate(false) : search && onContains && (() => onContains(search));

  const pinned = search ? [] : [...chosenAtFirst, ...(count > members.length ? specialMembers(field) : [])];
  const listed = new Map([...pinned, ...members].map((value) => [memberKey(value), value]));
  const items = [...listed].map(([id, value]) => ({ id, value }));

  function loadNearEnd({ scrollTop, scrollHeight, clientHeight }: Element) {
    const isNear = scrollHeight - scrollTop < 4 * clientHeight;
    if (isNear && result.hasNextPage && !result.isFetching) void result.fetchNextPage();
  }

  function list() {
    if (result.error) return <ErrorNotice error={result.error} onRetry={() => void result.refetch()} />;
    if (!result.data) return <Loading />;
    if (!items.length) return <p className="hint">{words.filters.noMatch}</p>;
    return (
      <Virtualizer layout={ListLayout} layoutOptions={layout}>
        <ListBox
          aria-label={field.label}
          items={items}
          selectionMode="multiple"
          escapeKeyBehavior="none"
          selectedKeys={chosenKeys}
          onSelectionChange={(keys) => (keys === "all" ? selectAll && selectAll() : setKeys(keys))}
          onScroll={(event) => loadNearEnd(event.currentTarget)}
        >
          {({ value }) => (
            <ListBoxItem textValue={formatMember(field, value)}>
              <MemberLabel field={field} value={value} />
            </ListBoxItem>
          )}
        </ListBox>
      </Virtualizer>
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
        onPaste={(event) => {
          const text = event.clipboardData.getData("text");
          if (!onPaste || readCells(text).length < 2) return;
          event.preventDefault();
          onPaste(text);
        }}
      />
      <div className="bulk">
        <button
          type="button"
          className="link"
          disabled={!canBulk || !selectAll}
          onClick={selectAll || undefined}
        >
          {words.filters.selectAll}
        </button>
        <button
          type="button"
          className="link"
          disabled={!canBulk || !fitsList}
          onClick={() => bulk.mutate(true)}
        >
          {words.filters.invert}
        </button>
        <button type="button" className="link" disabled={!chosen.length} onClick={() => onChange([])}>
          {words.filters.clear}
        </button>
        {result.data && <small role="status">{words.filters.count(count, search !== "")}</small>}
      </div>
      <div className="members" aria-busy={result.isFetching || isStale || bulk.isPending}>
        {list()}
      </div>
      {result.data?.pages[0]?.narrowed && <p className="hint">{words.filters.narrowed}</p>}
      {result.data?.pages[0]?.isPart && <p className="hint">{words.history.keptMembers}</p>}
      {bulk.error && (
        <p className="fault" role="alert">
          {bulk.error.message}
        </p>
      )}
    </>
  );
}

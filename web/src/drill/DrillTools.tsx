import { useEffect, useRef, useState } from "react";
import { named, picksSnapshot } from "../api/cube";
import type { Field } from "../api/types";
import { FilterChip } from "../filters/FilterChip";
import type { Filter, ListChoices } from "../view/view";
import { words } from "../words";
import { searchedFields } from "./source";
import type { Source } from "./source";

const TYPING_PAUSE_MS = 250;

interface ToolProps {
  source: Source;
  edit: (change: ListChoices) => void;
}

/** A list of one day's rows has nothing to filter by in that day, and a filter on it would list another. */
export function canFilter({ cube, spansDates }: Source, field: Field): boolean {
  return !picksSnapshot(cube, field) || spansDates;
}

export function SearchBox({ source, edit }: ToolProps) {
  // What is typed stands in for the view's search until the user pauses.
  const [typed, setTyped] = useState<string>();
  const latestEdit = useRef(edit);
  const sent = useRef("");
  useEffect(() => {
    latestEdit.current = edit;
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      sent.current = typed.trim();
      latestEdit.current({ search: sent.current || undefined });
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const search = source.choices.search ?? "";
  useEffect(() => {
    if (search !== sent.current) setTyped(undefined);
  }, [search]);

  const labels = searchedFields(source.fields).map(({ label }) => label);
  return (
    <input
      type="search"
      aria-label={words.drill.search}
      placeholder={labels.length ? words.drill.search : words.drill.nothingToSearch}
      title={words.drill.searches(labels)}
      disabled={!labels.length && !search}
      value={typed ?? search}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}

interface ListFiltersProps extends ToolProps {
  /** The dates of the rows listed, if those are not the cell's own. */
  dates?: string[];
  editing?: string;
  onEditing: (field?: string) => void;
}

export function ListFilters({ source, edit, dates, editing, onEditing }: ListFiltersProps) {
  const { cube, choices } = source;
  const { filters = [] } = choices;

  function chip(name: string) {
    const filter = filters.find(({ field }) => field === name);
    const others = filters.filter((each) => each !== filter);
    const rows = source.query({ ...choices, filters: others }, dates);
    function apply(next?: Filter) {
      const all = next ? [...others, next] : others;
      edit({ filters: all.length ? all : undefined });
    }
    return (
      <FilterChip
        key={name}
        cube={cube}
        field={named(cube.fields, name)}
        filter={filter}
        scope={{
          conditions: [rows.where ?? {}],
          dates: rows.dates,
          define: rows.define,
          behind: rows.behind,
        }}
        isOpen={editing === name}
        onOpenChange={(isOpen) => onEditing(isOpen ? name : undefined)}
        onApply={apply}
      />
    );
  }

  const names = new Set([...filters.map(({ field }) => field), ...(editing ? [editing] : [])]);
  return <ul className="list-filters">{[...names].map(chip)}</ul>;
}

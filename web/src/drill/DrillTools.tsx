import { useEffect, useRef, useState } from "react";
import { named, picksSnapshot, spansDates } from "../api/cube";
import type { Field } from "../api/types";
import { FilterChip } from "../filters/FilterChip";
import type { Drill, Filter } from "../view/view";
import { words } from "../words";
import { listQuery, searchedFields } from "./queries";
import type { Cell } from "./queries";

const TYPING_PAUSE_MS = 250;

interface ToolProps {
  cell: Cell;
  edit: (change: Partial<Drill>) => void;
}

/** A list of one day's rows has nothing to filter by in that day, and a filter on it would list another. */
export function canFilter({ cube, measure }: Cell, field: Field): boolean {
  return !picksSnapshot(cube, field) || spansDates(cube, measure);
}

export function SearchBox({ cell, edit }: ToolProps) {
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
  const search = cell.drill.search ?? "";
  useEffect(() => {
    if (search !== sent.current) setTyped(undefined);
  }, [search]);

  const labels = searchedFields(cell.fields).map(({ label }) => label);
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

export function ListFilters({ cell, edit, dates, editing, onEditing }: ListFiltersProps) {
  const { cube, drill } = cell;
  const { filters = [] } = drill;

  function chip(name: string) {
    const filter = filters.find(({ field }) => field === name);
    const others = filters.filter((each) => each !== filter);
    const rows = listQuery({ ...cell, drill: { ...drill, filters: others } }, dates);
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
        scope={{ conditions: [rows.where ?? {}], dates: rows.dates, define: rows.define }}
        isOpen={editing === name}
        onOpenChange={(isOpen) => onEditing(isOpen ? name : undefined)}
        onApply={apply}
      />
    );
  }

  const names = new Set([...filters.map(({ field }) => field), ...(editing ? [editing] : [])]);
  return <ul className="list-filters">{[...names].map(chip)}</ul>;
}

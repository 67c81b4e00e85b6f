/** The controls that every report has. */
import { useState } from "react";
import { Button, Dialog, DialogTrigger, Popover } from "react-aria-components";
import { named } from "../api/cube";
import { DayPicker } from "../dates/DayPicker";
import { FilterChip } from "../filters/FilterChip";
import { distinct } from "../lists";
import { Icon } from "../ui/Icon";
import { ActionMenu } from "../ui/Menu";
import { setFilter } from "../view/edits";
import { filterCondition } from "../view/where";
import { words } from "../words";
import type { Editing } from "./kind";
import { reportFields } from "./state";
import type { ReportName } from "./state";

/** `from` is the date that the server chose, if the user has not. */
export function Dates({
  cube,
  state,
  to,
  onChange,
  isPair,
  from,
}: Editing & { isPair: boolean; from?: string }) {
  const { dates } = words.reports;
  const isBeforeFrom = (day = cube.dates.at(-1) ?? "") => state.from !== undefined && day <= state.from;
  return (
    <>
      {isPair && (
        <DayPicker
          label={dates.from}
          cube={{ ...cube, dates: cube.dates.filter((date) => date < to) }}
          day={state.from ?? from}
          usual={state.report === "worklist" ? dates.dateBefore : dates.monthBefore}
          onChoose={(day) => onChange({ from: day })}
        />
      )}
      <DayPicker
        label={isPair ? dates.to : dates.on}
        cube={{ ...cube, dates: cube.dates.slice(isPair ? 1 : 0) }}
        day={to}
        usual={dates.latest}
        onChoose={(day) => onChange({ to: day, from: isBeforeFrom(day) ? undefined : state.from })}
      />
    </>
  );
}

/** Members are offered from both dates, as a figure may hold contracts that have left. */
export function Filters({ cube, state, to, onChange, from = to }: Editing & { from?: string }) {
  const [editing, setEditing] = useState<string>();
  const dates = { [cube.date]: distinct([from, to]) };
  const names = distinct([...state.filters.map(({ field }) => field), ...(editing ? [editing] : [])]);
  const chip = (name: string) => (
    <FilterChip
      key={name}
      cube={cube}
      field={named(cube.fields, name)}
      filter={state.filters.find(({ field }) => field === name)}
      scope={{
        conditions: [dates, ...setFilter(state, name).filters.map(filterCondition)],
        dates: "all",
        define: state.define,
      }}
      isOpen={editing === name}
      onOpenChange={(isOpen) => setEditing(isOpen ? name : undefined)}
      onApply={(filter) => onChange(setFilter(state, name, filter))}
    />
  );
  const offered = reportFields(cube, state.report).map(({ name, label }) => ({
    label,
    run: () => setEditing(name),
  }));
  return (
    <div className="report-filters">
      <ActionMenu className="button" actions={offered}>
        <Icon name="filter" />
        {words.reports.filter}
      </ActionMenu>
      {names.length > 0 && <ul aria-label={words.reports.filters}>{names.map(chip)}</ul>}
    </div>
  );
}

export function Definitions({ report }: { report: ReportName }) {
  const { about, terms } = words.reports[report];
  return (
    <DialogTrigger>
      <Button className="button">
        <Icon name="help" />
        {words.reports.definitions}
      </Button>
      <Popover className="popover" placement="bottom end">
        <Dialog className="panel definitions" aria-label={words.reports.definitions}>
          <p>{about}</p>
          <dl tabIndex={0}>
            {Object.values<readonly [string, string]>(terms).map(([term, meaning]) => (
              <div key={term + meaning}>
                <dt>{term}</dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      </Popover>
    </DialogTrigger>
  );
}

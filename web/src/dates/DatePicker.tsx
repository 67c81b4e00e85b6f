import { parseDate } from "@internationalized/date";
import type { DateValue } from "@internationalized/date";
import { useState } from "react";
import {
  Button,
  Calendar,
  CalendarCell,
  CalendarGrid,
  Dialog,
  DialogTrigger,
  Popover,
  RangeCalendar,
} from "react-aria-components";
import type { Cube } from "../api/types";
import { formatDay, formatMonth, formatSpan } from "../format";
import { Segments } from "../ui/controls";
import { Icon } from "../ui/Icon";
import type { DateRange, ViewProps } from "../view/view";
import { words } from "../words";
import "./dates.css";

function MonthPage(props: { dates: string[]; shown: DateValue; onShow: (day: DateValue) => void }) {
  const month = props.shown.toString().slice(0, 7);
  const months = [...new Set([...props.dates.map((date) => date.slice(0, 7)), month])].sort();
  return (
    <>
      <header>
        <Button slot="previous" className="icon-button" aria-label={words.dates.previous}>
          <Icon name="left" />
        </Button>
        <select
          aria-label={words.dates.month}
          value={month}
          onChange={(event) => props.onShow(parseDate(`${event.target.value}-01`))}
        >
          {months.map((each) => (
            <option key={each} value={each}>
              {formatMonth(each)}
            </option>
          ))}
        </select>
        <Button slot="next" className="icon-button" aria-label={words.dates.next}>
          <Icon name="right" />
        </Button>
      </header>
      <CalendarGrid>{(date) => <CalendarCell date={date} />}</CalendarGrid>
    </>
  );
}

interface DateEditorProps {
  cube: Cube;
  chosen?: DateRange;
  onChoose: (range?: DateRange) => void;
}

function DateEditor({ cube, chosen, onChoose }: DateEditorProps) {
  const loaded = new Set(cube.dates);
  const [first = "", last = first] = [cube.dates[0], cube.dates.at(-1)];
  const isRange = chosen ? chosen.from !== chosen.to : cube.kind === "events";
  const [mode, setMode] = useState<"day" | "range">(isRange ? "range" : "day");
  const value =
    chosen && loaded.has(chosen.from) && loaded.has(chosen.to)
      ? { start: parseDate(chosen.from), end: parseDate(chosen.to) }
      : null;
  const [shown, setShown] = useState<DateValue>(value?.end ?? parseDate(last));

  const choose = (from: DateValue, to: DateValue) => onChoose({ from: from.toString(), to: to.toString() });
  const calendar = {
    className: "calendar",
    "aria-label": words.dates.title,
    minValue: parseDate(first),
    maxValue: parseDate(last),
    isDateUnavailable: (date: DateValue) => !loaded.has(date.toString()),
    focusedValue: shown,
    onFocusChange: setShown,
    children: <MonthPage dates={cube.dates} shown={shown} onShow={setShown} />,
  };
  return (
    <div className="panel">
      <button type="button" className="button" aria-pressed={!chosen} onClick={() => onChoose()}>
        {words.dates.open[cube.kind]}
      </button>
      <Segments
        label={words.dates.title}
        options={[
          ["day", words.dates.day],
          ["range", words.dates.range],
        ]}
        value={mode}
        onChange={setMode}
      />
      {mode === "day" ? (
        <Calendar
          {...calendar}
          value={isRange ? null : (value?.end ?? null)}
          onChange={(day) => choose(day, day)}
        />
      ) : (
        <RangeCalendar
          {...calendar}
          allowsNonContiguousRanges
          value={value}
          onChange={({ start, end }) => choose(start, end)}
        />
      )}
      {mode === "range" && <p className="hint">{words.dates.rangeHint}</p>}
      <p className="hint">{words.dates.loaded(cube.dates.length, formatSpan(cube.dates))}</p>
    </div>
  );
}

export function DatePicker({ cube, view, onChange }: ViewProps) {
  const { dates } = view;
  const unlimited = cube.kind === "snapshots" ? formatDay(cube.dates.at(-1) ?? "") : formatSpan(cube.dates);
  return (
    <DialogTrigger>
      <Button className="button">
        <Icon name="calendar" />
        <small>{dates ? words.dates.title : words.dates.open[cube.kind]}</small>{" "}
        {dates ? formatSpan([dates.from, dates.to]) : unlimited}
        <Icon name="down" />
      </Button>
      <Popover className="popover" placement="bottom end">
        <Dialog aria-label={words.dates.title}>
          {({ close }) => (
            <DateEditor
              cube={cube}
              chosen={dates}
              onChoose={(range) => {
                close();
                onChange({ ...view, dates: range });
              }}
            />
          )}
        </Dialog>
      </Popover>
    </DialogTrigger>
  );
}

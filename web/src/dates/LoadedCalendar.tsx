import { parseDate } from "@internationalized/date";
import type { DateValue } from "@internationalized/date";
import { useState } from "react";
import { Button, Calendar, CalendarCell, CalendarGrid, RangeCalendar } from "react-aria-components";
import { isArchived } from "../api/store";
import type { Cube } from "../api/types";
import { formatMonth, formatSpan } from "../format";
import { Icon } from "../ui/Icon";
import type { DateRange } from "../view/view";
import { words } from "../words";
import { dayMarkText, kindsOf, MarkKeys } from "./marks";
import "./dates.css";

function MonthPage(props: { cube: Cube; shown: DateValue; onShow: (day: DateValue) => void }) {
  const { cube } = props;
  const month = props.shown.toString().slice(0, 7);
  const months = [...new Set([...cube.dates.map((date) => date.slice(0, 7)), month])].sort();
  const loaded = new Set(cube.dates);
  const stateOf = (day: string) =>
    !loaded.has(day) ? "" : isArchived(cube, day) ? "loaded archived" : "loaded";
  const titleOf = (day: string) =>
    [loaded.has(day) && isArchived(cube, day) && words.history.archived, dayMarkText(day, cube.marks)]
      .filter(Boolean)
      .join(" · ") || undefined;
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
      <CalendarGrid>
        {(date) => (
          <CalendarCell
            date={date}
            className={stateOf(date.toString())}
            data-marks={kindsOf(cube.marks?.[date.toString()])}
          >
            {({ formattedDate }) => <span title={titleOf(date.toString())}>{formattedDate}</span>}
          </CalendarCell>
        )}
      </CalendarGrid>
    </>
  );
}

interface LoadedCalendarProps {
  cube: Cube;
  picks: "day" | "range";
  chosen?: DateRange;
  onChoose: (range: DateRange) => void;
}

/** Shades the loaded dates. A single day must be one of them; a range may start or end in a gap. */
export function LoadedCalendar({ cube, picks, chosen, onChoose }: LoadedCalendarProps) {
  const loaded = new Set(cube.dates);
  const [first = "", last = first] = [cube.dates[0], cube.dates.at(-1)];
  const within = (day: string) => parseDate([first, day, last].sort()[1] ?? day);
  const [shown, setShown] = useState<DateValue>(within(chosen?.to ?? last));
  const calendar = {
    className: "calendar",
    "aria-label": words.dates.title,
    minValue: parseDate(first),
    maxValue: parseDate(last),
    focusedValue: shown,
    onFocusChange: setShown,
    children: <MonthPage cube={cube} shown={shown} onShow={setShown} />,
  };
  function choose(start: DateValue, end: DateValue) {
    const [from, to] = [start.toString(), end.toString()];
    if (cube.dates.some((date) => date >= from && date <= to)) onChoose({ from, to });
  }
  return (
    <div className="loaded-calendar">
      {picks === "day" ? (
        <Calendar
          {...calendar}
          isDateUnavailable={(date) => !loaded.has(date.toString())}
          value={chosen && chosen.from === chosen.to && loaded.has(chosen.to) ? parseDate(chosen.to) : null}
          onChange={(day) => choose(day, day)}
        />
      ) : (
        <RangeCalendar
          {...calendar}
          commitBehavior="reset"
          value={chosen ? { start: within(chosen.from), end: within(chosen.to) } : null}
          onChange={({ start, end }) => choose(start, end)}
        />
      )}
      {picks === "range" && <p className="hint">{words.dates.rangeHint}</p>}
      <p className="hint key">{words.dates.loaded(cube.dates.length, formatSpan(cube.dates))}</p>
      {(cube.marks ?? cube.stores) && (
        <p className="hint mark-keys">
          {cube.stores && (
            <small className="mark-key">
              <i className="archived" /> {words.history.archived}
            </small>
          )}
          <MarkKeys marks={cube.marks} />
        </p>
      )}
    </div>
  );
}

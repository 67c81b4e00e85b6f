import { getDayOfWeek, parseDate } from "@internationalized/date";
import { useState } from "react";
import type { KeyboardEvent } from "react";
import type { Marks } from "../api/types";
import { dayMarkText, kindsOf, MarkKeys } from "../dates/marks";
import { formatDay, formatMonth, formatSpan } from "../format";
import { addDays, monthEnd, monthStart } from "../times";
import { IconButton } from "../ui/controls";
import { words } from "../words";
import { stateLabel } from "./State";

export interface Mark {
  state: string;
  note?: string;
}

interface CalendarProps {
  first: string;
  last: string;
  markOf: (day: string) => Mark | undefined;
  hrefOf: (day: string) => string;
  marks?: Marks;
  closedThrough?: string;
  hasArchive: boolean;
}

const MONTHS = 12;
const STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

const describe = (day: string, { state, note }: Mark, { marks, closedThrough = "" }: CalendarProps) =>
  [
    formatDay(day),
    stateLabel(state),
    day <= closedThrough && stateLabel("closed"),
    note,
    dayMarkText(day, marks),
  ]
    .filter(Boolean)
    .join(" · ");

/** The calendar is one stop for the Tab key, and the arrows go from one marked day to the next. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const days = [...event.currentTarget.querySelectorAll("a")];
  days[days.indexOf(event.target as HTMLAnchorElement) + step]?.focus();
}

function Month(props: CalendarProps & { start: string; stop?: string; onPoint: (day: string) => void }) {
  const { start, stop, markOf, hrefOf, onPoint } = props;
  const days = Array.from({ length: Number(monthEnd(start).slice(8)) }, (_, index) => addDays(start, index));
  return (
    <li>
      <h3>{formatMonth(start.slice(0, 7))}</h3>
      <div className="month-days">
        {Array.from({ length: getDayOfWeek(parseDate(start), navigator.language) }, (_, index) => (
          <span key={index} />
        ))}
        {days.map((day, index) => {
          const mark = markOf(day);
          if (!mark) return <span key={day}>{index + 1}</span>;
          const point = () => onPoint(day);
          return (
            <a
              key={day}
              href={hrefOf(day)}
              data-state={mark.state}
              data-marks={kindsOf(props.marks?.[day])}
              data-closed={day <= (props.closedThrough ?? "") || undefined}
              aria-label={describe(day, mark, props)}
              tabIndex={day === stop ? 0 : -1}
              onFocus={point}
              onPointerEnter={point}
            >
              {index + 1}
            </a>
          );
        })}
      </div>
    </li>
  );
}

/** A year of months at a time, the latest first of all. */
export function Calendar(props: CalendarProps) {
  const { first, last, markOf } = props;
  const [yearsBack, setYearsBack] = useState(0);
  const [pointed, setPointed] = useState<string>();
  const months = Array.from({ length: MONTHS }, (_, index) =>
    monthStart(last, index + 1 - MONTHS * (yearsBack + 1)),
  ).filter((start) => start >= monthStart(first));
  const [from = first, to = last] = [months[0], months.at(-1) && monthEnd(months.at(-1) ?? last)];
  let stop = to;
  while (stop > from && !markOf(stop)) stop = addDays(stop, -1);
  const mark = pointed && markOf(pointed);
  return (
    <div className="card load-calendar">
      <header>
        <IconButton
          icon="left"
          label={words.admin.earlierYear}
          disabled={from <= first}
          onClick={() => setYearsBack(yearsBack + 1)}
        />
        <IconButton
          icon="right"
          label={words.admin.laterYear}
          disabled={!yearsBack}
          onClick={() => setYearsBack(yearsBack - 1)}
        />
        <p className={mark ? undefined : "hint"}>
          {mark ? describe(pointed, mark, props) : words.admin.calendarHint}
        </p>
        {[
          "loaded",
          ...(props.hasArchive ? ["archived", "restored"] : []),
          "gap",
          "overdue",
          "held",
          "failed",
        ].map((state) => (
          <small key={state} className="key">
            <i data-state={state} /> {stateLabel(state)}
          </small>
        ))}
        {props.closedThrough && (
          <small className="key">
            <i data-state="loaded" data-closed /> {stateLabel("closed")}
          </small>
        )}
        <MarkKeys marks={props.marks} />
      </header>
      <ul aria-label={formatSpan([from, to])} onKeyDown={moveFocus}>
        {months.map((start) => (
          <Month key={start} {...props} start={start} stop={stop} onPoint={setPointed} />
        ))}
      </ul>
    </div>
  );
}

/** A contract's numbers over time: a panel for each, on one time axis, with one cursor. */
import { useId, useState } from "react";
import type { KeyboardEvent, MouseEvent } from "react";
import type { Field } from "../api/types";
import { AXIS_HEIGHT, nearest } from "../charts/drawing";
import { useSize } from "../charts/frame";
import { formatDay } from "../format";
import { words } from "../words";
import { changeText } from "./Changes";
import { ChangeMarks, Panel } from "./marks";
import { amountText, Key, Section } from "./parts";
import type { StoryProps } from "./parts";
import { stateText } from "./State";
import type { Contract } from "./story";
import { dateAxis, datesOf, gapsBefore, stretchesOf } from "./time";

const { stories } = words;
const [LEFT, RIGHT, TOP, TITLE] = [64, 24, 22, 26];

interface CourseProps extends StoryProps {
  contract: Contract;
  fields: Field[];
}

export function Course({ cube, story, contract, fields }: CourseProps) {
  const hintId = useId();
  const [frame, { width }] = useSize();
  const [wanted, setCursor] = useState<string>();
  const dates = datesOf(cube, [contract], story.to);
  const cursor = dates.find((date) => date === wanted);
  const step = fields.length > 2 ? 104 : 140;
  const box = { x: LEFT, y: TOP, width: width - LEFT - RIGHT, height: fields.length * step };
  const { x, marks } = dateAxis(dates, box);

  const noRow = (story.restricted ?? story.narrowed) ? stories.unseen : stories.noRow;
  const { state, closed_on } = contract.summary;
  const leftOn = closed_on ?? (state === "gone" ? dates.at(-1) : undefined);
  const hasLeftBy = (date: string) => leftOn !== undefined && date >= leftOn;
  const hasRow = (date?: string) => date !== undefined && contract.history.has(date);
  const missing = stretchesOf(dates, (date) => hasRow(date) || hasLeftBy(date)).filter(({ value }) => !value);
  const left = stateText(cube, contract.summary);
  const isDashed = gapsBefore(dates).some((isGap, at) => isGap && hasRow(dates[at]) && hasRow(dates[at - 1]));
  const band = (className: string, from: string, until: string) => (
    <path
      key={className + from}
      className={className}
      d={`M${x(from)} ${box.y}h${Math.max(4, x(until) - x(from))}v${box.height}H${x(from)}z`}
    />
  );
  const legend = [
    contract.episodes.length > 0 && { label: stories.loans.episode, mark: "episode" },
    missing.length > 0 && { label: noRow, mark: "missing" },
    leftOn !== undefined && { label: left, mark: "left" },
    isDashed && { label: stories.unloaded, mark: "unloaded" },
    contract.changes.length > 0 && { label: stories.change, mark: "change" },
  ].filter((entry) => entry !== false);

  function follow(event: MouseEvent) {
    const left = event.clientX - event.currentTarget.getBoundingClientRect().left;
    setCursor(nearest(dates, (date) => Math.abs(x(date) - left)));
  }

  function onKeyDown(event: KeyboardEvent) {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (event.key === "Escape") setCursor(undefined);
    if (!by || event.altKey) return;
    event.preventDefault();
    const from = cursor ? dates.indexOf(cursor) : dates.length;
    setCursor(dates[Math.max(0, Math.min(from + by, dates.length - 1))]);
  }

  function tip(date: string) {
    const row = contract.history.get(date);
    const side = x(date) > width / 2 ? { right: width - x(date) + 12 } : { left: x(date) + 12 };
    return (
      <div className="chart-tip" role="tooltip" style={{ ...side, top: TOP }}>
        <b>{formatDay(date)}</b>
        {hasLeftBy(date) ? <p>{left}</p> : !row && <p>{noRow}</p>}
        {fields.map(
          (field) =>
            row && (
              <p key={field.name}>
                {field.label} <span>{amountText(field, row[field.name])}</span>
              </p>
            ),
        )}
        {contract.changes.map(
          (change) => change.date === date && <p key={change.field}>{changeText(cube, change)}</p>,
        )}
      </div>
    );
  }

  return (
    <Section title={stories.overTime} hint={<Key entries={legend} />}>
      <div className="chart-frame course" ref={frame} style={{ height: TOP + box.height + AXIS_HEIGHT + 6 }}>
        <svg
          width={width}
          height="100%"
          role="application"
          tabIndex={0}
          aria-label={`${stories.overTime}: ${fields.map(({ label }) => label).join(", ")}`}
          aria-describedby={hintId}
          onMouseMove={follow}
          onMouseLeave={() => setCursor(undefined)}
          onFocus={(event) => event.target.matches(":focus-visible") && setCursor(contract.summary.last_seen)}
          onBlur={() => setCursor(undefined)}
          onKeyDown={onKeyDown}
        >
          {width > 0 && (
            <g aria-hidden="true">
              <pattern id="story-hatch" width="6" height="6" patternUnits="userSpaceOnUse">
                <path d="M-1 1l2-2M0 6l6-6M5 7l2-2" />
              </pattern>
              {contract.episodes.map(({ missed_due, last_seen, ending, ended }) =>
                band("episode", missed_due, ending === "moved" ? last_seen : (ended ?? last_seen)),
              )}
              {missing.map(({ from, until }) =>
                band("missing", dates[dates.indexOf(from) - 1] ?? from, until),
              )}
              {leftOn && band("left", leftOn, dates.at(-1) ?? leftOn)}
              <ChangeMarks cube={cube} contract={contract} box={box} x={x} />
              {cursor && <path className="cursor" d={`M${x(cursor)} ${box.y}v${box.height}`} />}
              {fields.map((field, index) => (
                <Panel
                  key={field.name}
                  {...{ field, contract, dates, x, cursor }}
                  box={{ ...box, y: TOP + index * step + TITLE, height: step - TITLE - 4 }}
                />
              ))}
              {marks}
            </g>
          )}
        </svg>
        <div aria-live="polite">{cursor && tip(cursor)}</div>
        <p id={hintId} hidden>
          {stories.chartKeys}
        </p>
      </div>
    </Section>
  );
}

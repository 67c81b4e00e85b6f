import { Fragment, useId, useMemo, useState } from "react";
import type { KeyboardEvent, MouseEvent } from "react";
import { ContextMenu } from "../ui/Menu";
import type { Actions } from "../ui/Menu";
import { words } from "../words";
import { drawBars } from "./bars";
import { besideBox, useSize } from "./frame";
import { drawHeat } from "./heat";
import { MemberName } from "./Legend";
import type { Member, Plot, Series, Spot } from "./plot";
import { drawTrend } from "./trend";

const painters = { trend: drawTrend, bars: drawBars, heat: drawHeat };
const MOST_IN_TIP = 12;

function spotAfter(key: string, { along, across }: Plot, spot: Spot, runsRight: boolean): Spot | undefined {
  const step = (members: Member[], from: Member, by: number) =>
    members[Math.max(0, Math.min(members.indexOf(from) + by, members.length - 1))] ?? from;
  const [right, down] = [{ ArrowLeft: -1, ArrowRight: 1 }[key], { ArrowUp: -1, ArrowDown: 1 }[key]];
  const alongBy = { Home: -Infinity, End: Infinity }[key] ?? (runsRight ? right : down);
  const acrossBy = runsRight ? down : right;
  if (alongBy) return { ...spot, along: step(along.members, spot.along, alongBy) };
  return acrossBy ? { ...spot, across: step(across.members, spot.across, acrossBy) } : undefined;
}

/** The exact figure, among those of its date or its bar. */
function Tip({ plot, series, spot }: { plot: Plot; series: Series; spot: Spot }) {
  const { field, members } = plot.across;
  const isHeat = plot.plan.kind === "heat";
  const shown = isHeat || members.length > MOST_IN_TIP ? [spot.across] : members;
  return (
    <>
      <b>
        <bdi>{spot.along.caption}</bdi>
      </b>
      {shown.map((across) => (
        <p key={across.key} data-current={across === spot.across || undefined}>
          {field ? <MemberName member={across} hasSwatch={!isHeat} /> : series.label}
          <span>{series.text({ ...spot, across })}</span>
        </p>
      ))}
    </>
  );
}

interface PanelProps {
  plot: Plot;
  series: Series;
  actionsAt: (spot: Spot) => Actions;
}

/** One value's chart, with a cursor that the mouse and the arrow keys move. */
export function Panel({ plot, series, actionsAt }: PanelProps) {
  const hintId = useId();
  const [frame, size] = useSize();
  const [cursor, setCursor] = useState<HTMLElement | null>(null);
  const [wanted, setWanted] = useState<Spot>();
  const [hasMenu, setHasMenu] = useState(false);
  const { along, across, plan } = plot;
  const drawing = useMemo(() => painters[plot.plan.kind](plot, series, size), [plot, series, size]);
  const isDrawn = wanted && along.members.includes(wanted.along) && across.members.includes(wanted.across);
  const spot = isDrawn ? wanted : undefined;
  const box = spot && drawing.boxOf(spot);

  function start(): Spot | undefined {
    const [first, other] = [along.members.at(plan.kind === "trend" ? -1 : 0), across.members[0]];
    return first && other && { along: first, across: other };
  }

  function follow(event: MouseEvent) {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const found = drawing.spotAt(event.clientX - left, event.clientY - top);
    setWanted(found);
    return found;
  }

  function onKeyDown(event: KeyboardEvent) {
    const from = spot ?? start();
    if (!from || event.altKey) return;
    const opens = event.key === "Enter" || event.key === " ";
    const next = opens ? from : spotAfter(event.key, plot, from, drawing.runsRight);
    if (event.key === "Escape") setWanted(undefined);
    if (!next) return;
    event.preventDefault();
    setWanted(next);
    setHasMenu(opens);
    requestAnimationFrame(() => cursor?.scrollIntoView({ block: "nearest" }));
  }

  const leave = () => !hasMenu && setWanted(undefined);
  const fields = [along.field, across.field].flatMap((field) => field?.label ?? []);
  const said = spot && [spot.along.caption, across.field && spot.across.caption, series.text(spot)];
  return (
    <figure className="chart-panel">
      <figcaption>
        <b>{series.label}</b>
        <small>{drawing.aside}</small>
      </figcaption>
      <div className="chart-frame" ref={frame} style={{ minHeight: drawing.leastHeight }}>
        <svg
          width={size.width}
          height={drawing.height}
          role="application"
          tabIndex={0}
          aria-label={words.charts.name(words.charts.kinds[plan.kind], series.label, fields)}
          aria-describedby={hintId}
          onMouseMove={(event) => !hasMenu && follow(event)}
          onMouseLeave={leave}
          onClick={(event) => setHasMenu(follow(event) !== undefined)}
          onFocus={(event) => event.target.matches(":focus-visible") && setWanted(spot ?? start())}
          onBlur={leave}
          onKeyDown={onKeyDown}
        >
          <g aria-hidden="true">
            {size.width > 0 && drawing.marks.map((layer, index) => <Fragment key={index}>{layer}</Fragment>)}
          </g>
        </svg>
        {box && (
          <div
            ref={setCursor}
            className="chart-cursor"
            data-kind={plan.kind}
            style={{ left: box.x, top: box.y, width: box.width, height: box.height }}
          />
        )}
        {spot && box && !hasMenu && (
          <div
            className="chart-tip"
            role="tooltip"
            aria-hidden="true"
            style={besideBox(box, size.width, drawing.height)}
          >
            <Tip plot={plot} series={series} spot={spot} />
          </div>
        )}
      </div>
      <p className="unseen" aria-live="polite">
        {said?.filter(Boolean).join(", ")}
      </p>
      <p id={hintId} hidden>
        {words.charts.keys}
      </p>
      {spot && hasMenu && cursor && (
        <ContextMenu
          anchor={cursor}
          label={words.charts.point}
          actions={actionsAt(spot)}
          onClose={() => setHasMenu(false)}
        />
      )}
    </figure>
  );
}

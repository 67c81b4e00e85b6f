import type { ReactNode } from "react";
import type { Cube, Measure, PivotReply } from "../api/types";
import { Sparkline } from "../charts/Sparkline";
import { markSentences } from "../dates/marks";
import { formatDay, formatFigure, formatShown, formatSpan, trimScale } from "../format";
import { ErrorNotice } from "../ui/Notice";
import { hrefs } from "../view/hrefs";
import { shownValues } from "../view/request";
import { closedAxis, isChange } from "../view/view";
import type { View } from "../view/view";
import { words } from "../words";
import { headlineMeasures, latestView, trendView } from "./period";
import { timeOf, usePivot } from "./usePivot";

const TREND_POINTS = 100;
const LONG_FIGURE = 15;

interface HeadlineProps {
  measure: Measure;
  href: string;
  figure?: string;
  change?: string;
  percent?: string;
  trend?: PivotReply;
  index: number;
}

function Headline({ measure, href, figure, change, percent, trend, index }: HeadlineProps) {
  const points = (trend?.rows.lines ?? []).map((line, row) => ({
    date: timeOf(line),
    value: trend?.cells[row]?.[0]?.[index],
  }));
  return (
    <li>
      <a className="card headline" href={href}>
        <span className="clip">{measure.label}</span>{" "}
        <strong className={figure && figure.length > LONG_FIGURE ? "long" : undefined}>{figure}</strong>{" "}
        <span className="change">
          {percent ?? change} {percent && <small>{change}</small>}
        </span>
        {trend && points.length > 1 && (
          <Sparkline points={points} label={words.home.trend(measure.label, formatSpan(trend.dates))} />
        )}
      </a>
    </li>
  );
}

/** Each measure with its change, and for an amount or a count also its change in percent. */
function totalsView(latest: View, measures: Measure[]): View {
  const since = latest.compare;
  const values = measures.flatMap(({ name: measure, type }) => {
    const isAmount = since && (type === "decimal" || type === "integer");
    return isAmount ? [{ measure }, { measure, show: "change_percent" as const, since }] : [{ measure }];
  });
  return { ...latest, rows: closedAxis([]), values };
}

function captionOf({ dates, compare }: View, last: string, reply?: PivotReply): [string, string?] {
  if (dates && "from" in dates)
    return [formatSpan([dates.from, dates.to]), compare && words.home.againstMonth];
  const since = reply?.values.find((value) => value.since)?.since;
  return [words.home.asOf(formatDay(last)), since && words.home.since(formatDay(since))];
}

export function Headlines({ cube, children }: { cube: Cube; children: ReactNode }) {
  const latest = latestView(cube);
  const measures = headlineMeasures(cube);
  const view = totalsView(latest, measures);
  const { data: totals, error, refetch, isPending } = usePivot(cube, view, { rows: 1, columns: 1 });
  const trend = usePivot(cube, trendView(cube, measures), { rows: TREND_POINTS, columns: 1 });
  const shown = shownValues(cube, view);

  function textOf({ name }: Measure, show?: string): string | undefined {
    const index = shown.findIndex((value) => value.measure === name && value.show === show);
    const [spec, type, value = null] = [shown[index], totals?.values[index], totals?.total[0]?.[index]];
    if (!spec || !type) return undefined;
    if (!isChange(spec)) return formatFigure(trimScale(type, [value]), value);
    return typeof value === "object" ? undefined : formatShown(spec, trimScale(type, [value]), value);
  }

  const [title, hint] = captionOf(latest, cube.dates.at(-1) ?? "", totals);
  return (
    <section aria-label={words.home.headlines} aria-busy={isPending || trend.isPending}>
      <header className="page-heading">
        <h2>{title}</h2>
        {children}
        <p className="hint">
          {hint} {totals?.narrowed && words.home.narrowed} {markSentences(totals?.marks).join(" ")}
        </p>
      </header>
      {error ? (
        <ErrorNotice error={error} onRetry={() => void refetch()} />
      ) : (
        <ul className="headlines">
          {measures.map((measure, index) => (
            <Headline
              key={measure.name}
              measure={measure}
              href={hrefs.explore({ ...latest, values: [{ measure: measure.name }] })}
              figure={textOf(measure)}
              change={textOf(measure, "change")}
              percent={textOf(measure, "change_percent")}
              trend={trend.data}
              index={index}
            />
          ))}
        </ul>
      )}
    </section>
  );
}

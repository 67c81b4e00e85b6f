import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { runPivot } from "../api/client";
import { named, picksSnapshot, readsLastDate } from "../api/cube";
import { coarseness } from "../api/store";
import type { Cube } from "../api/types";
import { datesCaption } from "../dates/captions";
import { MarkTag } from "../dates/marks";
import { formatSpan } from "../format";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { Caption } from "../ui/Toolbar";
import { measureNames } from "../view/view";
import type { ChartKind, ViewProps } from "../view/view";
import { words } from "../words";
import { pointActions } from "./actions";
import { FigureTable } from "./FigureTable";
import { Legend } from "./Legend";
import { Panel } from "./Panel";
import { chartRequest, planChart } from "./plan";
import type { Plan } from "./plan";
import { notesOf, plotOf, spotsOf } from "./plot";
import type { Plot } from "./plot";
import "./charts.css";

function Panels({ plot: whole, ...props }: ViewProps & { plot: Plot }) {
  const [hidden, setHidden] = useState<string[]>([]);
  const plot = useMemo(() => {
    const members = whole.across.members.filter(({ key }) => !hidden.includes(key));
    return members.length ? { ...whole, across: { ...whole.across, members } } : whole;
  }, [whole, hidden]);
  const isWide = plot.plan.kind === "heat" && plot.across.members.length > 3;
  return (
    <>
      {plot.plan.kind !== "heat" && <Legend side={whole.across} hidden={hidden} onChange={setHidden} />}
      <div
        className="chart-panels"
        data-columns={isWide ? 1 : Math.min(3, Math.ceil(Math.sqrt(plot.series.length)))}
      >
        {plot.series.map((series, index) => (
          <Panel
            key={index}
            plot={plot}
            series={series}
            actionsAt={(spot) => pointActions(props, plot, series, spot)}
          />
        ))}
      </div>
    </>
  );
}

async function loadChart(cube: Cube, plan: Plan, signal: AbortSignal) {
  const reply = await runPivot(chartRequest(cube, plan), signal);
  const plot = plotOf(cube, plan, reply);
  const isEmpty = !spotsOf(plot).some((spot) => plot.series[0]?.hasRows(spot));
  const caption = captionOf(cube, plot, reply.dates);
  return { plot, isEmpty, notes: notesOf(cube, plot, reply), caption, marks: reply.marks };
}

function captionOf(cube: Cube, { plan, along, across }: Plot, dates: string[]): string {
  const measures = measureNames(plan.view);
  const time = [along.field, across.field].find((field) => field && picksSnapshot(cube, field));
  if (!time) return datesCaption(cube, measures, dates);
  const showsDays =
    time.kind !== "column" && measures.some((name) => readsLastDate(cube, named(cube.measures, name)));
  const periods =
    !cube.store && coarseness(cube.grain, dates[0] ?? "") ? words.history.chartPeriods : words.charts.periods;
  return showsDays ? periods(formatSpan(dates)) : formatSpan(dates);
}

export function Chart({ kind, ...props }: ViewProps & { kind: ChartKind }) {
  const { cube, view } = props;
  const plan = planChart(cube, view, kind);
  const hasValues = plan.view.values.length > 0;
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    queryKey: ["chart", cube.dates, plan],
    queryFn: ({ signal }) => loadChart(cube, plan, signal),
    placeholderData: keepPreviousData,
    enabled: hasValues,
  });
  // While a newer chart loads, the points on screen are not the view's.
  const onChange = isPlaceholderData ? () => undefined : props.onChange;

  function content() {
    if (!hasValues) return <Notice title={words.charts.noValues} hint={words.pivot.noMeasuresHint} />;
    if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
    if (!data) return <Loading />;
    if (data.isEmpty) return <Notice title={words.pivot.empty} hint={words.pivot.emptyHint} />;
    const { plot, notes, caption, marks } = data;
    return (
      <>
        <Caption text={caption} isOutdated={isPlaceholderData}>
          <MarkTag marks={marks} />
        </Caption>
        <Panels
          key={`${plot.plan.kind} ${plot.across.field?.name}`}
          {...props}
          onChange={onChange}
          plot={plot}
        />
        {notes.length > 0 && <p className="hint">{notes.join(" ")}</p>}
        <FigureTable plot={plot} />
      </>
    );
  }

  return (
    <section
      className="chart"
      aria-label={words.charts.kinds[kind]}
      aria-busy={isFetching}
      data-outdated={isPlaceholderData || undefined}
    >
      {content()}
    </section>
  );
}

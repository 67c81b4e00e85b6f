import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { reportQuery } from "../../api/reports";
import { AXIS_HEIGHT, extent, figureAxis, figureScale } from "../../charts/drawing";
import type { Size } from "../../charts/drawing";
import { Legend } from "../../charts/Legend";
import type { Entry } from "../../charts/Legend";
import { distinctColour } from "../../charts/palette";
import { timeAxis } from "../../charts/trend";
import { formatMember, formatSpan } from "../../format";
import { distinct, groupBy } from "../../lists";
import { ErrorNotice, Loading, Notice } from "../../ui/Notice";
import { words } from "../../words";
import { countText, roughly, shareText } from "../figures";
import { partOf } from "../kind";
import type { PageProps } from "../kind";
import { dotsAt, pathThrough, PointChart } from "../PointChart";
import type { Picture, Point } from "../PointChart";
import { countOf, CountSetting } from "../settings";
import { figureCell, Table } from "../Table";
import type { Column } from "../Table";
import { basisOf, rateOutcomes } from "./rows";
import type { MonthRates, Rate, RollRows } from "./rows";

const text = words.reports.roll;
export const MONTHS = 12;
const RATES: Rate[] = ["cure", "forward"];

interface Bucket extends Entry {
  months: MonthRates[];
}

/** One rate, as the page reads and opens it. */
interface Reading {
  label: string;
  help: string;
  of: (month: MonthRates) => MonthRates["opening"];
  open: (month: MonthRates) => void;
}

const spanOf = ({ from, to }: MonthRates) => formatSpan([from, to]);
const timeOf = ({ to }: MonthRates) => ({ time: Date.parse(to) });

function drawRates(buckets: Bucket[], reading: Reading, { width, height }: Size): Picture {
  const all = buckets.flatMap(({ months }) => months);
  const greatest = extent(all.map((month) => roughly(reading.of(month))))[1];
  const figures = figureScale({ isPercent: true, isWhole: false }, [0, greatest || 0.01], height / 50);
  const box = { x: figures.width, y: 8, width: width - figures.width - 20, height: height - 8 - AXIS_HEIGHT };
  const y = figures.scale.range([box.y + box.height, box.y]);
  const time = timeAxis(all.map(timeOf), box);
  const series = buckets.map(({ caption, months }) =>
    months
      .filter((month) => reading.of(month) !== null)
      .map((month): Point => ({
        x: time.x(timeOf(month)),
        y: y(roughly(reading.of(month))),
        width: 0,
        height: 0,
        tell: () => [
          `${caption}, ${spanOf(month)}`,
          [reading.label, shareText(reading.of(month))],
          [text.opening.count, countText(month.contracts)],
        ],
        open: () => reading.open(month),
      })),
  );
  const lines = buckets.map(({ key, colour }, index) => (
    <g key={key} className="line" style={{ color: colour }}>
      <path d={pathThrough(series[index] ?? [])} />
      <path className="dots" d={dotsAt(series[index] ?? [])} />
    </g>
  ));
  return {
    series,
    marks: (
      <>
        {figureAxis(figures, box)}
        {time.marks}
        {lines}
      </>
    ),
  };
}

function rateColumns(buckets: Bucket[], reading: Reading): Column<MonthRates>[] {
  return buckets
    .filter(({ months }) => months.some((month) => reading.of(month) !== null))
    .map(({ caption, months }) => ({
      heading: <bdi className="clip">{caption}</bdi>,
      group: reading.label,
      help: reading.help,
      cell({ to }) {
        const month = months.find((each) => each.to === to);
        return month ? figureCell(shareText(reading.of(month)), () => reading.open(month)) : figureCell("");
      },
    }));
}

function Rates({ cube, state, reply, open }: PageProps<RollRows>) {
  const [hidden, setHidden] = useState<string[]>([]);
  const { months, totals } = reply.tables;
  if (!months.rows.length) return <Notice title={text.noMonths} />;
  const field = partOf(cube, "bucket");
  const byOpening = groupBy(months.rows, ({ opening }) => opening);
  const order = distinct([...totals.rows.map(({ closing }) => closing), ...byOpening.keys()]);
  const buckets = order
    .filter((value) => value !== null && byOpening.has(value))
    .map((value, index): Bucket => ({
      key: JSON.stringify(value),
      caption: formatMember(field, value),
      colour: distinctColour(index),
      isAbsent: false,
      months: byOpening.get(value) ?? [],
    }));
  const readings = RATES.map((rate): Reading => ({
    label: text.terms[rate][0],
    help: text.terms[rate][1],
    of: (month) => month[`${rate}_by_${basisOf(state)}`],
    open: ({ opening, from, to }) => open({ opening, outcome: rateOutcomes[rate] }, { period: { from, to } }),
  }));
  const drawn = buckets.filter(({ key }) => !hidden.includes(key));
  const latestFirst = [...new Map(months.rows.map((month) => [month.to, month])).values()].reverse();
  const columns: Column<MonthRates>[] = [
    { heading: text.month, cell: (month) => ({ content: spanOf(month) }) },
    ...readings.flatMap((reading) => rateColumns(buckets, reading)),
  ];
  return (
    <>
      <Legend
        side={{ field: { label: text.openingBucket }, members: buckets }}
        hidden={hidden}
        onChange={setHidden}
      />
      <div className="report-charts">
        {readings.map((reading) => (
          <PointChart
            key={reading.label}
            title={reading.label}
            help={reading.help}
            draw={(size) => drawRates(drawn, reading, size)}
          />
        ))}
      </div>
      <Table label={text.byMonth} columns={columns} rows={latestFirst} mostRows={MONTHS} />
    </>
  );
}

/** Each month is a matrix of its own, so they are asked for apart, and whatever the report's earlier date. */
export function Months(props: PageProps<RollRows>) {
  const months = countOf(props.state, "months", MONTHS);
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    ...reportQuery<RollRows>({ ...props.request, from: undefined, months }),
    placeholderData: keepPreviousData,
  });
  return (
    <section
      className="months"
      aria-label={text.byMonth}
      aria-busy={isFetching}
      data-outdated={isPlaceholderData || undefined}
    >
      <header>
        <h2>{text.byMonth}</h2>
        <CountSetting
          {...props}
          name="months"
          label={text.months}
          counts={[6, 12, 24, 36]}
          otherwise={MONTHS}
          text={words.reports.lastMonths}
        />
      </header>
      {error ? (
        <ErrorNotice error={error} onRetry={() => void refetch()} />
      ) : data ? (
        <Rates {...props} reply={data} />
      ) : (
        <Loading />
      )}
    </section>
  );
}

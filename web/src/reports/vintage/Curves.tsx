import { scaleLinear } from "d3-scale";
import { useState } from "react";
import type { Field } from "../../api/types";
import { AXIS_HEIGHT, extent, figureAxis, figureScale } from "../../charts/drawing";
import type { Size } from "../../charts/drawing";
import { Legend } from "../../charts/Legend";
import { orderedColour } from "../../charts/palette";
import { formatMember } from "../../format";
import { words } from "../../words";
import { amountText, countText, roughly, shareText } from "../figures";
import type { PageProps } from "../kind";
import { dotsAt, pathThrough, PointChart } from "../PointChart";
import type { Picture, Point } from "../PointChart";
import { basisOf, byMember } from "./cohorts";
import type { Age, Cohort, VintageRows } from "./cohorts";

const text = words.reports.vintage;

/** Every member has a panel of its own, and all share their scales. */
export function Curves({
  cube,
  state,
  open,
  cohorts,
  by,
}: PageProps<VintageRows> & { cohorts: Cohort[]; by?: Field }) {
  const [hidden, setHidden] = useState<string[]>([]);
  const basis = basisOf(state);
  const periods = new Map(cohorts.map(({ cohort, label }) => [cohort, label]));
  const entries = [...periods].map(([key, caption], index) => ({
    key,
    caption,
    colour: orderedColour(periods.size > 1 ? index / (periods.size - 1) : 1),
    isAbsent: false,
  }));
  const colours = new Map(entries.map(({ key, colour }) => [key, colour]));
  const isDrawn = ({ cohort }: Cohort) => !hidden.includes(cohort);
  const ages = cohorts.filter(isDrawn).flatMap((cohort) => cohort.ages);
  const greatest = extent(ages.map((age) => roughly(age[`by_${basis}`])))[1] || 0.01;
  const oldest = Math.max(1, extent(ages.map(({ age }) => age))[1]);

  const tell = (cohort: Cohort, age: Age): ReturnType<Point["tell"]> => [
    text.pointName(cohort.label, age.age, !cohort.complete, age.open),
    [text.terms.share[0], shareText(age[`by_${basis}`])],
    [words.reports.contracts, text.outOf(countText(age.late_contracts), countText(cohort.contracts))],
    [words.reports.amount, text.outOf(amountText(cube, age.late_amount), amountText(cube, cohort.amount))],
  ];

  function draw(drawn: Cohort[], { width, height }: Size): Picture {
    const figures = figureScale({ isPercent: true, isWhole: false }, [0, greatest], height / 50);
    const box = {
      x: figures.width,
      y: 8,
      width: width - figures.width - 12,
      height: height - 8 - AXIS_HEIGHT,
    };
    const y = figures.scale.range([box.y + box.height, box.y]);
    const x = scaleLinear([0, oldest], [box.x + 4, box.x + box.width - 4]);
    const series = drawn.map((cohort) =>
      cohort.ages.map((age): Point => ({
        x: x(age.age),
        y: y(roughly(age[`by_${basis}`])),
        width: 0,
        height: 0,
        tell: () => tell(cohort, age),
        open: () => open({ cohort: cohort.cohort, member: cohort.member, age: age.age }),
      })),
    );
    const lines = drawn.map(({ cohort, complete, ages }, index) => {
      const points = series[index] ?? [];
      const isOpen = ages.at(-1)?.open;
      return (
        <g
          key={cohort}
          className={complete ? "line" : "line incomplete"}
          style={{ color: colours.get(cohort) }}
        >
          <path d={pathThrough(isOpen ? points.slice(0, -1) : points)} />
          {isOpen && <path className="open" d={pathThrough(points.slice(-2))} />}
          <path className="dots" d={dotsAt(points.slice(-1))} />
        </g>
      );
    });
    const ticks = x
      .ticks(Math.min(oldest, box.width / 50))
      .filter(Number.isInteger)
      .map((age) => (
        <g key={age} className="tick">
          <text x={x(age)} y={box.y + box.height + 14} textAnchor="middle">
            {age}
          </text>
        </g>
      ));
    return {
      series,
      marks: (
        <>
          {figureAxis(figures, box)}
          {ticks}
          {lines}
        </>
      ),
    };
  }

  const panels = byMember(cohorts);
  return (
    <>
      <Legend
        side={{ field: { label: text.terms.cohort[0] }, members: entries }}
        hidden={hidden}
        onChange={setHidden}
      />
      <div className={by ? "report-charts many" : "report-charts grows"}>
        {panels.map(([member, own], index) => (
          <PointChart
            key={index}
            title={by ? formatMember(by, member) : text.curves}
            help={text.terms.share[1]}
            draw={(size) => draw(own.filter(isDrawn), size)}
          />
        ))}
      </div>
    </>
  );
}

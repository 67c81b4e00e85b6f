/** All of a borrower's contracts, on one timeline. */
import type { Field } from "../api/types";
import { AXIS_HEIGHT } from "../charts/drawing";
import { useSize } from "../charts/frame";
import { formatDay, formatSpan } from "../format";
import { words } from "../words";
import { hrefOf } from "./address";
import { Episodes } from "./Episodes";
import { StoryLink } from "./links";
import { Key, moneyText, Section, useSome } from "./parts";
import type { StoryProps } from "./parts";
import { shadesOf } from "./shades";
import type { Shade } from "./shades";
import { State } from "./State";
import { isLate, isPresent, keyText, partOf, textOf } from "./story";
import type { Contract } from "./story";
import { dateAxis, datesOf, stretchesOf } from "./time";

const { stories } = words;
const { loans } = stories;
/** For a closing, and for the last date, which has no next one to reach to. */
const END_WIDTH = 5;

type BorrowerProps = StoryProps & { contracts: Contract[] };

/** The state is that of the open contract with the most days past due. A blank is worse than none. */
export function BorrowerHeading({ cube, name, contracts }: BorrowerProps & { name: string }) {
  const open = contracts.map(({ summary }) => summary).filter(({ state }) => state === "open");
  const isKnown = contracts.every(({ summary }) => summary.state !== null);
  const [worst] = open.toSorted((one, other) => (other.dpd ?? 0.5) - (one.dpd ?? 0.5));
  return (
    <div className="story-title">
      <h2>
        <bdi>{name}</bdi>
      </h2>
      {worst && <State cube={cube} summary={worst} />}
      {isKnown && <p>{loans.summary(contracts.length, open.length, open.filter(isLate).length)}</p>}
    </div>
  );
}

function Timeline({ cube, story, to, contracts }: BorrowerProps) {
  const [frame, { width }] = useSize();
  const [shown, more] = useSome(
    contracts.toSorted((one, other) => one.summary.first_seen.localeCompare(other.summary.first_seen)),
  );
  const dates = datesOf(cube, contracts, story.to);
  const { x, marks } = dateAxis(dates, { x: 16, y: -4, width: width - 32, height: 0 });
  const shades = shadesOf(cube, story);
  const isPartial = story.restricted ?? story.narrowed;
  const missing: Shade = { label: isPartial ? stories.unseen : stories.noRow, colour: "" };
  const closed: Shade = { label: loans.states.closed, colour: "var(--text-quiet)" };

  function stretchesFor({ summary, history }: Contract) {
    const isDue = (date: string) =>
      date > summary.first_seen && (date < summary.last_seen || summary.state === "moved");
    return stretchesOf(dates, (date) => {
      const row = history.get(date);
      if (summary.closed_on && date >= summary.closed_on)
        return date === summary.closed_on ? closed : undefined;
      return row ? shades.of(row) : isDue(date) ? missing : undefined;
    }).flatMap(({ value, ...span }) => (value ? { ...span, shade: value } : []));
  }
  const lines = shown.map((contract) => ({ contract, stretches: stretchesFor(contract) }));
  const used = new Set(lines.flatMap(({ stretches }) => stretches.map(({ shade }) => shade)));
  const legend = [...shades.all, closed, missing]
    .filter((shade) => used.has(shade))
    .map((shade) => (shade === missing ? { label: shade.label, mark: "missing" } : shade));
  const amounts = (["overdue", "balance"] as const).flatMap((part) => partOf(cube, story, part) ?? []);
  const product = partOf(cube, story, "product");

  function line({ contract: { key, summary, history }, stretches }: (typeof lines)[number]) {
    const told = stretches.map(({ from, last, shade }) => `${shade.label}: ${formatSpan([from, last])}`);
    const amount = (field: Field) =>
      moneyText(cube, field, isPresent(summary) ? history.get(summary.last_seen) : undefined);
    const moved = isPartial ? loans.movedOrUnseen : loans.movedOn;
    return (
      <tr key={JSON.stringify(key)}>
        <th scope="row">
          <StoryLink href={hrefOf(cube, "contract", key, to)}>
            <bdi className="clip">{keyText(cube, key)}</bdi>
          </StoryLink>
          {product && <small className="clip">{textOf(product, summary.product)}</small>}
        </th>
        <td className="track">
          <div role="img" aria-label={told.join("; ")}>
            {stretches.map(({ from, until, last, shade }, index) => (
              <span
                key={from}
                className={shade === missing ? "missing" : undefined}
                title={told[index]}
                style={{
                  left: x(from),
                  width:
                    shade === closed
                      ? END_WIDTH
                      : Math.max(2, x(until) - x(from) + (last === until ? END_WIDTH : 0)),
                  color: shade.colour,
                }}
              />
            ))}
          </div>
        </td>
        <td>
          <State cube={cube} summary={summary} text={summary.state === "moved" ? moved : undefined} />
          {!isPresent(summary) && (
            <small>
              {summary.closed_on
                ? loans.since(formatDay(summary.closed_on))
                : stories.lastSeen(formatDay(summary.last_seen))}
            </small>
          )}
        </td>
        {amounts.map((field) => (
          <td key={field.name} className="number">
            {amount(field)}
          </td>
        ))}
      </tr>
    );
  }

  return (
    <Section title={loans.contracts} hint={<Key entries={legend} />}>
      <table className="story-table timeline">
        <thead>
          <tr>
            <th>{loans.contract}</th>
            <th className="track" aria-label={loans.timeline}>
              <div className="chart-frame" ref={frame}>
                <svg width={width} height={AXIS_HEIGHT} aria-hidden="true">
                  {width > 0 && marks}
                </svg>
              </div>
            </th>
            <th>{loans.state}</th>
            {amounts.map(({ name, label }) => (
              <th key={name} className="number">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{lines.map(line)}</tbody>
      </table>
      {more}
      <p className="hint story-foot">{loans.timelineHint(formatDay(story.to))}</p>
    </Section>
  );
}

export function BorrowerStory(props: BorrowerProps) {
  return (
    <>
      <Timeline {...props} />
      <Episodes {...props} of="borrower" />
    </>
  );
}

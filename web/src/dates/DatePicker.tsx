import { useState } from "react";
import { Button, Dialog, DialogTrigger, Popover } from "react-aria-components";
import { withArchived } from "../api/store";
import type { Cube } from "../api/types";
import { formatDay, formatSpan, formatWhen } from "../format";
import { Segments } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { ActionMenu } from "../ui/Menu";
import { monthEnds, quickRanges, rangeOf } from "../view/dates";
import { setCompare } from "../view/edits";
import { isAllArchived } from "../view/grain";
import type { QuickRange, View, ViewProps } from "../view/view";
import { words } from "../words";
import { LoadedCalendar } from "./LoadedCalendar";
import { setDates } from "./steps";
import { useSinceMenu } from "./useSinceMenu";

type Dates = View["dates"];

/** A snapshot shows its latest day anyway, and events on month-ends alone mean nothing. */
function isOffered(cube: Cube, quick: QuickRange): boolean {
  if (quick === "monthEnds") return cube.kind === "snapshots" && monthEnds(cube).length > 0;
  if (quick === "keptDays") return cube.grain !== undefined && !isAllArchived(cube);
  return quick !== "day" || cube.kind === "events";
}

function DateEditor({
  cube,
  dates,
  onChoose,
}: {
  cube: Cube;
  dates: Dates;
  onChoose: (dates: Dates) => void;
}) {
  const quick = dates && "quick" in dates ? dates.quick : undefined;
  const chosen = dates && quick !== "monthEnds" ? rangeOf(cube, dates) : undefined;
  const isRange = chosen ? chosen.from !== chosen.to : cube.kind === "events";
  const [picks, setPicks] = useState<"day" | "range">(isRange ? "range" : "day");
  return (
    <div className="date-editor">
      <div role="group" aria-label={words.dates.relative}>
        <button type="button" aria-pressed={!dates} onClick={() => onChoose(undefined)}>
          {words.dates.open[cube.kind]}
        </button>
        {quickRanges
          .filter((each) => isOffered(cube, each))
          .map((each) => (
            <button
              key={each}
              type="button"
              aria-pressed={each === quick}
              onClick={() => onChoose({ quick: each })}
            >
              {words.dates.quick[each]}
            </button>
          ))}
        <p className="hint">{words.dates.relativeHint}</p>
      </div>
      <div className="panel">
        <Segments
          label={words.dates.title}
          options={[
            ["day", words.dates.day],
            ["range", words.dates.range],
          ]}
          value={picks}
          onChange={setPicks}
        />
        <LoadedCalendar cube={withArchived(cube)} picks={picks} chosen={chosen} onChoose={onChoose} />
      </div>
    </div>
  );
}

function CompareMenu({ cube, view, onChange }: ViewProps) {
  const { sinceActions, sinceDialog } = useSinceMenu(cube, view);
  const { compare } = view;
  const choices = sinceActions(words.compare.with, compare, (since, from) =>
    onChange(setCompare(from, since)),
  );
  const stop = { label: words.compare.stop, icon: "close" as const, run: () => onChange(setCompare(view)) };
  return (
    <>
      <ActionMenu className="button" actions={[choices, compare ? [stop] : []]}>
        <Icon name="earlier" />
        {compare && <small>{words.compare.against}</small>}{" "}
        {compare ? formatWhen(compare) : words.compare.with}
        <Icon name="down" />
      </ActionMenu>
      {sinceDialog}
    </>
  );
}

/** A quick range goes by its name alone, which leaves room in the top bar. */
function DatesName({ cube, dates }: { cube: Cube; dates: Dates }) {
  if (dates && "quick" in dates) return words.dates.quick[dates.quick];
  const { from, to } = rangeOf(cube, dates);
  return (
    <>
      <small>{dates ? words.dates.title : words.dates.open[cube.kind]}</small>{" "}
      {!dates && cube.kind === "snapshots" ? formatDay(to) : formatSpan([from, to])}
    </>
  );
}

export function DatePicker(props: ViewProps) {
  const { cube, view, onChange } = props;
  return (
    <>
      <DialogTrigger>
        <Button className="button">
          <Icon name="calendar" />
          <DatesName cube={cube} dates={view.dates} />
          <Icon name="down" />
        </Button>
        <Popover className="popover" placement="bottom end">
          <Dialog aria-label={words.dates.title}>
            {({ close }) => (
              <DateEditor
                cube={cube}
                dates={view.dates}
                onChoose={(dates) => {
                  close();
                  onChange(setDates(cube, view, dates));
                }}
              />
            )}
          </Dialog>
        </Popover>
      </DialogTrigger>
      {cube.dates.length > 1 && <CompareMenu {...props} />}
    </>
  );
}

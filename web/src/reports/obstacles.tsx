/** What keeps a report from being asked, with the way out. */
import type { ReactElement } from "react";
import { isWorkedOut, named } from "../api/cube";
import { formatDay } from "../format";
import { Notice } from "../ui/Notice";
import { setFilter } from "../view/edits";
import { words } from "../words";
import type { Editing, Kind } from "./kind";
import { readsFirstRows } from "./state";

function wayOut(title: string, hint: string | undefined, label: string, onClick: () => void) {
  return (
    <Notice role="alert" title={title} hint={hint}>
      <button type="button" className="button" onClick={onClick}>
        {label}
      </button>
    </Notice>
  );
}

export function obstacleTo(
  kind: Pick<Kind<unknown>, "needs" | "comparesDates">,
  { cube, state, to, onChange }: Editing,
): ReactElement | undefined {
  const text = words.reports;
  const name = text.names[state.report];
  const missing = kind.needs(state).filter((part) => !cube.loans?.[part]);
  if (missing.length) return <Notice title={text.needs(name, missing)} hint={text.needsHint} />;

  const toLatest = (title: string) =>
    wayOut(title, undefined, words.stories.showLatest, () =>
      onChange({ from: undefined, to: undefined, drill: undefined }),
    );
  const unloaded = [state.to, kind.comparesDates && state.from].find(
    (day) => day && !cube.dates.includes(day),
  );
  if (unloaded) return toLatest(words.stories.notLoaded(formatDay(unloaded)));
  if (kind.comparesDates && cube.dates.length < 2)
    return <Notice title={text.needsTwoDates(name)} hint={text.needsTwoDatesHint} />;
  if (kind.comparesDates && (state.from ?? cube.dates[0] ?? "") >= to)
    return toLatest(text.needsEarlier(name, formatDay(to)));

  const unfit = state.filters.map(({ field }) => named(cube.fields, field)).find(isWorkedOut);
  if (!unfit || !readsFirstRows(state.report)) return undefined;
  return wayOut(text.cannotFilter(name, unfit.label), text.cannotFilterHint, text.removeFilter, () =>
    onChange(setFilter(state, unfit.name)),
  );
}

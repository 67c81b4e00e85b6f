import { useQuery } from "@tanstack/react-query";
import type { Cube, Model } from "../api/types";
import { formatDay, formatInstant, formatSpan } from "../format";
import { daysBetween } from "../times";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { hrefs } from "../view/hrefs";
import { words } from "../words";
import { Archive } from "./Archive";
import { Calendar } from "./Calendar";
import type { Mark } from "./Calendar";
import { gapsAmong } from "./gaps";
import { Runs } from "./Jobs";
import { fetchListing } from "./listing";
import type { Status } from "./listing";
import { State } from "./State";

interface Loaded {
  date: string;
  rows: number;
  loaded: string | null;
  store: "mart" | "history" | "both";
  held_until: string | null;
}

const GAPS_NAMED = 5;
/** A misdated file is listed, but must not take the calendar away from the loaded dates. */
const MOST_DAYS_AHEAD = 300;
const STORED = ["archived", "summarised", "purged"];
const STOPPED = ["failed", "held", "waiting", "overdue", "missing"];

function marksOf(dates: Loaded[], gaps: string[], problems: Status[]): (day: string) => Mark | undefined {
  const marks = new Map<string, Mark>(gaps.map((day) => [day, { state: "gap" }]));
  for (const { date, rows, loaded, store, held_until: until } of dates) {
    const note = [
      words.admin.rows(rows),
      loaded && words.admin.loadedAt(formatInstant(loaded)),
      until ? words.history.heldUntil(formatDay(until)) : store === "both" && words.history.alsoInHistory,
    ];
    const state = until ? "restored" : store === "history" ? "archived" : "loaded";
    marks.set(date, { state, note: note.filter(Boolean).join(" · ") });
  }
  return (day) => {
    const problem = problems.find(({ first, last }) => first && last && first <= day && day <= last);
    if (!problem) return marks.get(day);
    const reason = problem.state === "held" && problem.detail?.split("\n")[0];
    return { state: problem.state, note: [marks.get(day)?.note, reason].filter(Boolean).join(" · ") };
  };
}

function Attention({ notes, gaps }: { notes: Status[]; gaps: string[] }) {
  if (!notes.length && !gaps.length) return null;
  const named = gaps.slice(-GAPS_NAMED).reverse();
  return (
    <ul className="card attention" aria-label={words.admin.attention}>
      {notes.map(({ state, first, last, rows, detail }, index) => (
        <li key={index}>
          <State state={state} />
          <p>
            <b>{first && last && formatSpan([first, last])}</b> {rows !== null && `${rows.toLocaleString()} `}
            {detail}
          </p>
        </li>
      ))}
      {gaps.length > 0 && (
        <li>
          <State state="gap" />
          <p>{words.admin.gaps(named.map(formatDay), gaps.length - named.length)}</p>
        </li>
      )}
    </ul>
  );
}

function CubeDates({ cube, status: [, ...more] }: { cube: Cube; status: Status[] }) {
  const {
    data: dates,
    error,
    refetch,
  } = useQuery({
    queryKey: ["admin", "dates", cube.name],
    queryFn: ({ signal }) => fetchListing<Loaded>("dates", { cube: cube.name }, signal),
  });
  if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
  if (!dates) return <Loading />;
  const closedThrough = more.find(({ state }) => state === "closed")?.last ?? undefined;

  const notes = more.filter(({ state }) => !["closed", "restored", ...STORED].includes(state));
  const problems = notes.filter(({ state }) => STOPPED.includes(state));
  const days = dates.map(({ date }) => date);
  const gaps = gapsAmong(days);
  const markOf = marksOf(dates, gaps, problems);
  const marked = [...days, ...problems.flatMap(({ first, last }) => (first && last ? [first, last] : []))]
    .filter((day) => daysBetween(days.at(-1) ?? day, day) <= MOST_DAYS_AHEAD)
    .sort();
  const [first, last] = [marked[0], marked.at(-1)];
  return (
    <section aria-label={cube.label}>
      <header className="page-heading">
        <h2>{cube.label}</h2>
        <p className="hint">
          {days.length
            ? `${words.admin.summary(
                days.length,
                dates.reduce((sum, { rows }) => sum + rows, 0),
              )} · ${formatSpan(days)}`
            : words.admin.noDates}
          {closedThrough && ` · ${words.admin.closedThrough(formatDay(closedThrough))}`}
        </p>
      </header>
      <Runs cube={cube.name} />
      <Archive cube={cube} dates={dates} stored={more.filter(({ state }) => STORED.includes(state))} />
      <Attention notes={notes} gaps={gaps.filter((day) => markOf(day)?.state === "gap")} />
      {first && last && (
        <Calendar
          first={first}
          last={last}
          markOf={markOf}
          marks={cube.marks}
          hasArchive={cube.stores !== undefined}
          closedThrough={closedThrough}
          hrefOf={(date) => hrefs.admin("batches", { cube: cube.name, date })}
        />
      )}
    </section>
  );
}

export function Dates({ model }: { model: Model }) {
  const {
    data: status,
    error,
    refetch,
  } = useQuery({
    queryKey: ["admin", "status"],
    queryFn: ({ signal }) => fetchListing<Status>("status", {}, signal),
  });
  if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
  if (!status) return <Loading />;
  if (!model.cubes.length) return <Notice title={words.admin.noCubes} hint={words.admin.noCubesHint} />;
  return model.cubes.map((cube) => (
    <CubeDates
      key={cube.name}
      cube={cube}
      status={status.filter((row) => row.cube === cube.name && row.state !== "scheduled")}
    />
  ));
}

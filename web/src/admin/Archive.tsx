/** What an administrator can do with a cube that has `keep:`. */
import { useState } from "react";
import { releaseDates, restoreDates, startArchive } from "../api/jobs";
import type { Cube } from "../api/types";
import { formatDay, formatSpan } from "../format";
import { grainSentences } from "../history/grain";
import { ChangeDialog } from "../ui/ChangeDialog";
import { TextInput } from "../ui/inputs";
import { words } from "../words";
import { ArchiveRuns } from "./Jobs";
import type { Status } from "./listing";
import { StartButton } from "./StartButton";
import { State } from "./State";

interface Held {
  date: string;
  held_until?: string | null;
}

function RestoreDialog({ cube, onClose }: { cube: Cube; onClose: () => void }) {
  const [from, setFrom] = useState("");
  const [to, setTo] = useState("");
  const [days, setDays] = useState(String(cube.keep?.restore_days));
  const archived = cube.stores?.history ?? [];
  const restore = () => restoreDates({ cube: cube.name, from, to, days: Number(days) });
  const { restoreTitle, restoreSubmit } = words.history;
  return (
    <ChangeDialog title={restoreTitle} submit={restoreSubmit} change={restore} onClose={onClose}>
      <p className="hint form-note">{`${words.history.archived}: ${formatSpan(archived)}`}</p>
      <div className="job-range">
        <TextInput label={words.audit.from} type="date" required value={from} max={to} onChange={setFrom} />
        <TextInput label={words.audit.to} type="date" required value={to} min={from} onChange={setTo} />
      </div>
      <TextInput label={words.history.days} type="number" required min={0} value={days} onChange={setDays} />
      <p className="hint form-note">{words.history.daysHint}</p>
    </ChangeDialog>
  );
}

/** Neighbouring dates that are held equally long. */
function holdsOf(dates: Held[]) {
  const holds: { from: string; to: string; until: string }[] = [];
  dates.forEach(({ date, held_until: until }, index) => {
    const open = dates[index - 1]?.held_until === until ? holds.at(-1) : undefined;
    if (until && open) open.to = date;
    else if (until) holds.push({ from: date, to: date, until });
  });
  return holds;
}

interface ArchiveProps {
  cube: Cube;
  dates: Held[];
  /** What the history store and the summaries hold. */
  stored: Status[];
}

function Holdings({ cube, dates, stored }: ArchiveProps) {
  const holds = holdsOf(dates);
  if (!holds.length && !stored.length) return null;
  return (
    <ul className="card holds" aria-label={words.history.holdings}>
      {stored.map(({ state, first, last, rows, detail }, index) => (
        <li key={index}>
          <State state={state} />
          <p>
            <b>{first && last && formatSpan([first, last])}</b>{" "}
            {[rows !== null && words.admin.rows(rows), detail].filter(Boolean).join(" · ")}
          </p>
        </li>
      ))}
      {holds.map(({ from, to, until }) => (
        <li key={from}>
          <State state="restored" />
          <p>
            <b>{formatSpan([from, to])}</b> {words.history.heldUntil(formatDay(until))}
          </p>
          <StartButton
            label={words.history.release}
            name={words.history.releaseOf(formatSpan([from, to]))}
            start={() => releaseDates({ cube: cube.name, from, to })}
          />
        </li>
      ))}
    </ul>
  );
}

export function Archive(props: ArchiveProps) {
  const { cube } = props;
  const [isRestoring, setRestoring] = useState(false);
  if (!cube.keep) return null;
  return (
    <>
      <ArchiveRuns cube={cube.name} />
      <div className="archive-bar">
        <p>{grainSentences(cube.grain)[0] ?? words.history.nothingArchived}</p>
        {cube.stores && (
          <button type="button" className="button" onClick={() => setRestoring(true)}>
            {words.history.restore}
          </button>
        )}
        <StartButton label={words.history.archive} start={() => startArchive(cube.name)} />
      </div>
      <Holdings {...props} />
      {isRestoring && <RestoreDialog cube={cube} onClose={() => setRestoring(false)} />}
    </>
  );
}

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { cancelJob, jobsQuery } from "../api/jobs";
import type { Job, Outlook, Run } from "../api/jobs";
import type { Model } from "../api/types";
import { formatInstant } from "../format";
import { Fault } from "../ui/ChangeDialog";
import { useOnChange } from "../ui/useOnChange";
import { words } from "../words";
import { RefreshDialog } from "./RefreshDialog";
import { State } from "./State";
import "./jobs.css";

const percent = new Intl.NumberFormat(undefined, { style: "percent", roundingMode: "floor" });

function Running({ label, job }: { label: string; job: Job }) {
  const { started, stage, done, total, rows, expected, rate, seconds_left: left } = job;
  const client = useQueryClient();
  const cancel = useMutation({
    mutationFn: () => cancelJob(job.cube),
    onSuccess: () => client.invalidateQueries(jobsQuery),
  });
  const title = words.jobs.running[job.job](label);
  const figures = [
    rows > 0 && words.jobs.rows(rows, expected),
    rate !== null && words.jobs.rate(rate),
    left !== null && words.jobs.left(left),
  ];
  return (
    <li>
      <b title={started ? words.jobs.started(formatInstant(started)) : undefined}>{title}</b>
      <progress aria-label={title} value={total ? done : undefined} max={total || undefined} />
      {total > 0 && percent.format(done / total)}
      <span className="clip hint" title={stage}>
        {stage}
      </span>
      <span>{figures.filter(Boolean).join(" · ")}</span>
      <button
        type="button"
        className="button"
        aria-label={words.jobs.cancelOf(job.job, label)}
        onClick={() => cancel.isPending || cancel.mutate()}
      >
        {cancel.isPending ? words.jobs.cancelling : words.jobs.cancel}
      </button>
      <Fault error={cancel.error} />
    </li>
  );
}

/** A refresh that ends may have held or failed dates, which publishes no new version. */
function useReloadAfterRuns(cubes: Outlook[] | undefined) {
  const client = useQueryClient();
  const runs = cubes
    ?.flatMap((each) => [each.last, each.last_archive, each.last_restore].map((run) => run?.number))
    .join();
  useOnChange(runs, () => {
    for (const key of ["admin", "model"]) void client.invalidateQueries({ queryKey: [key] });
  });
}

export function Jobs({ model }: { model: Model }) {
  const { data } = useQuery(jobsQuery);
  useReloadAfterRuns(data?.cubes);
  if (!data?.jobs.length) return null;
  return (
    <ul className="card jobs" aria-label={words.jobs.list}>
      {data.jobs.map((job) => (
        <Running
          key={job.cube}
          job={job}
          label={model.cubes.find(({ name }) => name === job.cube)?.label ?? job.cube}
        />
      ))}
    </ul>
  );
}

export function RefreshButton({ model }: { model: Model }) {
  const { data } = useQuery(jobsQuery);
  const [isOpen, setOpen] = useState(false);
  return (
    <div className="job-start">
      {data?.jobs.length === 0 && <span className="hint">{words.jobs.idle}</span>}
      <button type="button" className="button" onClick={() => setOpen(true)}>
        {words.jobs.open}
      </button>
      {isOpen && <RefreshDialog model={model} onClose={() => setOpen(false)} />}
    </div>
  );
}

function Ended({ job, run }: { job: Job["job"]; run: Run }) {
  return (
    <>
      <span>{`${words.jobs.last[job]} ${formatInstant(run.finished)}`}</span>
      <State state={run.outcome} />
      <span className="clip hint" title={run.detail}>
        {run.detail.split("\n")[0]}
      </span>
    </>
  );
}

/** How a cube's last archive and restore ended. */
export function ArchiveRuns({ cube }: { cube: string }) {
  const outlook = useQuery(jobsQuery).data?.cubes.find((each) => each.cube === cube);
  return (["archive", "restore"] as const).map((job) => {
    const run = outlook?.[`last_${job}`];
    return (
      run && (
        <p key={job} className="runs">
          <Ended job={job} run={run} />
        </p>
      )
    );
  });
}

/** How a cube's last refresh ended, and when the next is due. */
export function Runs({ cube }: { cube: string }) {
  const { data, dataUpdatedAt } = useQuery(jobsQuery);
  const { next, last } = data?.cubes.find((each) => each.cube === cube) ?? {};
  if (!next && !last) return null;
  return (
    <p className="runs">
      {last && <Ended job="refresh" run={last} />}
      {next && (
        <span>
          {words.jobs.next[next.kind]}{" "}
          {Date.parse(next.time) > dataUpdatedAt ? formatInstant(next.time) : words.jobs.now}
        </span>
      )}
    </p>
  );
}

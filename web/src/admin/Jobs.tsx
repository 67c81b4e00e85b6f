import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api } from "../api/client";
import type { Model } from "../api/types";
import { formatInstant } from "../app/times";
import { words } from "../words";

interface Job {
  cube: string;
  started: string | null;
  stage: string;
  done: number;
  total: number;
}

const POLL_MS = 1500;
const percent = new Intl.NumberFormat(undefined, { style: "percent", roundingMode: "floor" });

function Running({ label, job: { started, stage, done, total } }: { label: string; job: Job }) {
  const client = useQueryClient();
  // A refresh that ends may have held or failed dates, which publishes no new version.
  useEffect(() => () => void client.invalidateQueries(), [client]);
  const title = words.admin.running(label);
  return (
    <p className="job" title={started ? words.admin.started(formatInstant(started)) : undefined}>
      <b>{title}</b>
      <progress aria-label={title} value={total ? done : undefined} max={total || undefined} />
      {total > 0 && percent.format(done / total)} <span className="clip hint">{stage}</span>
    </p>
  );
}

export function Jobs({ model }: { model: Model }) {
  const { data } = useQuery({
    queryKey: ["jobs"],
    queryFn: ({ signal }) => api<{ jobs: Job[] }>("jobs", { signal, polling: true }),
    refetchInterval: POLL_MS,
  });
  if (!data) return null;
  if (!data.jobs.length) return <p className="job hint">{words.admin.idle}</p>;
  return (
    <div>
      {data.jobs.map((job) => (
        <Running
          key={job.cube}
          job={job}
          label={model.cubes.find(({ name }) => name === job.cube)?.label ?? job.cube}
        />
      ))}
    </div>
  );
}

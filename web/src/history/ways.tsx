/** The ways to answer what was refused because its dates are archived. */
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { meQuery } from "../api/client";
import type { ApiError } from "../api/client";
import { jobsQuery, restoreDates } from "../api/jobs";
import type { Cube } from "../api/types";
import { formatSpan } from "../format";
import { Fault } from "../ui/ChangeDialog";
import type { DateRange } from "../view/view";
import { words } from "../words";

export function IncludeHistory({ onClick }: { onClick: () => void }) {
  return (
    <>
      <p>{words.history.includeHint}</p>
      <button type="button" className="button primary" onClick={onClick}>
        {words.history.include}
      </button>
    </>
  );
}

function RestoreButton({ cube, range }: { cube: Cube; range: DateRange }) {
  const client = useQueryClient();
  const { data: jobs } = useQuery(jobsQuery);
  const run = jobs?.cubes.find((each) => each.cube === cube.name)?.last_restore;
  const start = useMutation({
    mutationFn: async () => {
      await restoreDates({ cube: cube.name, ...range });
      return { after: run?.number };
    },
  });
  const ended = start.data && run?.number !== start.data.after ? run : undefined;
  const isOver = Boolean(ended);
  useEffect(() => {
    if (isOver) void client.invalidateQueries();
  }, [client, isOver]);

  const span = formatSpan([range.from, range.to]);
  if (start.isPending || (start.data && (!ended || ended.outcome === "done")))
    return <p>{words.history.restoring(span)}</p>;
  return (
    <>
      <p>{words.history.restoreHint}</p>
      <button type="button" className="button primary" disabled={!jobs} onClick={() => start.mutate()}>
        {words.history.restoreSpan(span)}
      </button>
      <Fault error={start.error ?? (ended ? new Error(ended.detail) : null)} />
    </>
  );
}

/** For what only the current store can answer. The refusal's hint has the command, with the dates that it lacks. */
export function AskRestore({ cube, error }: { cube: Cube; error: ApiError }) {
  const { data: me } = useQuery(meQuery);
  const [, from, to] = /--from ([\d-]+) --to ([\d-]+)/.exec(error.hint ?? "") ?? [];
  if (!me?.is_admin || !from || !to) return <p>{words.history.askRestore}</p>;
  return <RestoreButton key={from + to} cube={cube} range={{ from, to }} />;
}

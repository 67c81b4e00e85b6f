import { useMutation, useQueryClient } from "@tanstack/react-query";
import { jobsQuery } from "../api/jobs";
import { Fault } from "../ui/ChangeDialog";

/** Starts a job, or says why it cannot. `name` tells it from others with the same label. */
export function StartButton(props: { label: string; name?: string; start: () => Promise<unknown> }) {
  const client = useQueryClient();
  const { mutate, isPending, error } = useMutation({
    mutationFn: props.start,
    onSuccess: () => client.invalidateQueries(jobsQuery),
  });
  return (
    <>
      <button type="button" className="button" aria-label={props.name} onClick={() => isPending || mutate()}>
        {props.label}
      </button>
      <Fault error={error} />
    </>
  );
}

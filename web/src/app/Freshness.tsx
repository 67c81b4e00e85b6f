import { useQuery, useQueryClient } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Cube } from "../api/types";
import { formatAgo, formatDay, formatInstant } from "../format";
import { daysBetween, today } from "../times";
import { Icon } from "../ui/Icon";
import { useOnChange } from "../ui/useOnChange";
import { words } from "../words";

interface Loads {
  version: number;
  cubes: { name: string; loaded: string | null }[];
}

const POLL_MS = 15_000;
const RECENT_DATES = 10;

/** Asks for everything on screen again once a load has been published. */
function useLoads() {
  const client = useQueryClient();
  const loads = useQuery({
    queryKey: ["freshness"],
    queryFn: ({ signal }) => api<Loads>("freshness", { signal, polling: true }),
    refetchInterval: POLL_MS,
  });
  useOnChange(loads.data?.version, () => client.invalidateQueries());
  return loads;
}

/** The longest recent gap allows for weekends, and a quarter more for the time that a load takes to come. */
function daysOverdue(dates: string[]): number | undefined {
  const recent = dates.slice(-RECENT_DATES);
  const gaps = recent.slice(1).map((date, index) => daysBetween(recent[index] ?? date, date));
  const age = daysBetween(recent.at(-1) ?? "", today());
  return gaps.length && age > Math.ceil(1.25 * Math.max(...gaps)) ? age : undefined;
}

export function Freshness({ cube }: { cube: Cube }) {
  const { data, dataUpdatedAt } = useLoads();
  const last = cube.dates.at(-1);
  if (!last) return null;
  const loaded = data?.cubes.find(({ name }) => name === cube.name)?.loaded;
  const age = daysOverdue(cube.dates);
  return (
    <p className="freshness">
      <span>
        <b>{words.frame.dataTo(formatDay(last))}</b>{" "}
        {loaded && (
          <span title={formatInstant(loaded)}>{words.frame.loaded(formatAgo(loaded, dataUpdatedAt))}</span>
        )}
      </span>
      {age !== undefined && (
        <span className="badge caution" title={words.frame.staleHint}>
          <Icon name="warning" />
          {words.frame.stale(age)}
        </span>
      )}
    </p>
  );
}

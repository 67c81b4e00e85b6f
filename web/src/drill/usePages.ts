import { useQueries } from "@tanstack/react-query";
import { useCallback, useEffect, useState } from "react";
import { useSettled } from "../ui/useSettled";
import { PAGE } from "./source";

interface Page<R> {
  rows: R[];
  count: number;
  version: number;
}

/**
 * Holds only the first page of a long answer, and those around the rows in sight. A page from another version of the
 * data than the first is not shown, and calls `onOutdated`.
 */
export function usePages<R>(
  question: object,
  firstPage: Page<R>,
  load: (offset: number, signal: AbortSignal) => Promise<Page<R>>,
  onOutdated: () => void,
) {
  const { count, version } = firstPage;
  const [nearest, setNearest] = useState(0);
  const onWindow = useCallback(
    (first: number, size: number) => setNearest(Math.round((first + size / 2) / PAGE)),
    [],
  );
  const boundary = useSettled(nearest, 50);
  const numbers = [boundary - 1, boundary].filter((page) => page > 0 && page * PAGE < count);
  const pages = useQueries({
    queries: numbers.map((page) => ({
      queryKey: ["page", question, version, page],
      queryFn: ({ signal }: { signal: AbortSignal }) => load(page * PAGE, signal),
      gcTime: 0,
    })),
  });
  const isOutdated = pages.some(({ data }) => data && data.version !== version);
  useEffect(() => {
    if (isOutdated) onOutdated();
  }, [isOutdated, onOutdated]);

  function rowAt(index: number): R | undefined {
    const page = index < PAGE ? firstPage : pages[numbers.indexOf(Math.floor(index / PAGE))]?.data;
    return page?.version === version ? page.rows[index % PAGE] : undefined;
  }
  return { rowAt, onWindow, failed: pages.find(({ error }) => error) };
}

import { useEffect, useRef } from "react";

/** Calls `run` when a value from the server, once known, changes. */
export function useOnChange(value: string | number | undefined, run: () => unknown): void {
  const seen = useRef(value);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== value) run();
    seen.current = value;
  });
}

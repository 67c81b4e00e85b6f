/** Draws a click once, with its answer, where it would be drawn once for the click and again for the answer. */
import { useQueryClient } from "@tanstack/react-query";
import { useCallback, useLayoutEffect, useRef } from "react";
import { SIGNING_IN } from "../api/client";
import type { View } from "../view/view";
import type { PivotQuestion } from "./usePivot";

/** A slower answer would make the click feel ignored. */
const HOLD_MS = 60;
const HASTENERS = ["pointerdown", "keydown", "click", SIGNING_IN];

/**
 * Gives an `onChange` that asks first, and changes the view when the answer comes or is late. The next input brings the
 * change forward, so that it acts on the new view, and so does having to sign in. Going back or elsewhere drops it.
 * It is not for a control that must show its own new state at once, such as a checkbox.
 */
export function useAnswerFirst(question: PivotQuestion, onChange: (view: View) => void) {
  const client = useQueryClient();
  const latest = useRef(question);
  useLayoutEffect(() => {
    latest.current = question;
  });
  return useCallback(
    (view: View) => {
      const options = latest.current.optionsFor(view);
      if (!options.enabled || client.getQueryState(options.queryKey)) return onChange(view);
      const holding = new AbortController();
      const { signal } = holding;
      function apply() {
        if (signal.aborted) return;
        holding.abort();
        onChange(view);
      }
      function drop() {
        holding.abort();
        void client.cancelQueries({ queryKey: options.queryKey, exact: true });
      }
      void client.prefetchQuery(options).then(apply);
      setTimeout(apply, HOLD_MS);
      for (const event of HASTENERS) window.addEventListener(event, apply, { capture: true, signal });
      window.addEventListener("popstate", drop, { capture: true, signal });
    },
    [client, onChange],
  );
}

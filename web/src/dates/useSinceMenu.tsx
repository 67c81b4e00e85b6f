import { useState } from "react";
import { withArchived } from "../api/store";
import type { Cube } from "../api/types";
import { formatDay } from "../format";
import { FormDialog } from "../ui/FormDialog";
import type { Action } from "../ui/Menu";
import type { View } from "../view/view";
import { words } from "../words";
import { LoadedCalendar } from "./LoadedCalendar";
import { comparisons, isStep, takesOneDay } from "./steps";

type Choose = (since: string, view: View) => void;

/** Menu items that choose an earlier date, and the calendar that the last of them opens. */
export function useSinceMenu(cube: Cube, view: View) {
  const [asking, setAsking] = useState<{ title: string; choose: Choose }>();

  function sinceActions(title: string, current: string | undefined, choose: Choose): Action[] {
    const steps = comparisons(cube, view).map(({ since, label, note, view: from }) => ({
      label,
      note,
      checked: since === current,
      run: () => choose(since, from),
    }));
    if (!takesOneDay(cube, view))
      return steps.length ? steps : [{ label: words.compare.nothingEarlier, disabled: true }];
    const day = current && !isStep(current) && !steps.some(({ checked }) => checked) ? current : undefined;
    const other = {
      label: words.compare.otherDate,
      note: day && formatDay(day),
      checked: day !== undefined,
      run: () => setAsking({ title, choose }),
    };
    return [...steps, other];
  }

  const sinceDialog = asking && (
    <FormDialog title={asking.title} onClose={() => setAsking(undefined)}>
      <LoadedCalendar
        cube={withArchived(cube)}
        picks="day"
        onChoose={({ to }) => {
          setAsking(undefined);
          asking.choose(to, view);
        }}
      />
    </FormDialog>
  );
  return { sinceActions, sinceDialog };
}

import { inStore } from "../api/store";
import type { Store } from "../api/types";
import { Segments } from "../ui/controls";
import type { ViewProps } from "../view/view";
import { words } from "../words";

const choices = ["current", "history", "both"] as const;

export function StoreSwitch({ cube, view, onChange }: ViewProps) {
  if (!cube.stores) return null;

  /** Dates of which the history has none would leave the page empty. */
  function choose(store?: Store) {
    const { dates } = view;
    const isEmpty =
      store === "history" &&
      dates &&
      ("from" in dates
        ? !inStore(cube, store).dates.some((day) => day >= dates.from && day <= dates.to)
        : dates.quick === "keptDays");
    onChange({ ...view, store, dates: isEmpty ? undefined : dates });
  }

  return (
    <div className="store-switch" title={words.history.storesHint}>
      <Segments
        label={words.history.store}
        options={choices.map((choice) => [choice, words.history.stores[choice]])}
        value={view.store ?? "current"}
        onChange={(choice) => choose(choice === "current" ? undefined : choice)}
      />
    </div>
  );
}

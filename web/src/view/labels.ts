import { named } from "../api/cube";
import type { Cube, Figure } from "../api/types";
import { formatWhen } from "../format";
import { words } from "../words";

/** The measure, and how it is shown. */
export function valueLabel(cube: Cube, { measure, show = "value", since = "" }: Figure): string {
  const { label } = named(cube.measures, measure);
  return show === "value" ? label : `${label} · ${words.shelves.shown[show](formatWhen(since))}`;
}

import { named } from "../api/cube";
import type { Cube, Figure } from "../api/types";
import { formatWhen } from "../format";
import { words } from "../words";

/** The measure, and how it is shown. */
export function valueLabel(cube: Cube, { measure, show = "value", since }: Figure): string {
  const { label } = named(cube.measures, measure);
  if (show === "value") return label;
  const way = words.pivot.shows[show];
  return `${label} · ${since ? words.pivot.since(way, formatWhen(since)) : way}`;
}

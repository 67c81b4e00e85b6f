/** Colours as CSS, from the variables in ui/theme.css, so that they follow the theme. */
const HUES = 8;
const RAMP_STOPS = 5;

export const OTHERS_COLOUR = "var(--chart-others)";
export const ONLY_COLOUR = "var(--accent)";

const mix = (from: string, to: string, part: number) =>
  `color-mix(in oklab, ${to} ${Math.round(part * 100)}%, ${from})`;

export const distinctColour = (index: number) => `var(--chart-${index % HUES})`;

/** For members that have an order. `part` runs from 0 to 1. */
export function orderedColour(part: number): string {
  const stop = Math.min(Math.floor(part * (RAMP_STOPS - 1)), RAMP_STOPS - 2);
  return mix(`var(--ramp-${stop})`, `var(--ramp-${stop + 1})`, part * (RAMP_STOPS - 1) - stop);
}

/** `part` runs from 0 to 1, or from -1 where figures have both signs. Text stays readable on all of them. */
export function heatColour(part: number, isSigned: boolean): string {
  const hue = !isSigned ? "level" : part < 0 ? "below" : "above";
  return mix("var(--surface-low)", `var(--heat-${hue})`, Math.abs(part));
}

/** grid.css has a colour for each. */
export const HEAT_STEPS = 6;

export type Hue = "level" | "above" | "below";

/** The classes that colour a grid's cell. Step 0 has no colour. */
export const heatClasses = (hue: Hue, step: number) =>
  step > 0 ? `heat heat-${hue} heat-${Math.min(step, HEAT_STEPS)}` : "";

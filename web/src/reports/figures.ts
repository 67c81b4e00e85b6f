/** The reports' figures as text. */
import type { Cube, FigureType, Value } from "../api/types";
import { formatFigure, formatShown, trimScale } from "../format";
import { HEAT_STEPS, heatClasses } from "../ui/heat";
import type { Hue } from "../ui/heat";
import { partOf } from "./kind";

const SHARE: FigureType = { type: "float", format: "percent" };
const CHANGE = { measure: "", show: "change" } as const;

export const countText = (count: Value) => formatFigure({ type: "integer" }, count);
export const shareText = (share: Value) => formatFigure(SHARE, share);
export const ratioText = (ratio: Value) => formatFigure({ type: "float", format: "0.00" }, ratio);
export const pointsText = (change: Value) => formatShown(CHANGE, SHARE, change);

/** An amount has its own decimals, less those past the second that are zeros. */
function amountType(cube: Cube, amount: Value): FigureType {
  const written = typeof amount === "string" ? (amount.split(".")[1]?.length ?? 0) : 0;
  const { type } = partOf(cube, "balance");
  return written
    ? trimScale({ type: "decimal", scale: written }, [amount])
    : { type: type === "float" ? type : "integer" };
}

export const amountText = (cube: Cube, amount: Value) => formatFigure(amountType(cube, amount), amount);
export const changeText = (cube: Cube, amount: Value) =>
  formatShown(CHANGE, amountType(cube, amount), amount);

/** For a chart's geometry or an order, and never to be shown. */
export const roughly = (figure: Value | undefined) =>
  figure === null || figure === undefined ? NaN : Number(figure);

/** `part` runs from 0 to 1. The root keeps small figures apart beside a few large ones. */
export const heatClass = (hue: Hue, part: number) =>
  heatClasses(hue, Math.ceil(Math.sqrt(part) * HEAT_STEPS));

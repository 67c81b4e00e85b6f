import type { ComponentProps } from "react";
import { isNumeric } from "../api/cube";
import type { Field } from "../api/types";
import { readNumber, writeNumber } from "./typed";

/** Whether the field has an order that bounds can be typed in. */
export const takesRange = (field: Field) =>
  field.kind === "column" && (isNumeric(field) || field.type === "date" || field.type === "timestamp");

/** What an input holds, as the server takes it: "" if it is empty, and undefined if it is no value. */
export function readBound(field: Field, text: string): string | undefined {
  return isNumeric(field) && text.trim() ? readNumber(text) : text.trim();
}

export const writeBound = (field: Field, bound: string) => (isNumeric(field) ? writeNumber(bound) : bound);

/** A number goes in a text box, which keeps every digit. The browser's date boxes follow its locale. */
export function ValueInput({ field, ...rest }: { field: Field } & ComponentProps<"input">) {
  if (isNumeric(field)) return <input type="text" inputMode="decimal" autoComplete="off" {...rest} />;
  if (field.type === "date") return <input type="date" max="9999-12-31" {...rest} />;
  return <input type="datetime-local" step={1} max="9999-12-31T23:59:59" {...rest} />;
}

/** A formula as its user writes it, with labels and the locale's decimals, and as the server takes it, with names. */
import type { Measure } from "../api/types";
import { decimalMark } from "../filters/typed";

const WORD = String.raw`[\p{L}\p{N}\p{M}_]`;
const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const isWord = (name: string) => /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name);

/** Its label in square brackets, or its name if another measure has the same label. */
export function mention(measures: Measure[], { name, label }: Measure): string {
  const isAlone = measures.every(
    (other) => other.name === name || other.label.toLowerCase() !== label.toLowerCase(),
  );
  return isAlone ? `[${label}]` : `"${name}"`;
}

/** A label may be typed in any letter case, and without its brackets. The longest that fits is meant. */
export function toFormula(measures: Measure[], typed: string): string {
  const names = new Map(measures.map(({ name, label }) => [label.toLowerCase(), name]));
  const labels = [...names.keys()].sort((a, b) => b.length - a.length);
  const spellings = [
    '"[^"]*"',
    ...labels.map((label) => escaped(`[${label}]`)),
    String.raw`\[[^\]]*\]`,
    ...labels
      .filter((label) => /\p{L}/u.test(label))
      .map((label) => `(?<!${WORD})${escaped(label)}(?!${WORD})`),
    `(?<=\\d)${escaped(decimalMark)}(?=\\d)`,
  ];
  return typed.replace(new RegExp(spellings.join("|"), "giu"), (found) => {
    if (found === decimalMark) return ".";
    if (found.startsWith('"')) return found;
    const label = found.startsWith("[") ? found.slice(1, -1) : found;
    const name = names.get(label.toLowerCase()) ?? label;
    return isWord(name) ? name : `"${name}"`;
  });
}

export function toTyped(measures: Measure[], formula: string): string {
  return formula.replace(/"([^"]*)"|[\p{L}_][\p{L}\p{N}_]*|\./gu, (found, quoted?: string) => {
    const measure = measures.find(({ name }) => name === (quoted ?? found));
    if (measure) return mention(measures, measure);
    return found === "." ? decimalMark : found;
  });
}

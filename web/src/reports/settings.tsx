/** The controls for a report's own settings, and how their values are read from the URL. */
import type { ReactNode } from "react";
import { monthStart } from "../times";
import { Segments } from "../ui/controls";
import { words } from "../words";
import type { Asked, Editing } from "./kind";
import { reportFields } from "./state";
import type { ReportState } from "./state";

/** One of the keys of `options`, by default the first. */
export function choiceOf<T extends string>(state: ReportState, name: string, options: Record<T, unknown>): T {
  const keys = Object.keys(options) as [T, ...T[]];
  return keys.find((key) => key === state.settings[name]) ?? keys[0];
}

export function countOf({ settings }: ReportState, name: string, otherwise: number): number {
  return /^\d{1,4}$/.test(settings[name] ?? "") ? Number(settings[name]) : otherwise;
}

/** The first day of the months of issue that count. A setting of 0 months is all of them. */
export function firstIssueDay({ state, to }: Asked, otherwise: number): string | undefined {
  const months = countOf(state, "issued", otherwise);
  return months ? monthStart(to, 1 - months) : undefined;
}

type Setter = Pick<Editing, "state" | "onChange">;

export function setSetting(
  { state, onChange }: Setter,
  name: string,
  value?: string,
  replace?: boolean,
): void {
  onChange({ settings: { ...state.settings, [name]: value } }, replace);
}

interface SettingProps extends Setter {
  name: string;
  label: string;
}

export function ChoiceSetting(props: SettingProps & { options: Record<string, string> }) {
  const { state, name, label, options } = props;
  return (
    <Segments
      label={label}
      options={Object.entries(options)}
      value={choiceOf(state, name, options)}
      onChange={(value) => setSetting(props, name, value)}
    />
  );
}

function SelectSetting(props: SettingProps & { value: string; children: ReactNode }) {
  const { name, label, value, children } = props;
  return (
    <label className="setting">
      <small>{label}</small>
      <select value={value} onChange={(event) => setSetting(props, name, event.target.value)}>
        {children}
      </select>
    </label>
  );
}

interface CountSettingProps extends SettingProps {
  counts: number[];
  otherwise: number;
  text: (count: number) => string;
}

/** A link may give a count that is not offered. */
export function CountSetting({ counts, otherwise, text, ...props }: CountSettingProps) {
  const value = countOf(props.state, props.name, otherwise);
  return (
    <SelectSetting {...props} value={String(value)}>
      {[...new Set([...counts, value])].map((count) => (
        <option key={count} value={count}>
          {text(count)}
        </option>
      ))}
    </SelectSetting>
  );
}

const DAYS = [0, 7, 30, 60, 90, 180];

export function DaysSetting(props: Setter & { name: "late" | "par"; otherwise: number }) {
  const { days, over } = words.reports;
  return <CountSetting {...props} label={days[props.name]} counts={DAYS} text={over} />;
}

export function IssuedSetting(props: Setter & { otherwise: number }) {
  const { issued, lastMonths } = words.reports;
  return (
    <CountSetting {...props} name="issued" label={issued} counts={[6, 12, 24, 36, 60, 0]} text={lastMonths} />
  );
}

/** `none` offers no field at all. */
export function FieldSetting(props: Editing & { label: string; otherwise?: string; none?: string }) {
  const { cube, state, otherwise = "", none } = props;
  const value = state.settings.by || otherwise;
  return (
    <SelectSetting {...props} name="by" value={value}>
      {(none !== undefined || !value) && <option value="">{none}</option>}
      {reportFields(cube, state.report).map(({ name, label }) => (
        <option key={name} value={name}>
          {label}
        </option>
      ))}
    </SelectSetting>
  );
}

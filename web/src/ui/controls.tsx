import type { ComponentProps } from "react";
import { ToggleButton, ToggleButtonGroup } from "react-aria-components";
import { isNumeric } from "../api/cube";
import type { Field, Value } from "../api/types";
import { formatMember, isAbsent } from "../format";
import { words } from "../words";
import { Icon } from "./Icon";
import type { IconName } from "./Icon";

export function IconButton(props: {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}) {
  const { icon, label, ...rest } = props;
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

interface ChipProps extends ComponentProps<"li"> {
  label: string;
  onRemove: () => void;
}

export function Chip({ label, onRemove, children, ...rest }: ChipProps) {
  return (
    <li className="chip" {...rest}>
      {children}
      <IconButton icon="close" label={words.shelves.remove(label)} onClick={onRemove} />
    </li>
  );
}

export function Check(props: { label: string; checked: boolean; onChange: (checked: boolean) => void }) {
  return (
    <label className="check">
      <input type="checkbox" checked={props.checked} onChange={() => props.onChange(!props.checked)} />
      {props.label}
    </label>
  );
}

interface SegmentsProps<T> {
  label: string;
  options: [T, string][];
  value: T;
  onChange: (value: T) => void;
}

export function Segments<T extends string>({ label, options, value, onChange }: SegmentsProps<T>) {
  return (
    <ToggleButtonGroup className="segments" aria-label={label} selectedKeys={[value]}>
      {options.map(([option, text]) => (
        <ToggleButton key={option} id={option} onPress={() => onChange(option)}>
          {text}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}

/** The class of a field's column in a grid. */
export const alignment = (field: Field) => (isNumeric(field) ? "number" : undefined);

export function MemberLabel({ field, value }: { field: Field; value: Value }) {
  const text = formatMember(field, value);
  return (
    <bdi className={isAbsent(value) ? "clip absent" : "clip"} title={text}>
      {text}
    </bdi>
  );
}

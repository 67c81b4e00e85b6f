import type { ComponentProps } from "react";
import { Check } from "./controls";
import { Labelled } from "./FormDialog";

interface TextInputProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  onChange?: (value: string) => void;
}

export function TextInput({ label, onChange, ...rest }: TextInputProps) {
  return (
    <Labelled label={label}>
      {({ id }) => (
        <input id={id} autoComplete="off" {...rest} onChange={(event) => onChange?.(event.target.value)} />
      )}
    </Labelled>
  );
}

interface ChecksProps {
  legend: string;
  names: string[];
  chosen: string[];
  disabled?: boolean;
  onChange: (chosen: string[]) => void;
}

export function Checks({ legend, names, chosen, disabled, onChange }: ChecksProps) {
  return (
    <fieldset className="form-checks" disabled={disabled}>
      <legend>{legend}</legend>
      {names.map((name) => (
        <Check
          key={name}
          label={name}
          checked={chosen.includes(name)}
          onChange={(checked) =>
            onChange(checked ? [...chosen, name] : chosen.filter((each) => each !== name))
          }
        />
      ))}
    </fieldset>
  );
}

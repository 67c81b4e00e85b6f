import { useRef, useState } from "react";
import { Button, Dialog, DialogTrigger, Popover } from "react-aria-components";
import type { Cube, Field } from "../api/types";
import { formatWhen } from "../format";
import { IconButton } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { words } from "../words";
import { narrows } from "./columns";

const STEPS = ["-1d", "-7d", "-1m", "-3m", "-1y"];

interface ColumnPickerProps {
  cube: Cube;
  fields: Field[];
  /** With no names, the usual columns. */
  onChange: (names?: string[]) => void;
}

function OtherDateForm({ cube, onAdd }: { cube: Cube; onAdd: (name: string) => void }) {
  const fields = cube.fields.filter(
    ({ at, column, name }) => !at && column !== cube.date && !cube.key.includes(name),
  );
  const [name, setName] = useState(fields[0]?.name ?? "");
  const [when, setWhen] = useState("-1m");
  if (cube.kind !== "snapshots" || !fields.length) return null;
  return (
    <fieldset>
      <legend>{words.drill.otherDate}</legend>
      <select
        aria-label={words.drill.otherField}
        value={name}
        onChange={(event) => setName(event.target.value)}
      >
        {fields.map((field) => (
          <option key={field.name} value={field.name}>
            {field.label}
          </option>
        ))}
      </select>
      <select
        aria-label={words.drill.otherWhen}
        value={when}
        onChange={(event) => setWhen(event.target.value)}
      >
        {[...STEPS, ...cube.dates.toReversed()].map((each) => (
          <option key={each} value={each}>
            {formatWhen(each)}
          </option>
        ))}
      </select>
      <button type="button" className="button" onClick={() => onAdd(`${name}@${when}`)}>
        {words.drill.add}
      </button>
    </fieldset>
  );
}

function Choices({ cube, fields, onChange }: ColumnPickerProps) {
  const [typed, setTyped] = useState("");
  const dragged = useRef<string>(undefined);
  const names = fields.map(({ name }) => name);
  const without = (name: string) => names.filter((other) => other !== name);
  const place = (name: string, index: number) => onChange(without(name).toSpliced(index, 0, name));
  const offered = [...fields, ...cube.fields.filter(({ name }) => !names.includes(name))].filter(
    ({ label }) => label.toLowerCase().includes(typed.trim().toLowerCase()),
  );

  function choice(field: Field) {
    const { name, label } = field;
    const index = names.indexOf(name);
    const isShown = index >= 0;
    const move = (to: number) => () => to >= 0 && to < names.length && place(name, to);
    return (
      <li
        key={name}
        draggable={isShown}
        onDragStart={() => (dragged.current = name)}
        onDragEnd={() => (dragged.current = undefined)}
        onDragOver={(event) => isShown && dragged.current && event.preventDefault()}
        onDrop={() => dragged.current && place(dragged.current, index)}
      >
        <label>
          <input
            type="checkbox"
            checked={isShown}
            disabled={isShown && names.length === 1}
            onChange={() => onChange(isShown ? without(name) : [...names, name])}
          />
          <span className="clip">{label}</span>
        </label>
        {narrows(cube, field) && <small>{words.drill.fewerRows}</small>}
        {isShown && (
          <IconButton icon="ascending" label={words.drill.earlier(label)} onClick={move(index - 1)} />
        )}
        {isShown && (
          <IconButton icon="descending" label={words.drill.later(label)} onClick={move(index + 1)} />
        )}
      </li>
    );
  }

  return (
    <>
      <input
        type="search"
        autoFocus
        aria-label={words.drill.findColumn}
        placeholder={words.drill.findColumn}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <ul>{offered.map(choice)}</ul>
      <OtherDateForm cube={cube} onAdd={(name) => place(name, names.length)} />
      <p className="hint">
        {words.drill.remembered}{" "}
        <button type="button" className="link" onClick={() => onChange()}>
          {words.drill.usualColumns}
        </button>
      </p>
    </>
  );
}

export function ColumnPicker(props: ColumnPickerProps) {
  return (
    <DialogTrigger>
      <Button className="button">
        <Icon name="columns" />
        {words.drill.columns}
      </Button>
      <Popover className="popover" placement="bottom end">
        <Dialog className="panel column-picker" aria-label={words.drill.columns}>
          <Choices {...props} />
        </Dialog>
      </Popover>
    </DialogTrigger>
  );
}

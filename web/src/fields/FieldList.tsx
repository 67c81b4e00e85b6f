import { useState } from "react";
import { measureNames } from "../view/view";
import type { ReactNode } from "react";
import { isNumeric, named } from "../api/cube";
import type { Field } from "../api/types";
import { ActionMenu } from "../ui/controls";
import type { Action } from "../ui/controls";
import { Icon } from "../ui/Icon";
import type { IconName } from "../ui/Icon";
import { addFields, setMeasures } from "../view/edits";
import { axisNames } from "../view/view";
import type { ViewProps } from "../view/view";
import { words } from "../words";
import "./fields.css";

export interface FieldProps extends ViewProps {
  onFilter: (field: string) => void;
}

/** The cube's own date has the date picker instead. */
export function filterActions({ cube, onFilter }: FieldProps, field: string): Action[] {
  return field === cube.date
    ? []
    : [{ label: words.fields.filter, icon: "filter", run: () => onFilter(field) }];
}

const isCalendar = ({ kind, type }: Field) =>
  kind === "day" || ["date", "timestamp", "year", "quarter", "month"].includes(type);

/** Each date is followed by its own parts. */
function byColumn(fields: Field[]): Field[] {
  const columns = new Set(fields.map(({ column }) => column));
  return [...columns].flatMap((column) => fields.filter((field) => field.column === column));
}

function iconOf(field: Field): IconName {
  if (isCalendar(field)) return "calendar";
  if (field.kind === "band") return "band";
  return isNumeric(field) ? "number" : "text";
}

function Group({ title, children }: { title: string; children: ReactNode[] }) {
  if (!children.length) return null;
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Entry(props: ViewProps & { label: string; icon: IconName; fields: string[]; more?: Action[] }) {
  const { view, onChange, label, icon, fields, more = [] } = props;
  const axis = axisNames.find((name) => fields.every((field) => view[name].fields.includes(field)));
  const adding = axisNames.map((name): Action => ({
    label: words.fields.addTo[name],
    icon: name,
    run: () => onChange(addFields(view, name, fields)),
  }));
  return (
    <ActionMenu className={axis ? "entry used" : "entry"} actions={[...adding, ...more]}>
      <Icon name={icon} />
      <span className="clip" title={label}>
        {label}
      </span>
      {axis && <Icon name={axis} />}
    </ActionMenu>
  );
}

export function FieldList(props: FieldProps) {
  const { cube, view, onChange } = props;
  const [search, setSearch] = useState("");
  const terms = search.toLowerCase().split(/\s+/);
  const matches = ({ name, label }: { name: string; label: string }) =>
    terms.every((term) => `${name} ${label}`.toLowerCase().includes(term));
  const measures = cube.measures.filter(matches);
  const hierarchies = cube.hierarchies.filter(
    (each) => matches(each) || each.levels.some((level) => matches(named(cube.fields, level))),
  );
  const fields = cube.fields.filter(matches);

  function toggleMeasure(name: string) {
    const others = measureNames(view).filter((other) => other !== name);
    onChange(setMeasures(view, measureNames(view).includes(name) ? others : [...others, name]));
  }

  const entry = (field: Field) => (
    <Entry
      key={field.name}
      {...props}
      label={field.label}
      icon={iconOf(field)}
      fields={[field.name]}
      more={filterActions(props, field.name)}
    />
  );
  return (
    <aside className="field-list" aria-label={words.fields.title}>
      <input
        type="search"
        aria-label={words.fields.search}
        placeholder={words.fields.search}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <div>
        <Group title={words.fields.measures}>
          {measures.map(({ name, label }) => (
            <label key={name} className="entry">
              <input
                type="checkbox"
                checked={measureNames(view).includes(name)}
                onChange={() => toggleMeasure(name)}
              />
              <span className="clip" title={label}>
                {label}
              </span>
            </label>
          ))}
        </Group>
        <Group title={words.fields.hierarchies}>
          {hierarchies.map(({ name, label, levels }) => (
            <Entry key={name} {...props} label={label} icon="hierarchy" fields={levels} />
          ))}
        </Group>
        <Group title={words.fields.title}>{fields.filter((field) => !isCalendar(field)).map(entry)}</Group>
        <Group title={words.fields.dates}>{byColumn(fields.filter(isCalendar)).map(entry)}</Group>
        {!measures.length && !hierarchies.length && !fields.length && (
          <p className="hint">{words.fields.noMatch}</p>
        )}
      </div>
    </aside>
  );
}

import { useState } from "react";
import type { ReactNode } from "react";
import { isNumeric, named } from "../api/cube";
import type { Cube, Field, Measure } from "../api/types";
import { BandDialog } from "../define/BandDialog";
import { FormulaDialog } from "../define/FormulaDialog";
import { takesRange } from "../filters/ValueInput";
import { IconButton } from "../ui/controls";
import { Icon } from "../ui/Icon";
import type { IconName } from "../ui/Icon";
import { ActionMenu } from "../ui/Menu";
import type { Action } from "../ui/Menu";
import { setValues } from "../view/edits";
import { placeFields, placeValue } from "../view/moves";
import { axisNames } from "../view/view";
import type { ViewProps } from "../view/view";
import { words } from "../words";
import { dragSource } from "./dragging";
import "./fields.css";

/** The band or formula whose dialog is open. A new one has no name. */
type Defining = { kind: "band"; name?: string; of?: string } | { kind: "formula"; name?: string };

const isCalendar = ({ kind, type }: Field) =>
  kind === "day" || ["date", "timestamp", "year", "quarter", "month"].includes(type);

/** Each date is followed by its own parts. */
function byColumn(fields: Field[]): Field[] {
  const columns = new Set(fields.map(({ column }) => column));
  return [...columns].flatMap((column) => fields.filter((field) => field.column === column));
}

function iconOf(field: Field): IconName {
  if (field.at) return "earlier";
  if (isCalendar(field)) return "calendar";
  if (field.type === "band") return "band";
  return isNumeric(field) ? "number" : "text";
}

/** A field that is dropped on the values stands for the model's first measure of it. */
function measureOf(cube: Cube, fields: string[]) {
  const measure = cube.measures.find(
    ({ field, where }) => !where && fields.length === 1 && field === fields[0],
  );
  return measure && { measure: measure.name };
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

interface EntryProps extends ViewProps {
  label: string;
  icon: IconName;
  fields: string[];
  more?: Action[];
  children?: ReactNode;
}

function Entry({ cube, view, onChange, label, icon, fields, more = [], children }: EntryProps) {
  const axis = axisNames.find((name) => fields.every((field) => view[name].fields.includes(field)));
  const adding = axisNames.map((name): Action => ({
    label: words.fields.addTo[name],
    icon: name,
    run: () => onChange(placeFields(view, name, fields)),
  }));
  return (
    <div className="listed" {...dragSource({ fields, value: measureOf(cube, fields) })}>
      <ActionMenu className={axis ? "entry used" : "entry"} actions={[...adding, ...more]}>
        <Icon name={icon} />
        <span className="clip" title={label}>
          {label}
        </span>
        {axis && <Icon name={axis} />}
      </ActionMenu>
      {children}
    </div>
  );
}

function MeasureEntry({
  view,
  onChange,
  measure,
  children,
}: ViewProps & { measure: Measure; children: ReactNode }) {
  const value = { measure: measure.name };
  const others = view.values.filter((other) => other.measure !== measure.name);
  const isShown = others.length < view.values.length;
  return (
    <div className="listed" {...dragSource({ value })}>
      <label className="entry">
        <input
          type="checkbox"
          checked={isShown}
          onChange={() => onChange(isShown ? setValues(view, others) : placeValue(view, value))}
        />
        <span className="clip" title={measure.label}>
          {measure.label}
        </span>
      </label>
      {children}
    </div>
  );
}

interface FieldListProps extends ViewProps {
  /** Takes the place of `onChange` when a menu puts a field on an axis. */
  onPlace: ViewProps["onChange"];
  onFilter: (field: string) => void;
}

export function FieldList({ onPlace, onFilter, ...props }: FieldListProps) {
  const { cube } = props;
  const [search, setSearch] = useState("");
  const [defining, setDefining] = useState<Defining>();
  const terms = search.toLowerCase().split(/\s+/);
  const matches = ({ name, label }: { name: string; label: string }) =>
    terms.every((term) => `${name} ${label}`.toLowerCase().includes(term));
  const measures = cube.measures.filter(matches);
  const hierarchies = cube.hierarchies.filter(
    (each) => matches(each) || each.levels.some((level) => matches(named(cube.fields, level))),
  );
  const fields = cube.fields.filter(matches);
  const modelled = fields.filter(({ own }) => !own);

  const editButton = (kind: Defining["kind"], { name, label }: Field | Measure) => (
    <IconButton icon="pencil" label={words.define.edit(label)} onClick={() => setDefining({ kind, name })} />
  );
  const measureEntry = (measure: Measure) => (
    <MeasureEntry key={`measure/${measure.name}`} {...props} measure={measure}>
      {measure.own && editButton("formula", measure)}
    </MeasureEntry>
  );
  function fieldEntry(field: Field) {
    const more: Action[] = [{ label: words.fields.filter, icon: "filter", run: () => onFilter(field.name) }];
    if (takesRange(field) && !field.at)
      more.push({
        label: words.define.group,
        icon: "band",
        run: () => setDefining({ kind: "band", of: field.name }),
      });
    return (
      <Entry
        key={field.name}
        {...props}
        onChange={onPlace}
        label={field.label}
        icon={iconOf(field)}
        fields={[field.name]}
        more={more}
      >
        {field.own && !field.at && editButton("band", field)}
      </Entry>
    );
  }

  const close = () => setDefining(undefined);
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
        <Group title={words.define.own}>
          {[
            ...measures.filter(({ own }) => own).map(measureEntry),
            ...fields.filter(({ own }) => own).map(fieldEntry),
          ]}
        </Group>
        <Group title={words.fields.measures}>{measures.filter(({ own }) => !own).map(measureEntry)}</Group>
        <Group title={words.fields.hierarchies}>
          {hierarchies.map(({ name, label, levels }) => (
            <Entry key={name} {...props} onChange={onPlace} label={label} icon="hierarchy" fields={levels} />
          ))}
        </Group>
        <Group title={words.fields.title}>
          {modelled.filter((field) => !isCalendar(field)).map(fieldEntry)}
        </Group>
        <Group title={words.fields.dates}>{byColumn(modelled.filter(isCalendar)).map(fieldEntry)}</Group>
        {!measures.length && !hierarchies.length && !fields.length && (
          <p className="hint">{words.fields.noMatch}</p>
        )}
      </div>
      <footer>
        {(["formula", "band"] as const).map((kind) => (
          <button key={kind} type="button" className="entry" onClick={() => setDefining({ kind })}>
            <Icon name="add" />
            {words.define.add[kind]}
          </button>
        ))}
      </footer>
      {defining?.kind === "band" && <BandDialog {...props} {...defining} onClose={close} />}
      {defining?.kind === "formula" && <FormulaDialog {...props} name={defining.name} onClose={close} />}
    </aside>
  );
}

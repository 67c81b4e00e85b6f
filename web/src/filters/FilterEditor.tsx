import { useState } from "react";
import type { Cube, Field } from "../api/types";
import { Check, Segments } from "../ui/controls";
import { Labelled } from "../ui/FormDialog";
import type { Filter } from "../view/view";
import { words } from "../words";
import { draftOf, modesOf, outcomeOf, switchMode } from "./draft";
import type { Draft, Outcome } from "./draft";
import { MemberPicker } from "./MemberPicker";
import { PastedList } from "./PastedList";
import type { Scope } from "./scope";
import { ValueInput } from "./ValueInput";
import "./filters.css";

interface TabProps {
  draft: Draft;
  edit: (change: Partial<Draft>) => void;
}

function RangeTab({ field, draft, edit, faults }: TabProps & { field: Field; faults: Outcome["faults"] }) {
  return (
    <>
      {(["from", "to"] as const).map((end) => (
        <Labelled key={end} label={words.filters[end]} fault={faults?.[end]}>
          {(ties) => (
            <ValueInput
              {...ties}
              field={field}
              autoFocus={end === "from"}
              value={draft[end]}
              onChange={(event) => edit({ [end]: event.target.value })}
            />
          )}
        </Labelled>
      ))}
      <p className="hint">{words.filters.rangeHint}</p>
    </>
  );
}

function TextTab({ draft, edit }: TabProps) {
  return (
    <>
      <select
        aria-label={words.filters.match}
        value={draft.match}
        onChange={(event) => edit({ match: event.target.value as Draft["match"] })}
      >
        <option value="contains">{words.filters.contains}</option>
        <option value="starts">{words.filters.starts}</option>
      </select>
      <input
        type="text"
        autoFocus
        aria-label={words.filters.modes.text}
        value={draft.text}
        onChange={(event) => edit({ text: event.target.value })}
      />
      <p className="hint">{words.filters.textHint}</p>
    </>
  );
}

export interface FilterEditorProps {
  cube: Cube;
  field: Field;
  filter?: Filter;
  scope: Scope;
  /** With nothing chosen, there is no filter. */
  onApply: (filter?: Filter) => void;
}

export function FilterEditor({ cube, field, filter, scope, onApply }: FilterEditorProps) {
  const [draft, setDraft] = useState(() => draftOf(cube, field, filter));
  const [faults, setFaults] = useState<Outcome["faults"]>();
  const modes = modesOf(cube, field);
  const source = { cube, field, scope };

  function edit(change: Partial<Draft>) {
    setDraft((old) => ({ ...old, ...change }));
    setFaults(undefined);
  }

  const tabs = {
    range: <RangeTab field={field} draft={draft} edit={edit} faults={faults} />,
    text: <TextTab draft={draft} edit={edit} />,
    paste: <PastedList {...source} text={draft.pasted} onChange={(pasted) => edit({ pasted })} />,
    list: (
      <MemberPicker
        {...source}
        chosen={draft.values}
        onChange={(values) => edit({ values })}
        onPaste={modes.includes("paste") ? (pasted) => edit({ mode: "paste", pasted }) : undefined}
        onContains={
          modes.includes("text") ? (text) => edit({ mode: "text", match: "contains", text }) : undefined
        }
      />
    ),
  };
  return (
    <form
      className="panel filter-editor"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const outcome = outcomeOf(field, draft);
        if (outcome.faults) setFaults(outcome.faults);
        else onApply(outcome.filter);
      }}
    >
      {modes.length > 1 && (
        <Segments
          label={words.filters.mode}
          options={modes.map((mode) => [mode, words.filters.modes[mode]])}
          value={draft.mode}
          onChange={(mode) => edit(switchMode(field, draft, mode))}
        />
      )}
      {tabs[draft.mode]}
      {faults?.whole && (
        <p className="fault" role="alert">
          {faults.whole}
        </p>
      )}
      <footer>
        {draft.mode === "range" ? (
          <Check
            label={words.filters.blanks}
            checked={draft.blanks}
            onChange={(blanks) => edit({ blanks })}
          />
        ) : (
          <Check
            label={words.filters.exclude}
            checked={draft.exclude}
            onChange={(exclude) => edit({ exclude })}
          />
        )}
        {draft.mode === "list" && draft.values.length > 0 && (
          <small>{words.filters.chosen(draft.values.length)}</small>
        )}
        <button type="submit" className="button primary">
          {words.filters.apply}
        </button>
      </footer>
    </form>
  );
}

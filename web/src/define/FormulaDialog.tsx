import { useRef, useState } from "react";
import { isNumeric, named } from "../api/cube";
import { readFrom } from "../api/store";
import { FormDialog, Labelled, Select } from "../ui/FormDialog";
import { cubeOf } from "../view/cube";
import type { ViewProps } from "../view/view";
import { allOf, viewConditions } from "../view/where";
import { words } from "../words";
import { deleteFormula, freeName, saveFormula } from "./definitions";
import { mention, toFormula, toTyped } from "./formulaText";
import { Preview, usePreview } from "./Preview";

const PREVIEW_ROWS = 8;
const signs = ["+", "-", "*", "/", "(", ")"];

export function FormulaDialog(props: ViewProps & { name?: string; onClose: () => void }) {
  const { cube, view, onChange, onClose } = props;
  const old = props.name === undefined ? undefined : view.define?.measures?.[props.name];
  // A formula may use only those before it.
  const place = cube.measures.findIndex(({ name }) => name === props.name);
  const usable = cube.measures.slice(0, old && place).filter(isNumeric);
  const [typedLabel, setLabel] = useState(old?.label ?? "");
  const [typed, setTyped] = useState(old ? toTyped(usable, old.formula) : "");
  const [format, setFormat] = useState(old?.format ?? "");
  const [refusal, setRefusal] = useState<string>();
  const input = useRef<HTMLTextAreaElement>(null);

  const label = typedLabel.trim() || words.define.untitled.formula;
  const name = props.name ?? freeName(cube, label);
  const next = saveFormula(view, name, {
    formula: toFormula(usable, typed),
    label,
    format: format || undefined,
  });
  const by = view.rows.fields.slice(0, 1);
  const query = {
    ...readFrom(cube),
    define: next.define,
    by,
    measures: [name],
    where: allOf(viewConditions(cube, view)),
    totals: by.length ? [[]] : undefined,
    limit: PREVIEW_ROWS,
  };
  const { fault, confirm, ...preview } = usePreview(typed.trim() ? query : undefined);
  const inLabels = fault?.replace(/(?<= at ").*(?="$)/, (rest) => toTyped(usable, rest));

  function edit(text: string) {
    setTyped(text);
    setRefusal(undefined);
  }
  function insert(text: string) {
    const area = input.current;
    if (!area) return;
    area.setRangeText(`${text} `, area.selectionStart, area.selectionEnd, "end");
    area.focus();
    edit(area.value);
  }
  function finish(result: typeof view) {
    onClose();
    onChange(result);
  }
  function submit() {
    if (!typed.trim()) setRefusal(words.define.noFormula);
    confirm(() => finish(next));
  }
  function remove() {
    const user = cube.measures.find(({ operands }) => operands?.includes(name));
    if (user) setRefusal(words.define.inUse(user.label));
    else finish(deleteFormula(view, name));
  }

  const formats = Object.entries({ ...(format && { [format]: format }), ...words.define.formats });
  return (
    <FormDialog
      title={old ? words.define.edit(old.label ?? name) : words.define.add.formula}
      submit={words.define.save}
      onSubmit={submit}
      aside={old && { label: words.define.delete, run: remove }}
      onClose={onClose}
    >
      <div className="define">
        <div>
          <div className="side-by-side">
            <Labelled label={words.define.name}>
              {(ties) => (
                <input
                  {...ties}
                  autoFocus
                  autoComplete="off"
                  placeholder={label}
                  value={typedLabel}
                  onChange={(event) => setLabel(event.target.value)}
                />
              )}
            </Labelled>
            <Select
              label={words.define.format}
              options={[["", words.define.automatic], ...formats]}
              value={format}
              onChange={setFormat}
            />
          </div>
          <Labelled label={words.define.formula} fault={refusal ?? inLabels}>
            {(ties) => (
              <textarea
                {...ties}
                ref={input}
                rows={3}
                spellCheck={false}
                placeholder={usable
                  .slice(0, 2)
                  .map((measure) => mention(usable, measure))
                  .join(" / ")}
                value={typed}
                onChange={(event) => edit(event.target.value)}
                onKeyDown={(event) => {
                  if (event.key !== "Enter") return;
                  event.preventDefault();
                  submit();
                }}
              />
            )}
          </Labelled>
          <div className="parts" role="group" aria-label={words.define.insert}>
            {[
              ...signs.map((sign) => [sign, sign]),
              ...usable.map((each) => [mention(usable, each), each.label]),
            ].map(([text = "", shown]) => (
              <button key={text} type="button" className="clip" onClick={() => insert(text)}>
                {shown}
              </button>
            ))}
          </div>
        </div>
        <Preview
          {...preview}
          field={by[0] === undefined ? undefined : named(cube.fields, by[0])}
          measure={named(cubeOf(cube, next).measures, name)}
          hint={words.define.formulaHint}
        />
      </div>
    </FormDialog>
  );
}

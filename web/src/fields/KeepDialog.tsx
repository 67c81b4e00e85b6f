import { useState } from "react";
import { isNumeric, named } from "../api/cube";
import type { Cube, Figure } from "../api/types";
import { readNumber, writeNumber } from "../filters/typed";
import { Check } from "../ui/controls";
import { FormDialog, Labelled, Select } from "../ui/FormDialog";
import { valueLabel } from "../view/labels";
import { replaceKeep } from "../view/moves";
import { figureOf, shownValues } from "../view/request";
import { figureKey } from "../view/view";
import type { AxisName, Keep, View, ViewProps } from "../view/view";
import { words } from "../words";
import { isPercentage, operators, partsOf, readLimit, testOf, writeLimit } from "./keeps";
import type { Operator } from "./keeps";

const MOST_RANKED = 10_000;
const ends = ["top", "bottom"] as const;
type Rule = Operator | (typeof ends)[number];

/** Which top or test to edit or to add. Without a field, the user chooses among the axis's levels. */
export interface KeepChoice {
  kind: "top" | "test";
  axis: AxisName;
  field?: string;
  by?: Figure;
  old?: Keep;
}

/** What is on screen comes first, then the cube's other measures. */
function figuresOf(cube: Cube, view: View, first?: Figure): Map<string, Figure> {
  const all = [
    ...shownValues(cube, view),
    ...(first ? [first] : []),
    ...cube.measures.map(({ name }) => ({ measure: name })),
  ];
  const numeric = all.filter(({ measure }) => isNumeric(named(cube.measures, measure)));
  return new Map(numeric.map((figure) => [figureKey(figure), figureOf(figure)]));
}

function firstRule(cube: Cube, { kind, old }: KeepChoice): { rule: Rule; typed: string[] } {
  if (kind === "top")
    return {
      rule: old?.bottom === undefined ? "top" : "bottom",
      typed: [String(old?.top ?? old?.bottom ?? 5)],
    };
  const { operator, limits } = partsOf(old?.test);
  return { rule: operator, typed: old ? limits.map((limit) => writeLimit(cube, old.by, limit)) : [] };
}

function readCount(typed: string): string | undefined {
  const count = Number(readNumber(typed));
  return Number.isInteger(count) && count >= 1 && count <= MOST_RANKED ? String(count) : undefined;
}

export function KeepDialog(props: ViewProps & { choice: KeepChoice; onClose: () => void }) {
  const { cube, view, onChange, choice, onClose } = props;
  const { kind, axis, old } = choice;
  const { fields, depth } = view[axis];
  const first = old?.by ?? choice.by;
  const figures = figuresOf(cube, view, first);
  const [field, setField] = useState(choice.field ?? fields[depth - 1] ?? fields[0] ?? "");
  const [byKey, setByKey] = useState(first ? figureKey(first) : ([...figures.keys()][0] ?? ""));
  const [{ rule, typed }, setRule] = useState(() => firstRule(cube, choice));
  const [others, setOthers] = useState(old?.others ?? true);
  const [wasTried, setTried] = useState(false);
  const by = figures.get(byKey);
  if (!by) return null;

  const label = (name: string) => named(cube.fields, name).label;
  const isRanked = rule === "top" || rule === "bottom";
  const isPercent = !isRanked && isPercentage(cube, by);
  const inputs = rule === "between" ? [words.filters.from, words.filters.to] : [words.keep.amount[kind]];
  const read = (text = "") => (isRanked ? readCount(text) : readLimit(cube, by, text));
  const fault = isRanked ? words.keep.notCount(MOST_RANKED) : words.filters.notNumber(writeNumber("2.5"));

  function finish(keep?: Keep) {
    onClose();
    onChange(replaceKeep(view, axis, old, keep));
  }
  const submit = () => {
    const limits = inputs.flatMap((_, index) => read(typed[index]) ?? []);
    if (limits.length < inputs.length) return setTried(true);
    const narrowing = isRanked ? { [rule]: Number(limits[0]) } : { test: testOf(rule, limits) };
    finish({ field, by, at: old?.at, except: old?.except, others, ...narrowing });
  };

  const figureSelect = (
    <Select
      label={words.keep.by[kind]}
      options={[...figures].map(([key, figure]) => [key, valueLabel(cube, figure)])}
      value={byKey}
      onChange={setByKey}
    />
  );
  const parent = fields[fields.indexOf(field) - 1];
  return (
    <FormDialog
      title={words.keep.title[kind](label(field))}
      submit={words.filters.apply}
      onSubmit={submit}
      aside={old && { label: words.keep.remove, run: () => finish() }}
      onClose={onClose}
    >
      <div className="keep-form">
        {!choice.field && fields.length > 1 && (
          <Select
            label={words.keep.level}
            options={fields.map((name) => [name, label(name)])}
            value={field}
            onChange={setField}
          />
        )}
        {!isRanked && figureSelect}
        <div className="side-by-side">
          <Select<Rule>
            label={words.keep.rule[kind]}
            options={(isRanked ? ends : operators).map((each) => [each, words.keep.rules[each]])}
            value={rule}
            onChange={(next) => setRule({ rule: next, typed })}
          />
          {inputs.map((name, index) => (
            <Labelled
              key={index}
              label={isPercent ? words.keep.inPercent(name) : name}
              fault={wasTried && !read(typed[index]) ? fault : undefined}
            >
              {(ties) => (
                <input
                  {...ties}
                  inputMode="decimal"
                  autoComplete="off"
                  autoFocus={index === 0}
                  value={typed[index] ?? ""}
                  onFocus={(event) => event.target.select()}
                  onChange={(event) =>
                    setRule({ rule, typed: [typed[0] ?? "", typed[1] ?? ""].with(index, event.target.value) })
                  }
                />
              )}
            </Labelled>
          ))}
        </div>
        {isRanked && figureSelect}
        <Check label={words.keep.others} checked={others} onChange={setOthers} />
        <p className="hint">{words.keep.hint(parent && label(parent))}</p>
      </div>
    </FormDialog>
  );
}

import { useId, useState } from "react";
import { isNumeric, named } from "../api/cube";
import { readFrom } from "../api/store";
import type { Field } from "../api/types";
import { writeNumber } from "../filters/typed";
import { readBound, takesRange, ValueInput, writeBound } from "../filters/ValueInput";
import { formatMember } from "../format";
import { IconButton } from "../ui/controls";
import { FormDialog, Labelled, Select } from "../ui/FormDialog";
import { cubeOf } from "../view/cube";
import type { View, ViewProps } from "../view/view";
import { allOf, viewConditions } from "../view/where";
import { words } from "../words";
import { deleteBand, freeName, saveBand } from "./definitions";
import type { Band } from "./definitions";
import { Preview, usePreview } from "./Preview";

interface Step {
  from: string;
  label: string;
}

const emptyStep: Step = { from: "", label: "" };

function stepsOf(field: Field, band?: Band): Step[] {
  const labels = band?.labels?.slice(-band.from.length);
  return (band?.from ?? []).map((from, index) => ({
    from: writeBound(field, String(from)),
    label: labels?.[index] ?? "",
  }));
}

/** In ascending order, whichever way they were typed. The server names them, unless the user has named some. */
function boundsOf(field: Field, steps: Step[]): Pick<Band, "from" | "labels"> {
  const sorted = steps
    .map(({ from, label }) => ({ from: readBound(field, from) ?? "", label: label.trim() }))
    .filter(({ from }) => from)
    .sort((a, b) => (isNumeric(field) ? Number(a.from) - Number(b.from) : a.from.localeCompare(b.from)));
  const labels = sorted.map(({ from, label }) => label || words.define.from(formatMember(field, from)));
  return {
    from: sorted.map(({ from }) => from),
    labels: sorted.some(({ label }) => label) ? labels : undefined,
  };
}

interface StepsProps {
  field: Field;
  steps: Step[];
  fault?: string;
  onChange: (steps: Step[]) => void;
}

/** There is always an empty line at the end, for one more. */
function Steps({ field, steps, fault, onChange }: StepsProps) {
  const faultId = useId();
  const edit = (index: number, change: Partial<Step>) =>
    onChange(steps.toSpliced(index, 1, { ...emptyStep, ...steps[index], ...change }));
  return (
    <div className="labelled">
      <div className="steps">
        <small>{words.define.startsAt}</small>
        <small>{words.define.stepName}</small>
        {[...steps, emptyStep].map(({ from, label }, index) => (
          <div key={index}>
            <ValueInput
              field={field}
              aria-label={words.define.start(index + 1)}
              aria-invalid={readBound(field, from) === undefined}
              aria-describedby={fault && faultId}
              autoFocus={index === 0}
              value={from}
              onChange={(event) => edit(index, { from: event.target.value })}
            />
            <input
              aria-label={words.define.nameOf(index + 1)}
              value={label}
              onChange={(event) => edit(index, { label: event.target.value })}
            />
            {index < steps.length && (
              <IconButton
                icon="close"
                label={words.define.removeStep(index + 1)}
                onClick={() => onChange(steps.toSpliced(index, 1))}
              />
            )}
          </div>
        ))}
      </div>
      {fault && (
        <p id={faultId} className="fault" role="alert">
          {fault}
        </p>
      )}
    </div>
  );
}

export function BandDialog(props: ViewProps & { name?: string; of?: string; onClose: () => void }) {
  const { cube, view, onChange, onClose } = props;
  const old = props.name === undefined ? undefined : view.define?.bands?.[props.name];
  const sources = cube.fields.filter((field) => takesRange(field) && !field.at);
  const [of, setOf] = useState(old?.of ?? props.of ?? sources.find(isNumeric)?.name ?? cube.date);
  const field = named(cube.fields, of);
  const [typedLabel, setLabel] = useState(old?.label ?? "");
  const [steps, setSteps] = useState(() => stepsOf(field, old));
  const [wasTried, setTried] = useState(false);

  const label = typedLabel.trim() || words.define.untitled.band(field.label);
  const name = props.name ?? freeName(cube, label);
  const bounds = boundsOf(field, steps);
  const next = saveBand(view, name, { of, label, ...bounds });
  const measure = cube.measures.find(({ kind, where }) => kind === "count" && !where) ?? cube.measures[0];
  const isMistyped = steps.some(({ from }) => readBound(field, from) === undefined);
  const query = {
    ...readFrom(cube),
    define: next.define,
    by: [name],
    measures: measure && [measure.name],
    where: allOf(viewConditions(cube, next)),
  };
  const { fault, confirm, ...preview } = usePreview(bounds.from.length && !isMistyped ? query : undefined);
  const lack = wasTried && !bounds.from.length ? words.define.noBounds : undefined;

  function chooseSource(source: string) {
    const other = named(cube.fields, source);
    if (other.type !== field.type && !(isNumeric(other) && isNumeric(field))) setSteps([]);
    setOf(source);
  }
  function finish(result: View) {
    onClose();
    onChange(result);
  }

  return (
    <FormDialog
      title={old ? words.define.edit(old.label ?? name) : words.define.add.band}
      submit={words.define.save}
      onSubmit={() => {
        setTried(true);
        confirm(() => finish(next));
      }}
      aside={old && { label: words.define.delete, run: () => finish(deleteBand(view, name)) }}
      onClose={onClose}
    >
      <div className="define">
        <div>
          <div className="side-by-side">
            <Select
              label={words.define.of}
              options={sources.map((each) => [each.name, each.label])}
              value={of}
              onChange={chooseSource}
            />
            <Labelled label={words.define.name}>
              {(ties) => (
                <input
                  {...ties}
                  autoComplete="off"
                  placeholder={label}
                  value={typedLabel}
                  onChange={(event) => setLabel(event.target.value)}
                />
              )}
            </Labelled>
          </div>
          <Steps
            field={field}
            steps={steps}
            fault={isMistyped ? words.filters.notNumber(writeNumber("1250.5")) : (lack ?? fault)}
            onChange={setSteps}
          />
        </div>
        <Preview
          {...preview}
          field={named(cubeOf(cube, next).fields, name)}
          measure={measure}
          hint={words.define.bandHint}
        />
      </div>
    </FormDialog>
  );
}

import { useState } from "react";
import { startRefresh } from "../api/jobs";
import type { Model } from "../api/types";
import { ChangeDialog } from "../ui/ChangeDialog";
import { Check } from "../ui/controls";
import { Select } from "../ui/FormDialog";
import { TextInput } from "../ui/inputs";
import { words } from "../words";

export function RefreshDialog({ model, onClose }: { model: Model; onClose: () => void }) {
  const [cube, setCube] = useState("");
  const [from, setFrom] = useState("");
  const [to, setTo] = useState("");
  const [accept, setAccept] = useState(false);
  const cubes = model.cubes.map(({ name, label }): [string, string] => [name, label]);
  const start = () =>
    startRefresh({ cube: cube || undefined, from: from || undefined, to: to || undefined, accept });
  return (
    <ChangeDialog title={words.jobs.title} submit={words.jobs.start} change={start} onClose={onClose}>
      {cubes.length > 1 && (
        <Select
          label={words.admin.columns.cube}
          options={[["", words.jobs.allCubes], ...cubes]}
          value={cube}
          onChange={setCube}
        />
      )}
      <div className="job-range">
        <TextInput label={words.audit.from} type="date" value={from} max={to} onChange={setFrom} />
        <TextInput label={words.audit.to} type="date" value={to} min={from} onChange={setTo} />
      </div>
      <p className="hint form-note">{words.jobs.rangeHint}</p>
      <Check label={words.jobs.accept} checked={accept} onChange={setAccept} />
      {accept && <p className="hint form-note">{words.jobs.acceptHint}</p>}
    </ChangeDialog>
  );
}

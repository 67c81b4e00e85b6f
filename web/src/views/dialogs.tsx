import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { meQuery, rolesQuery } from "../api/client";
import { ChangeDialog } from "../ui/ChangeDialog";
import { Check } from "../ui/controls";
import { Checks, TextInput } from "../ui/inputs";
import { words } from "../words";
import { isShared, useViewChanges } from "./saved";
import type { SavedView } from "./saved";

const LONGEST_NAME = 100;

interface NameDialogProps {
  title: string;
  suggestion: string;
  hint?: string;
  save: (name: string) => Promise<unknown>;
  onClose: () => void;
}

export function NameDialog({ title, suggestion, hint, save, onClose }: NameDialogProps) {
  const [name, setName] = useState([...suggestion].slice(0, LONGEST_NAME).join(""));
  return (
    <ChangeDialog title={title} submit={words.views.save} change={() => save(name.trim())} onClose={onClose}>
      <TextInput
        label={words.views.name}
        value={name}
        size={60}
        maxLength={LONGEST_NAME}
        required
        autoFocus
        onFocus={(event) => event.target.select()}
        onChange={setName}
      />
      {hint && <p className="hint form-note">{hint}</p>}
    </ChangeDialog>
  );
}

interface SavedDialogProps {
  saved: SavedView;
  onClose: () => void;
}

export function RenameDialog({ saved, onClose }: SavedDialogProps) {
  const { edit } = useViewChanges();
  const save = (name: string) => edit(saved.id, { name });
  return <NameDialog title={words.views.renameTitle} suggestion={saved.name} save={save} onClose={onClose} />;
}

export function ShareDialog({ saved, onClose }: SavedDialogProps) {
  const { edit } = useViewChanges();
  const isAdmin = useQuery(meQuery).data?.is_admin;
  const names = useQuery(rolesQuery).data?.map(({ name }) => name);
  const [everyone, setEveryone] = useState(saved.everyone);
  const [chosen, setChosen] = useState(saved.roles);
  const [featured, setFeatured] = useState(saved.featured);
  const roles = everyone ? [] : chosen.filter((role) => names?.includes(role) ?? true);
  const change = () => edit(saved.id, { everyone, roles, featured: isAdmin ? featured : undefined });
  return (
    <ChangeDialog
      title={words.views.shareTitle(saved.name)}
      submit={words.views.save}
      change={change}
      onClose={onClose}
    >
      <Check label={words.views.everyone} checked={everyone} onChange={setEveryone} />
      <Checks
        legend={words.views.roles}
        names={names ?? []}
        chosen={roles}
        disabled={everyone}
        onChange={setChosen}
      />
      <p className="hint form-note">{words.views.shareHint}</p>
      {isAdmin && <Check label={words.views.featured} checked={featured} onChange={setFeatured} />}
    </ChangeDialog>
  );
}

export function RemoveDialog({ saved, onClose }: SavedDialogProps) {
  const { remove } = useViewChanges();
  return (
    <ChangeDialog
      title={words.views.removeTitle(saved.name)}
      submit={words.views.removeNow}
      destroys
      change={() => remove(saved.id)}
      onClose={onClose}
    >
      <p className="form-note">{words.views.removeHint(isShared(saved))}</p>
    </ChangeDialog>
  );
}

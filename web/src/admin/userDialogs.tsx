import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { meQuery, rolesQuery } from "../api/client";
import { ChangeDialog } from "../ui/ChangeDialog";
import { Labelled } from "../ui/FormDialog";
import { Checks, TextInput } from "../ui/inputs";
import { words } from "../words";
import { addFirstUser, ADMIN_ROLE, routeOf, useChange } from "./accounts";
import type { Account, AccountDialogProps } from "./accounts";

const { users } = words;

/** `read` throws if the two inputs differ. */
function usePassword(hint: string, required: boolean) {
  const [password, setPassword] = useState("");
  const [repeat, setRepeat] = useState("");
  const common = { type: "password", autoComplete: "new-password", required };
  const inputs = (
    <>
      <div className="side-by-side">
        <TextInput label={users.password} value={password} onChange={setPassword} {...common} />
        <TextInput label={users.repeat} value={repeat} onChange={setRepeat} {...common} />
      </div>
      <p className="hint form-note">{hint}</p>
    </>
  );
  function read(): string {
    if (password !== repeat) throw new Error(users.differ);
    return password;
  }
  return { inputs, read };
}

/** Offers the attributes that the ticked roles read, and any others that the user has. */
function useRights(account?: Account) {
  const known = useQuery(rolesQuery).data ?? [];
  const [roles, setRoles] = useState(account?.roles ?? []);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const wanted = known.filter(({ name }) => roles.includes(name)).flatMap(({ attributes }) => attributes);
  const attributes = [...new Set([...wanted, ...Object.keys(account?.attributes ?? {})])];
  const textOf = (name: string) => typed[name] ?? account?.attributes[name]?.join("\n") ?? "";
  const names = [...new Set([...known.map(({ name }) => name), ...(account?.roles ?? [])])];
  const inputs = (
    <>
      <Checks legend={users.roles} names={names} chosen={roles} onChange={setRoles} />
      {attributes.map((name) => (
        <Labelled key={name} label={users.attribute(name)}>
          {({ id }) => (
            <textarea
              id={id}
              rows={3}
              value={textOf(name)}
              onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
            />
          )}
        </Labelled>
      ))}
    </>
  );
  function read() {
    if (!roles.length) throw new Error(users.needsRole);
    const edited = attributes
      .filter((name) => name in typed)
      .flatMap((name) => {
        const values = textOf(name)
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean);
        return values.length || account?.attributes[name]
          ? [[name, values.length ? values : null] as const]
          : [];
      });
    return { roles, attributes: Object.fromEntries(edited) };
  }
  return { inputs, read, roles };
}

export function AddUserDialog({ isFirst, onClose }: { isFirst: boolean; onClose: () => void }) {
  const change = useChange();
  const client = useQueryClient();
  const [name, setName] = useState("");
  const rights = useRights();
  const password = usePassword(isFirst ? users.passwordRule : users.passwordOptional, isFirst);
  const add = async () =>
    isFirst
      ? addFirstUser(client, name.trim(), password.read())
      : change("users", {
          body: { name: name.trim(), ...rights.read(), password: password.read() || undefined },
        });
  return (
    <ChangeDialog
      title={isFirst ? users.addFirst : users.add}
      submit={users.add}
      change={add}
      onClose={onClose}
    >
      {isFirst && <p className="form-note">{users.firstHint}</p>}
      <TextInput label={users.name} value={name} required autoFocus onChange={setName} />
      {!isFirst && rights.inputs}
      {password.inputs}
    </ChangeDialog>
  );
}

function useIsMe({ name }: Account): boolean {
  return useQuery(meQuery).data?.name === name;
}

export function RightsDialog({ account, onClose }: AccountDialogProps) {
  const change = useChange();
  const rights = useRights(account);
  const losesAdmin = useIsMe(account) && !rights.roles.includes(ADMIN_ROLE);
  const save = async () => change(routeOf(account), { method: "PATCH", body: rights.read() });
  return (
    <ChangeDialog title={users.editTitle(account.name)} submit={users.save} change={save} onClose={onClose}>
      {rights.inputs}
      {losesAdmin && <p className="fault form-note">{users.losesAdmin}</p>}
    </ChangeDialog>
  );
}

export function SetPasswordDialog({ account, onClose }: AccountDialogProps) {
  const change = useChange();
  const password = usePassword(users.passwordEffect, true);
  const save = async () => change(routeOf(account), { method: "PATCH", body: { password: password.read() } });
  return (
    <ChangeDialog
      title={users.passwordTitle(account.name)}
      submit={users.save}
      change={save}
      onClose={onClose}
    >
      {password.inputs}
    </ChangeDialog>
  );
}

export function RemoveUserDialog({ account, onClose }: AccountDialogProps) {
  const change = useChange();
  const remove = () => change(routeOf(account), { method: "DELETE" });
  return (
    <ChangeDialog
      title={users.removeTitle(account.name)}
      submit={users.removeNow}
      destroys
      change={remove}
      onClose={onClose}
    >
      <p className="form-note">{users.removeHint}</p>
    </ChangeDialog>
  );
}

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { formatInstant } from "../format";
import { Fault } from "../ui/ChangeDialog";
import { FormDialog } from "../ui/FormDialog";
import { TextInput } from "../ui/inputs";
import { words } from "../words";
import { useChange } from "./accounts";
import type { AccountDialogProps } from "./accounts";
import { fetchListing } from "./listing";

interface Token {
  id: number;
  label: string | null;
  created: string;
}

const { users } = words;

export function TokensDialog({ account: { name: user }, onClose }: AccountDialogProps) {
  const change = useChange();
  const [label, setLabel] = useState("");
  const { data: tokens, error } = useQuery({
    queryKey: ["admin", "tokens", user],
    queryFn: ({ signal }) => fetchListing<Token>("tokens", { user }, signal),
  });
  const make = useMutation({
    mutationFn: () =>
      change<{ id: number; token: string }>("tokens", { body: { user, label: label.trim() || undefined } }),
    onSuccess: () => setLabel(""),
  });
  const revoke = useMutation({ mutationFn: (id: number) => change(`tokens/${id}`, { method: "DELETE" }) });
  const made = tokens?.some(({ id }) => id === make.data?.id) && make.data;
  return (
    <FormDialog
      title={users.tokensTitle(user)}
      submit={users.makeToken}
      cancel={words.app.close}
      onSubmit={() => make.isPending || make.mutate()}
      onClose={onClose}
    >
      {tokens?.length === 0 && <p className="hint">{users.noTokens}</p>}
      <ul className="tokens">
        {tokens?.map(({ id, label, created }) => (
          <li key={id}>
            <bdi className="clip">{label ?? users.unlabelled(id)}</bdi>{" "}
            <small>{formatInstant(created)}</small>
            <button
              type="button"
              className="link"
              aria-label={users.revokeToken(label ?? users.unlabelled(id))}
              onClick={() => revoke.mutate(id)}
            >
              {users.revoke}
            </button>
          </li>
        ))}
      </ul>
      {made && (
        <TextInput
          key={made.id}
          label={users.newToken}
          value={made.token}
          readOnly
          autoFocus
          onFocus={(event) => event.target.select()}
        />
      )}
      <TextInput label={users.label} value={label} onChange={setLabel} />
      <Fault error={error ?? make.error ?? revoke.error} />
    </FormDialog>
  );
}

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { changePassword } from "../api/client";
import { Fault } from "../ui/ChangeDialog";
import { FormDialog } from "../ui/FormDialog";
import { TextInput } from "../ui/inputs";
import { words } from "../words";

const FIELDS = ["current", "new", "repeat"] as const;

export function PasswordDialog({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState({ current: "", new: "", repeat: "" });
  const { mutate, isPending, isSuccess, error } = useMutation({
    async mutationFn() {
      if (typed.new !== typed.repeat) throw new Error(words.account.differ);
      await changePassword({ current: typed.current, new: typed.new });
    },
  });
  const title = words.account.changePassword;
  if (isSuccess)
    return (
      <FormDialog key="done" title={title} cancel={words.app.close} onClose={onClose}>
        <p role="status">{words.account.changed}</p>
      </FormDialog>
    );
  return (
    <FormDialog title={title} submit={title} onSubmit={() => isPending || mutate()} onClose={onClose}>
      {FIELDS.map((name) => (
        <TextInput
          key={name}
          type="password"
          label={words.account[name]}
          value={typed[name]}
          autoComplete={name === "current" ? "current-password" : "new-password"}
          autoFocus={name === "current"}
          required
          onChange={(value) => setTyped({ ...typed, [name]: value })}
        />
      ))}
      <p className="hint form-note">{words.account.rule}</p>
      <Fault error={error} />
    </FormDialog>
  );
}

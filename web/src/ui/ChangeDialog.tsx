import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { hintOf } from "../api/client";
import { FormDialog } from "./FormDialog";

export function Fault({ error }: { error: Error | null }) {
  if (!error) return null;
  const hint = hintOf(error);
  return (
    <p className="fault form-note" role="alert">
      {hint ? `${error.message}: ${hint}` : error.message}
    </p>
  );
}

interface ChangeDialogProps {
  title: string;
  submit: string;
  destroys?: boolean;
  change: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A form that asks the server for a change. It closes once that is made, and otherwise says why not. */
export function ChangeDialog({ change, children, ...dialog }: ChangeDialogProps) {
  const { mutate, isPending, error } = useMutation({ mutationFn: change, onSuccess: dialog.onClose });
  return (
    <FormDialog {...dialog} onSubmit={() => isPending || mutate()}>
      {children}
      <Fault error={error} />
    </FormDialog>
  );
}

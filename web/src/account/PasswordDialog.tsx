import { useMutation } from "@tanstack/react-query";
import { Dialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { changePassword } from "../api/client";
import { words } from "../words";

async function submit(form: FormData): Promise<void> {
  if (form.get("new") !== form.get("repeat")) throw new Error(words.account.differ);
  await changePassword({ current: String(form.get("current")), new: String(form.get("new")) });
}

function PasswordField({ name }: { name: "current" | "new" | "repeat" }) {
  const isCurrent = name === "current";
  return (
    <label>
      {words.account[name]}
      <input
        type="password"
        name={name}
        autoComplete={isCurrent ? "current-password" : "new-password"}
        autoFocus={isCurrent}
        required
      />
    </label>
  );
}

export function PasswordDialog({ onClose }: { onClose: () => void }) {
  const change = useMutation({ mutationFn: submit });
  return (
    <ModalOverlay className="backdrop" isOpen onOpenChange={onClose}>
      <Modal className="password">
        <Dialog>
          <Heading slot="title">{words.account.changePassword}</Heading>
          {change.isSuccess ? (
            <>
              <p role="status">{words.account.changed}</p>
              <footer>
                <button type="button" className="button primary" autoFocus onClick={onClose}>
                  {words.app.close}
                </button>
              </footer>
            </>
          ) : (
            <form
              onSubmit={(event) => {
                event.preventDefault();
                change.mutate(new FormData(event.currentTarget));
              }}
            >
              <PasswordField name="current" />
              <PasswordField name="new" />
              <PasswordField name="repeat" />
              <p className="hint">{words.account.rule}</p>
              {change.error && <p role="alert">{change.error.message}</p>}
              <footer>
                <button type="button" className="button" onClick={onClose}>
                  {words.account.cancel}
                </button>
                <button className="button primary" disabled={change.isPending}>
                  {words.account.changePassword}
                </button>
              </footer>
            </form>
          )}
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

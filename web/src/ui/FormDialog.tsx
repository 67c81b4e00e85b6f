import { useId } from "react";
import type { ReactNode } from "react";
import { Dialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { words } from "../words";

interface FormDialogProps {
  title: string;
  /** The words on the main button. Without them, the content itself finishes the dialog. */
  submit?: string;
  onSubmit?: () => void;
  /** Submitting it deletes something for good. */
  destroys?: boolean;
  /** The words on the button that closes it, where that undoes nothing. */
  cancel?: string;
  /** A link at the footer's other end, such as "Delete". */
  aside?: { label: string; run: () => void };
  onClose: () => void;
  children: ReactNode;
}

/** A small modal form. Enter submits it and Escape closes it. */
export function FormDialog(props: FormDialogProps) {
  const { title, submit, onSubmit, destroys, cancel, aside, onClose, children } = props;
  return (
    <ModalOverlay className="form-backdrop" isOpen onOpenChange={onClose}>
      <Modal className="form-dialog">
        <Dialog>
          <form
            onSubmit={(event) => {
              event.preventDefault();
              event.stopPropagation();
              onSubmit?.();
            }}
          >
            <Heading slot="title">{title}</Heading>
            {children}
            <footer>
              {aside && (
                <button type="button" className="link" onClick={aside.run}>
                  {aside.label}
                </button>
              )}
              <button type="button" className="button" onClick={onClose}>
                {cancel ?? words.account.cancel}
              </button>
              {submit && (
                <button className={destroys ? "button primary destroys" : "button primary"}>{submit}</button>
              )}
            </footer>
          </form>
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

interface LabelledProps {
  label: string;
  fault?: string;
  /** Draws the input, with the attributes that tie it to its label and its fault. */
  children: (ties: { id: string; "aria-invalid": boolean; "aria-describedby"?: string }) => ReactNode;
}

/** An input with its label above it, and below it what is wrong with it. */
export function Labelled({ label, fault, children }: LabelledProps) {
  const id = useId();
  const faultId = fault ? `${id}-fault` : undefined;
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-invalid": Boolean(fault), "aria-describedby": faultId })}
      {fault && (
        <p id={faultId} className="fault" role="alert">
          {fault}
        </p>
      )}
    </div>
  );
}

interface SelectProps<T> {
  label: string;
  options: [T, string][];
  value: T;
  onChange: (value: T) => void;
}

export function Select<T extends string>({ label, options, value, onChange }: SelectProps<T>) {
  return (
    <Labelled label={label}>
      {({ id }) => (
        <select id={id} value={value} onChange={(event) => onChange(event.target.value as T)}>
          {options.map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

import { useId, useRef, useState } from "react";
import type { KeyboardEvent, ReactNode } from "react";
import { Menu, MenuItem, MenuSection, MenuTrigger, Popover, SubmenuTrigger } from "react-aria-components";
import { Icon } from "./Icon";
import type { IconName } from "./Icon";

export interface Action {
  label: string;
  icon?: IconName;
  /** Quiet text at the end of the line. */
  note?: string;
  /** Makes it a choice, with a tick while it is in force. */
  checked?: boolean;
  disabled?: boolean;
  run?: () => void;
  /** A submenu, in place of `run`. A function is called only once its parent is open. */
  actions?: Actions | (() => Actions);
}

/** One list, or groups with a line between them. A group holds only choices, or none. */
export type Actions = Action[] | Action[][];

function Item({ id, action }: { id: string; action: Action }) {
  const { label, note, checked, disabled, run, actions } = action;
  const icon = checked ? "tick" : action.icon;
  const item = (
    <MenuItem id={id} textValue={label} isDisabled={disabled} onAction={run}>
      {icon ? <Icon name={icon} /> : <span className="icon" />}
      <span className="clip">{label}</span> {note && <small>{note}</small>}
      {actions && <Icon name="right" />}
    </MenuItem>
  );
  if (!actions) return item;
  return (
    <SubmenuTrigger delay={100}>
      {item}
      <Popover className="popover" offset={2} crossOffset={-5}>
        <Items actions={typeof actions === "function" ? actions() : actions} />
      </Popover>
    </SubmenuTrigger>
  );
}

function Items({
  actions,
  ...alone
}: {
  actions: Actions;
  "aria-label"?: string;
  "aria-labelledby"?: string;
  autoFocus?: true | "first";
  onClose?: () => void;
}) {
  const groups = (Array.isArray(actions[0]) ? actions : [actions]) as Action[][];
  return (
    <Menu className="menu" {...alone}>
      {groups
        .filter((group) => group.length)
        .map((group, place) => {
          const idOf = (index: number) => `${place}.${index}`;
          const choice = group.some(({ checked }) => checked !== undefined) && {
            selectionMode: "single" as const,
            selectedKeys: group.flatMap(({ checked }, index) => (checked ? idOf(index) : [])),
          };
          return (
            <MenuSection key={place} {...choice}>
              {group.map((action, index) => (
                <Item key={index} id={idOf(index)} action={action} />
              ))}
            </MenuSection>
          );
        })}
    </Menu>
  );
}

interface ActionMenuProps {
  className: string;
  actions: Actions;
  /** For a button without words. */
  label?: string;
  children: ReactNode;
}

/**
 * It opens when the mouse is let go, not when it is pressed, so that its button can be dragged. Until then it is
 * only a button: dozens of them are drawn again at each click.
 */
export function ActionMenu({ className, actions, label, children }: ActionMenuProps) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [openedBy, setOpenedBy] = useState<"keyboard" | "pointer">();
  function onKeyDown(event: KeyboardEvent) {
    if (!["ArrowDown", "Enter", " "].includes(event.key)) return;
    event.preventDefault();
    setOpenedBy("keyboard");
  }
  return (
    <>
      <button
        type="button"
        id={id}
        ref={button}
        className={className}
        aria-label={label}
        aria-haspopup
        aria-expanded={openedBy !== undefined}
        onClick={({ detail }) => setOpenedBy(detail ? "pointer" : "keyboard")}
        onKeyDown={onKeyDown}
      >
        {children}
      </button>
      {openedBy && (
        <MenuTrigger isOpen onOpenChange={() => setOpenedBy(undefined)}>
          <Popover className="popover" offset={2} triggerRef={button} aria-labelledby={id}>
            <Items actions={actions} aria-labelledby={id} autoFocus={openedBy === "pointer" || "first"} />
          </Popover>
        </MenuTrigger>
      )}
    </>
  );
}

/** An open menu beside an element that was right-clicked. */
export function ContextMenu(props: {
  anchor: HTMLElement;
  label: string;
  actions: Actions;
  onClose: () => void;
}) {
  const { anchor, label, actions, onClose } = props;
  return (
    <Popover
      className="popover"
      offset={2}
      placement="bottom start"
      triggerRef={{ current: anchor }}
      isOpen
      onOpenChange={onClose}
      aria-label={label}
    >
      <Items actions={actions} aria-label={label} autoFocus="first" onClose={onClose} />
    </Popover>
  );
}

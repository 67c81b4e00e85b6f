import type { KeyboardEvent, ReactNode } from "react";
import { Chip } from "../ui/controls";
import { ActionMenu } from "../ui/Menu";
import type { Action } from "../ui/Menu";
import { words } from "../words";
import { isOwnEvent, useChipDrag } from "./dragging";
import type { Cargo } from "./dragging";

/** A chip that changes shelves is drawn anew, so the keyboard's place has to be handed to it. */
function focusChip(id?: string): void {
  if (id === undefined) return;
  setTimeout(() => document.querySelector<HTMLElement>(`[data-chip="${CSS.escape(id)}"] button`)?.focus());
}

interface ShelfChipProps {
  /** The same on whichever shelf it stands. */
  id: string;
  label: string;
  cargo: Cargo;
  index: number;
  count: number;
  onPlace: (place: number) => void;
  /** Moves it between rows and columns. */
  across?: Action;
  onRemove: () => void;
  actions: Action[][];
  children: ReactNode;
}

/** A chip that moves by dragging, by its menu, and by Shift with an arrow. */
export function ShelfChip(props: ShelfChipProps) {
  const { id, label, cargo, index, count, onPlace, across, onRemove, actions, children } = props;
  const drag = useChipDrag(cargo, onRemove);
  const { keys } = words.shelves;
  const left: Action | false = index > 0 && {
    label: words.shelves.earlier,
    icon: "left",
    note: keys.left,
    run: () => onPlace(index - 1),
  };
  const right: Action | false = index < count - 1 && {
    label: words.shelves.later,
    icon: "right",
    note: keys.right,
    run: () => onPlace(index + 2),
  };
  const remove: Action = {
    label: words.shelves.remove(label),
    icon: "close",
    note: keys.remove,
    run: onRemove,
  };
  const moves: (Action | false)[] = [left, right, across ? { ...across, note: keys.across } : false, remove];

  function onKey(event: KeyboardEvent<HTMLElement>) {
    const shifted: Record<string, Action | false | undefined> = {
      ArrowLeft: left,
      ArrowRight: right,
      ArrowUp: across,
      ArrowDown: across,
    };
    const action = event.key === "Delete" ? remove : event.shiftKey && shifted[event.key];
    if (!action || !isOwnEvent(event)) return;
    event.preventDefault();
    event.stopPropagation();
    const neighbour = event.currentTarget.nextElementSibling ?? event.currentTarget.previousElementSibling;
    focusChip(action === remove ? (neighbour?.getAttribute("data-chip") ?? undefined) : id);
    action.run?.();
  }

  return (
    <Chip {...drag} data-chip={id} label={label} onRemove={onRemove} onKeyDownCapture={onKey}>
      <ActionMenu className="chip-label" actions={[...actions, moves.filter((move) => move !== false)]}>
        {children}
      </ActionMenu>
    </Chip>
  );
}

/**
 * What a drag carries. While it hovers, the browser shows only the types of its data, so each kind of cargo has a
 * type of its own, and a shelf can tell whether it takes the drag.
 */
import { useEffect, useState } from "react";
import type { ComponentProps, DragEvent as ReactDragEvent } from "react";
import type { ValueSpec } from "../view/view";

export interface Cargo {
  fields?: string[];
  value?: ValueSpec;
}

const typeOf = (kind: keyof Cargo) => `application/x-daybook-${kind}`;
const kinds = ["fields", "value"] as const;

export const carries = ({ types }: DataTransfer, kind: keyof Cargo) => types.includes(typeOf(kind));

export function cargoOf(transfer: DataTransfer): Cargo {
  const present = kinds.filter((kind) => carries(transfer, kind));
  return Object.fromEntries(present.map((kind) => [kind, JSON.parse(transfer.getData(typeOf(kind)))]));
}

/** A menu or a dialog is a child in React's tree, though not in the page, and its events are not ours. */
export const isOwnEvent = ({ currentTarget, target }: { currentTarget: Element; target: EventTarget }) =>
  currentTarget.contains(target as Node);

export function dragSource(cargo: Cargo, onStart?: () => void) {
  return {
    draggable: true,
    onDragStart(event: ReactDragEvent) {
      if (!isOwnEvent(event)) return;
      for (const kind of kinds)
        if (cargo[kind]) event.dataTransfer.setData(typeOf(kind), JSON.stringify(cargo[kind]));
      event.dataTransfer.effectAllowed = "move";
      onStart?.();
    },
  };
}

/** The place among a shelf's chips that the pointer is at, from 0 to their number. */
export function placeAt({ currentTarget, clientX, clientY }: ReactDragEvent): number {
  const boxes = [...currentTarget.querySelectorAll(".chip")].map((chip) => chip.getBoundingClientRect());
  const y = Math.min(Math.max(clientY, boxes[0]?.top ?? 0), boxes.at(-1)?.bottom ?? 0);
  const place = boxes.findIndex(
    (box) => y < box.top || (y <= box.bottom && clientX < box.left + box.width / 2),
  );
  return place < 0 ? boxes.length : place;
}

/** A chip's attributes. Let go anywhere but over the shelves, it is removed; Escape leaves it be. */
export function useChipDrag(
  cargo: Cargo,
  onRemove: () => void,
): ComponentProps<"li"> & { "data-drag"?: string } {
  const [state, setState] = useState<"held" | "away">();
  useEffect(() => {
    if (!state) return;
    const isAway = ({ target }: DragEvent) => !(target instanceof Element && target.closest(".shelves"));
    const listening = new AbortController();
    function hover(event: DragEvent) {
      if (isAway(event)) event.preventDefault();
      setState(isAway(event) ? "away" : "held");
    }
    function drop(event: DragEvent) {
      event.preventDefault();
      setState(undefined);
      if (isAway(event)) onRemove();
    }
    document.addEventListener("dragenter", hover, listening);
    document.addEventListener("dragover", hover, listening);
    // Before a shelf acts on it, and perhaps takes what lies under the pointer out of the page.
    document.addEventListener("drop", drop, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [state, onRemove]);
  return {
    ...dragSource(cargo, () => setState("held")),
    onDragEnd: () => setState(undefined),
    "data-drag": state,
  };
}

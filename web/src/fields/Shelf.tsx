import { useLayoutEffect, useRef, useState } from "react";
import type { DragEvent, ReactNode } from "react";
import { words } from "../words";
import { cargoOf, carries, isOwnEvent, placeAt } from "./dragging";
import type { Cargo } from "./dragging";

/** How many of a list's chips lie on lines that it has no room for. */
function useHiddenChips(chips: ReactNode[], isUnfolded: boolean) {
  const list = useRef<HTMLUListElement>(null);
  const [hidden, setHidden] = useState(0);
  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    const count = () =>
      setHidden(
        [...element.querySelectorAll("li")].filter((chip) => chip.offsetTop >= element.clientHeight).length,
      );
    const observer = new ResizeObserver(count);
    observer.observe(element);
    return () => observer.disconnect();
  }, [chips, isUnfolded]);
  return { list, hidden };
}

interface ShelfProps {
  name: "rows" | "columns" | "values" | "filters";
  takes: (keyof Cargo)[];
  onDrop: (cargo: Cargo, place: number) => void;
  children: ReactNode[];
}

/** Shows two lines of chips, and a button for the rest. */
export function Shelf({ name, takes, onDrop, children }: ShelfProps) {
  const [place, setPlace] = useState<number>();
  const [isUnfolded, setUnfolded] = useState(false);
  const { list, hidden } = useHiddenChips(children, isUnfolded);
  const accepts = (event: DragEvent) =>
    isOwnEvent(event) && takes.some((kind) => carries(event.dataTransfer, kind));

  function hover(event: DragEvent) {
    if (!accepts(event)) return;
    event.preventDefault();
    setPlace(name === "filters" ? children.length : placeAt(event));
  }
  function drop(event: DragEvent) {
    setPlace(undefined);
    if (!accepts(event)) return;
    event.preventDefault();
    onDrop(cargoOf(event.dataTransfer), placeAt(event));
  }

  const mark = <li key="/mark" className="drop-mark" aria-hidden />;
  return (
    <div
      className="shelf"
      role="group"
      aria-label={words.shelves[name]}
      data-target={place === undefined ? undefined : ""}
      onDragEnter={hover}
      onDragOver={hover}
      onDragLeave={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget as Node) || setPlace(undefined)
      }
      onDrop={drop}
    >
      <h2>{words.shelves[name]}</h2>
      {children.length ? (
        <ul ref={list} className={isUnfolded ? undefined : "folded"}>
          {place === undefined ? children : children.toSpliced(place, 0, mark)}
        </ul>
      ) : (
        <p className="hint">{words.shelves.empty[name]}</p>
      )}
      {children.length > 0 && (hidden > 0 || isUnfolded) && (
        <button
          type="button"
          className="link"
          aria-expanded={isUnfolded}
          onClick={() => setUnfolded(!isUnfolded)}
        >
          {isUnfolded ? words.shelves.fewer : words.shelves.more(hidden)}
        </button>
      )}
    </div>
  );
}

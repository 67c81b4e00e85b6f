import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useId, useRef, useState } from "react";
import type { KeyboardEvent, RefObject } from "react";
import type { Cube } from "../api/types";
import { Icon } from "../ui/Icon";
import { useSettled } from "../ui/useSettled";
import { goTo } from "../view/location";
import { words } from "../words";
import { findQuery, isCutShort, matchesOf } from "./matches";
import { State } from "./State";
import { fieldNamed } from "./story";
import "./find.css";

const { stories } = words;
const TYPING_MS = 120;

/** A slash outside any text box, or Ctrl+K anywhere but in a dialog. */
function isShortcut({ key, code, ctrlKey, metaKey, target }: globalThis.KeyboardEvent): boolean {
  const within = (selector: string) => target instanceof Element && target.closest(selector);
  if (within("[role=dialog], [role=menu]")) return false;
  if (ctrlKey || metaKey) return code === "KeyK";
  return key === "/" && !within("input:not([type=checkbox]), textarea, select");
}

function useShortcut(input: RefObject<HTMLInputElement | null>): void {
  useEffect(() => {
    function listen(event: globalThis.KeyboardEvent) {
      if (!isShortcut(event)) return;
      event.preventDefault();
      input.current?.focus();
    }
    window.addEventListener("keydown", listen);
    return () => window.removeEventListener("keydown", listen);
  }, [input]);
}

function labelOf(cube: Cube): string {
  if (cube.loans) return cube.loans.borrower ? stories.loans.find : stories.loans.findShort;
  return stories.find(fieldNamed(cube, cube.key.at(-1))?.label ?? "");
}

export function Find({ cube }: { cube: Cube }) {
  const id = useId();
  const client = useQueryClient();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [isOpen, setOpen] = useState(false);
  const [cursor, setCursor] = useState(0);
  useShortcut(input);

  const text = typed.trim();
  const asked = useSettled(text, TYPING_MS);
  const { data, error, isPlaceholderData } = useQuery({
    ...findQuery(cube, asked),
    enabled: isOpen && asked !== "",
    placeholderData: asked ? keepPreviousData : undefined,
  });
  const found = text && !error ? data : undefined;
  const matches = isOpen && found ? matchesOf(cube, found) : [];
  const isAnswered = asked === text && !isPlaceholderData && Boolean(data ?? error);
  const active = Math.min(cursor, matches.length - 1);

  function open(href: string) {
    setTyped("");
    input.current?.blur();
    goTo(href);
  }

  /** Enter may come before the answer to what was typed, and must not open a match of less. */
  async function openChosen() {
    const answer = isAnswered ? found : await client.fetchQuery(findQuery(cube, text)).catch(() => undefined);
    const match = answer && matchesOf(cube, answer)[isAnswered ? active : 0];
    if (match && document.activeElement === input.current && input.current?.value === typed) open(match.href);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length) {
      const next = (active + step + matches.length) % matches.length;
      setCursor(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && text && !event.nativeEvent.isComposing) void openChosen();
    else if (event.key === "Escape" && typed) setTyped("");
    else if (event.key === "Escape") input.current?.blur();
    else return;
    event.preventDefault();
  }

  function note(): string {
    if (!text) return cube.loans ? stories.loans.typeHint : stories.typeHint;
    if (isAnswered && error) return error.message;
    if (!found || (!isAnswered && !matches.length)) return stories.searching;
    return [
      !matches.length && `${stories.noMatch(text)} ${stories.noMatchHint}`,
      isCutShort(found) && stories.more,
      (found.restricted ?? found.narrowed) && stories.findRestricted,
    ]
      .filter(Boolean)
      .join(" ");
  }

  return (
    <search className="find">
      <label>
        <Icon name="search" />
        <input
          ref={input}
          role="combobox"
          aria-label={labelOf(cube)}
          aria-keyshortcuts="/ Control+K"
          aria-autocomplete="list"
          aria-expanded={matches.length > 0}
          aria-controls={matches.length ? id : undefined}
          aria-activedescendant={matches.length ? `${id}-${active}` : undefined}
          placeholder={labelOf(cube)}
          autoComplete="off"
          spellCheck={false}
          maxLength={200}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setCursor(0);
          }}
          onFocus={() => setOpen(true)}
          onBlur={() => setOpen(false)}
          onKeyDown={onKeyDown}
        />
        <kbd aria-hidden="true">{stories.shortcut}</kbd>
      </label>
      {isOpen && (
        <div className="popover" tabIndex={-1} onMouseDown={(event) => event.preventDefault()}>
          {matches.length > 0 && (
            <ul id={id} role="listbox" aria-label={stories.matches} aria-busy={!isAnswered}>
              {matches.map(({ href, name, detail, summary }, index) => (
                <li
                  key={href}
                  id={`${id}-${index}`}
                  role="option"
                  aria-selected={index === active}
                  onMouseMove={() => setCursor(index)}
                  onClick={() => open(href)}
                >
                  <bdi className="clip">{name}</bdi> <small className="clip">{detail}</small>{" "}
                  {summary && <State cube={cube} summary={summary} />}
                </li>
              ))}
            </ul>
          )}
          <p className={isAnswered && error ? "fault" : "hint"} role="status">
            {note()}
          </p>
        </div>
      )}
    </search>
  );
}

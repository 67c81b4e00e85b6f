import { useEffect, useRef, useState } from "react";
import { Button, Menu, MenuItem, MenuTrigger, Popover, Text } from "react-aria-components";
import { hintOf } from "../api/client";
import type { Cube } from "../api/types";
import { markSentences } from "../dates/marks";
import { Icon } from "../ui/Icon";
import { IconButton } from "../ui/controls";
import { words } from "../words";
import { fileName, prepare, save } from "./download";
import type { Format } from "./download";
import "./export.css";

const FORMATS: Format[] = ["xlsx", "csv"];
const SAID_FOR_MS = 6000;

interface Note {
  kind: "working" | "done" | "narrowed" | "refused";
  title: string;
  hint?: string;
}

interface ExportMenuProps {
  cube: Cube;
  /** A query or a pivot's request. A pivot's `window` is ignored. Without one there is nothing to export. */
  request: object | undefined;
  /** What the file holds, such as "Balance by Region". The data's date is added. */
  name: string;
  formats?: Format[];
}

function useExport(name: string) {
  const [note, setNote] = useState<Note>();
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  useEffect(() => {
    const timer = note?.kind === "done" ? setTimeout(() => setNote(undefined), SAID_FOR_MS) : undefined;
    return () => clearTimeout(timer);
  }, [note]);

  function dismiss() {
    running.current?.abort();
    setNote(undefined);
  }

  async function start(request: object, format: Format) {
    running.current?.abort();
    const { signal } = (running.current = new AbortController());
    setNote({ kind: "working", title: words.export.working, hint: words.export.workingHint });
    try {
      const download = await prepare(request, format, signal);
      const file = fileName(name, download, format);
      save(download, file);
      const title = words.export.done(file, download.rows);
      setNote(
        download.narrowed
          ? { kind: "narrowed", title, hint: words.export.narrowed }
          : { kind: "done", title, hint: markSentences(download.marks).join(" ") },
      );
    } catch (error) {
      if (signal.aborted) return;
      const hint = hintOf(error);
      setNote({ kind: "refused", title: words.export.refused((error as Error).message), hint });
    }
  }
  return { note, start, dismiss };
}

function ExportNote({ note, onDismiss }: { note: Note; onDismiss: () => void }) {
  return (
    <div className={`popover export-note ${note.kind}`} role={note.kind === "refused" ? "alert" : undefined}>
      <div>
        <p>{note.title}</p>
        {note.hint && <p className="hint">{note.hint}</p>}
        {note.kind === "working" && <progress aria-label={note.title} />}
      </div>
      <IconButton
        icon="close"
        label={note.kind === "working" ? words.export.cancel : words.export.dismiss}
        onClick={onDismiss}
      />
    </div>
  );
}

export function ExportMenu({ cube, request, name, formats = FORMATS }: ExportMenuProps) {
  const { note, start, dismiss } = useExport(name);
  const reason = !cube.rights.export ? words.export.notAllowed : !request && words.export.nothing;
  return (
    <div className="export">
      <MenuTrigger>
        <Button className="button">
          <Icon name="download" />
          {words.export.title}
        </Button>
        <Popover className="popover export-menu" placement="bottom end" offset={2}>
          <Menu className="menu" disabledKeys={reason ? formats : []}>
            {formats.map((format) => (
              <MenuItem
                key={format}
                id={format}
                textValue={words.export.formats[format]}
                onAction={() => void (request && start(request, format))}
              >
                <Text slot="label">{words.export.formats[format]}</Text>
                <Text slot="description" className="hint">
                  {words.export.purposes[format]}
                </Text>
              </MenuItem>
            ))}
          </Menu>
          {reason && <p role="alert">{reason}</p>}
        </Popover>
      </MenuTrigger>
      <div aria-live="polite">{note && <ExportNote note={note} onDismiss={dismiss} />}</div>
    </div>
  );
}

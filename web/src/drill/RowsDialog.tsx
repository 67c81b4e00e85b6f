import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCallback, useState } from "react";
import { Dialog, Modal, ModalOverlay } from "react-aria-components";
import { MarksNote } from "../dates/marks";
import { ExportMenu } from "../export/ExportMenu";
import { Reading } from "../history/Reading";
import { IconButton, Segments } from "../ui/controls";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import type { Filter, ListChoices } from "../view/view";
import { words } from "../words";
import { ColumnPicker } from "./ColumnPicker";
import { DrillFooter, NarrowedNote } from "./DrillFooter";
import { DrillList } from "./DrillList";
import { ListFilters, SearchBox } from "./DrillTools";
import { listName, ListTitle } from "./ListTitle";
import type { Listing, Source } from "./source";
import "./drill.css";

interface RowsDialogProps {
  /** The list starts afresh when this changes. */
  figure: string;
  /** All that `load` depends on, but for the cube's dates and the columns. */
  question: object;
  source: Source;
  /** Those of the page, which the title names. */
  filters: Filter[];
  load: (signal: AbortSignal) => Promise<Listing>;
  onChange: (change: ListChoices) => void;
  /** With no names, the usual columns. */
  onColumns: (names?: string[]) => void;
  onClose: () => void;
}

/** The dates of the rows listed. Behind a change, the user chooses between two. */
function ListDates(props: { when: Listing["when"]; earlier?: true; onChoose: (earlier?: true) => void }) {
  const { when, earlier, onChoose } = props;
  if (typeof when === "string") return <span>{when}</span>;
  return (
    <Segments
      label={words.drill.whichRows}
      options={[
        ["now", when.now],
        ["then", when.then],
      ]}
      value={earlier ? "then" : "now"}
      onChange={(side) => onChoose(side === "then" || undefined)}
    />
  );
}

function NoRows({ listing, onClear }: { listing: Listing; onClear: () => void }) {
  const { filters, search } = listing.source.choices;
  if (filters?.length || search)
    return (
      <Notice title={words.drill.noMatch}>
        <button type="button" className="button" onClick={onClear}>
          {words.drill.clear}
        </button>
      </Notice>
    );
  return (
    <Notice
      title={listing.firstPage.narrowed ? words.drill.noneAllowed : words.drill.empty}
      hint={words.drill.emptyHint}
    />
  );
}

function Rows({ question, source, filters, load, onChange, onColumns, onClose }: RowsDialogProps) {
  const [editing, setEditing] = useState<string>();
  const { cube, choices, fields } = source;
  const names = fields.map(({ name }) => name);
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    queryKey: ["listing", cube.dates, question, names],
    queryFn: ({ signal }) => load(signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const listing = error ? undefined : data;
  const reload = useCallback(() => void refetch(), [refetch]);

  // A search depends on the columns, so a link names them from the first change on.
  const edit = (change: ListChoices) => onChange({ fields: names, ...change });

  function setColumns(chosen?: string[], tests = choices.filters) {
    const sort = choices.sort && chosen?.includes(choices.sort.field) ? choices.sort : undefined;
    onColumns(chosen);
    edit({ fields: chosen, sort, filters: tests });
  }

  function drop(dropped: string[]) {
    const kept = names.filter((name) => !dropped.includes(name));
    const tests = choices.filters?.filter(({ field }) => !dropped.includes(field));
    setColumns(kept.length ? kept : undefined, tests);
  }

  function content() {
    if (error) return <ErrorNotice error={error} onRetry={reload} />;
    if (!listing) return <Loading />;
    return (
      <>
        {listing.firstPage.count ? (
          <DrillList
            listing={listing}
            onSort={(sort) => edit({ sort })}
            onFilter={setEditing}
            onOutdated={reload}
          />
        ) : (
          <NoRows listing={listing} onClear={() => edit({ filters: undefined, search: undefined })} />
        )}
        <MarksNote marks={listing.firstPage.marks} />
        <NarrowedNote listing={listing} onDrop={drop} />
        <DrillFooter listing={listing} />
      </>
    );
  }

  const dates = choices.earlier && listing?.earlierDates;
  return (
    <>
      <header>
        <ListTitle source={source} filters={filters} />
        {listing && (
          <ListDates
            when={listing.when}
            earlier={choices.earlier}
            onChoose={(earlier) => edit({ earlier })}
          />
        )}
        <IconButton icon="close" label={words.app.close} onClick={onClose} />
      </header>
      <div className="list-tools">
        <SearchBox source={source} edit={edit} />
        <ListFilters source={source} edit={edit} dates={dates} editing={editing} onEditing={setEditing} />
        <ColumnPicker cube={cube} fields={fields} onChange={setColumns} />
        <ExportMenu cube={cube} request={listing && source.query(choices, dates)} name={listName(source)} />
      </div>
      <div className="listing" aria-busy={isFetching} data-outdated={isPlaceholderData || undefined}>
        {content()}
      </div>
    </>
  );
}

export function RowsDialog(props: RowsDialogProps) {
  return (
    <ModalOverlay className="backdrop" isOpen isDismissable onOpenChange={props.onClose}>
      <Modal className="drill">
        <Dialog>
          <Rows key={props.figure} {...props} />
          <Reading />
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

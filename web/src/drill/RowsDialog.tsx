import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCallback, useState } from "react";
import { Dialog, Modal, ModalOverlay } from "react-aria-components";
import { named } from "../api/cube";
import { datesCaption } from "../dates/captions";
import { ExportMenu } from "../export/ExportMenu";
import { formatSpan } from "../format";
import { IconButton, Segments } from "../ui/controls";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import type { Drill, ViewProps } from "../view/view";
import { words } from "../words";
import { cellName, CellTitle } from "./CellTitle";
import { ColumnPicker } from "./ColumnPicker";
import { listedFields, useRememberedColumns } from "./columns";
import { DrillFooter, NarrowedNote } from "./DrillFooter";
import { DrillList } from "./DrillList";
import { ListFilters, SearchBox } from "./DrillTools";
import { loadListing } from "./load";
import type { Listing } from "./load";
import { viewOfCell } from "./queries";
import type { Cell } from "./queries";
import "./drill.css";

/** The dates of the rows listed. Behind a change, the user chooses between two. */
function ListDates({
  listing,
  drill,
  onChoose,
}: {
  listing: Listing;
  drill: Drill;
  onChoose: (earlier?: true) => void;
}) {
  const { cell, compared, firstPage } = listing;
  if (!compared?.earlier.length)
    return <span>{datesCaption(cell.cube, [cell.measure.name], firstPage.dates)}</span>;
  return (
    <Segments
      label={words.drill.whichRows}
      options={[
        ["now", formatSpan(compared.now)],
        ["then", formatSpan(compared.earlier)],
      ]}
      value={drill.earlier ? "then" : "now"}
      onChange={(when) => onChoose(when === "then" || undefined)}
    />
  );
}

function NoRows({ listing, onClear }: { listing: Listing; onClear: () => void }) {
  const { filters, search } = listing.cell.drill;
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

function OpenCell({ cube, view, drill, onChange }: ViewProps & { drill: Drill }) {
  const [editing, setEditing] = useState<string>();
  const [remembered, remember] = useRememberedColumns(cube);
  const own = viewOfCell(view, drill);
  const measure = named(cube.measures, drill.value.measure);
  const cell: Cell = { cube, view: own, drill, measure, fields: listedFields(cube, own, drill, remembered) };
  const names = cell.fields.map(({ name }) => name);
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    queryKey: ["listing", cube.dates, view, names],
    queryFn: ({ signal }) => loadListing(cell, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const listing = error ? undefined : data;
  const reload = useCallback(() => void refetch(), [refetch]);

  // A search depends on the columns, so a link names them from the first change on.
  const edit = (change: Partial<Drill>) =>
    onChange({ ...view, drill: { ...drill, fields: names, ...change } });

  function setColumns(fields?: string[], filters = drill.filters) {
    const sort = drill.sort && fields?.includes(drill.sort.field) ? drill.sort : undefined;
    remember(fields);
    edit({ fields, sort, filters });
  }

  function drop(dropped: string[]) {
    const kept = names.filter((name) => !dropped.includes(name));
    const filters = drill.filters?.filter(({ field }) => !dropped.includes(field));
    setColumns(kept.length ? kept : undefined, filters);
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
        <NarrowedNote listing={listing} onDrop={drop} />
        <DrillFooter listing={listing} />
      </>
    );
  }

  const dates = drill.earlier && listing?.compared?.earlier;
  return (
    <>
      <header>
        <CellTitle cell={cell} />
        {listing && <ListDates listing={listing} drill={drill} onChoose={(earlier) => edit({ earlier })} />}
        <IconButton
          icon="close"
          label={words.app.close}
          onClick={() => onChange({ ...view, drill: undefined })}
        />
      </header>
      <div className="list-tools">
        <SearchBox cell={cell} edit={edit} />
        <ListFilters cell={cell} edit={edit} dates={dates} editing={editing} onEditing={setEditing} />
        <ColumnPicker cube={cube} fields={cell.fields} onChange={setColumns} />
        <ExportMenu cube={cube} request={listing?.query} name={cellName(cell)} />
      </div>
      <div className="listing" aria-busy={isFetching} data-outdated={isPlaceholderData || undefined}>
        {content()}
      </div>
    </>
  );
}

export function DrillDialog(props: ViewProps & { drill: Drill }) {
  const { view, drill, onChange } = props;
  return (
    <ModalOverlay
      className="backdrop"
      isOpen
      isDismissable
      onOpenChange={() => onChange({ ...view, drill: undefined })}
    >
      <Modal className="drill">
        <Dialog>
          <OpenCell key={JSON.stringify([drill.row, drill.column, drill.value])} {...props} />
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

import { runQuery } from "../api/client";
import { isNumeric } from "../api/cube";
import type { Field } from "../api/types";
import { withKey, withLinks } from "../stories/listed";
import { alignment, IconButton, MemberLabel } from "../ui/controls";
import { Grid } from "../ui/Grid";
import type { GridRow } from "../ui/Grid";
import { Icon } from "../ui/Icon";
import { ErrorNotice } from "../ui/Notice";
import type { ListChoices } from "../view/view";
import { words } from "../words";
import { canFilter } from "./DrillTools";
import { PAGE } from "./source";
import type { Listing } from "./source";
import { usePages } from "./usePages";

interface DrillListProps {
  listing: Listing;
  onSort: (sort: ListChoices["sort"]) => void;
  onFilter: (field: string) => void;
  /** Called when a page comes from another version of the data than the listing. That page is not shown. */
  onOutdated: () => void;
}

function nextSort(field: Field, current: ListChoices["sort"]): ListChoices["sort"] {
  const descending = isNumeric(field);
  if (current?.field !== field.name) return { field: field.name, descending };
  return current.descending === descending ? { ...current, descending: !descending } : undefined;
}

function ColumnHeading({ listing, field, onSort, onFilter }: DrillListProps & { field: Field }) {
  const { sort, filters = [] } = listing.source.choices;
  const direction = sort?.field === field.name ? (sort.descending ? "descending" : "ascending") : undefined;
  return (
    <th scope="col" className={alignment(field)} aria-sort={direction}>
      <div
        className="list-heading"
        data-filtered={filters.some((each) => each.field === field.name) || undefined}
      >
        <button
          type="button"
          className="sort"
          title={words.drill.sortBy(field.label)}
          onClick={() => onSort(nextSort(field, sort))}
        >
          <span className="clip">{field.label}</span>
          {direction && <Icon name={direction} />}
        </button>
        {canFilter(listing.source, field) && (
          <IconButton
            icon="filter"
            label={words.filters.title(field.label)}
            onClick={() => onFilter(field.name)}
          />
        )}
      </div>
    </th>
  );
}

export function DrillList(props: DrillListProps) {
  const { source, query, firstPage } = props.listing;
  const { rowAt, onWindow, failed } = usePages(
    query,
    firstPage,
    (offset, signal) => runQuery({ ...withKey(source.cube, query), offset, limit: PAGE }, signal),
    props.onOutdated,
  );
  if (failed?.error) return <ErrorNotice error={failed.error} onRetry={() => void failed.refetch()} />;

  function row(index: number): GridRow {
    const values = rowAt(index);
    const cells = source.fields.map((field, column) => ({
      className: alignment(field),
      content: values ? (
        <MemberLabel field={field} value={values[column] ?? null} />
      ) : (
        <span className="pending" />
      ),
    }));
    const number = { className: "number", content: (index + 1).toLocaleString() };
    return { cells: withLinks(source.cube, query, values, [number, ...cells], source.storiesTo) };
  }

  const head = (
    <tr>
      <th scope="col" className="corner number">
        {words.drill.rowNumber}
      </th>
      {source.fields.map((field) => (
        <ColumnHeading key={field.name} {...props} field={field} />
      ))}
    </tr>
  );
  return (
    <Grid
      label={source.title}
      head={head}
      headRows={1}
      rowCount={firstPage.count}
      row={row}
      layout={JSON.stringify(query.list)}
      order={JSON.stringify([query.where, query.order, query.behind])}
      onWindow={onWindow}
    />
  );
}

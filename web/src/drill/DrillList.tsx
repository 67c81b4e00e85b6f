import { useQueries } from "@tanstack/react-query";
import { useCallback, useState } from "react";
import { queryOptionsFor } from "../api/client";
import { isNumeric } from "../api/cube";
import type { Field, Value } from "../api/types";
import { formatFigure } from "../format";
import { MemberLabel, SortHeader } from "../ui/controls";
import { Grid } from "../ui/Grid";
import type { GridRow } from "../ui/Grid";
import { ErrorNotice } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import type { Drill } from "../view/view";
import { words } from "../words";
import type { DrillQueries } from "./queries";

const PAGE = 200;

interface DrillListProps {
  queries: DrillQueries;
  count: number;
  figure: Value;
  sort: Drill["sort"];
  onSort: (sort: Drill["sort"]) => void;
}

function nextSort(field: Field, current: Drill["sort"]): Drill["sort"] {
  const descending = isNumeric(field);
  if (current?.field !== field.name) return { field: field.name, descending };
  return current.descending === descending ? { ...current, descending: !descending } : undefined;
}

const alignment = (field: Field) => (isNumeric(field) ? "number" : undefined);

/** Holds only the pages around the rows in sight. */
export function DrillList({ queries, count, figure, sort, onSort }: DrillListProps) {
  const { fields, measure, list } = queries;
  const [nearest, setNearest] = useState(0);
  const onWindow = useCallback(
    (first: number, size: number) => setNearest(Math.round((first + size / 2) / PAGE)),
    [],
  );
  const boundary = useSettled(nearest, 50);
  const numbers = [boundary - 1, boundary].filter((page) => page >= 0 && page * PAGE < count);
  const pages = useQueries({
    queries: numbers.map((page) => ({
      ...queryOptionsFor({ ...list, offset: page * PAGE, limit: PAGE }),
      gcTime: 5000,
    })),
  });

  const failed = pages.find(({ error }) => error);
  if (failed?.error)
    return <ErrorNotice error={failed.error} onRetry={() => pages.forEach((page) => void page.refetch())} />;

  function row(index: number): GridRow {
    const values = pages[numbers.indexOf(Math.floor(index / PAGE))]?.data?.rows[index % PAGE];
    const cells = fields.map((field, column) => ({
      className: alignment(field),
      content: values ? (
        <MemberLabel field={field} value={values[column] ?? null} />
      ) : (
        <span className="pending" />
      ),
    }));
    return { cells: [{ className: "number", content: (index + 1).toLocaleString() }, ...cells] };
  }

  const addsUp = measure.kind === "sum" && ["last", "pool", "sum"].includes(measure.over_time);
  const totals = fields.map(({ name }) => ({
    className: "number",
    content: name === measure.field && formatFigure(measure, figure),
  }));
  const head = (
    <tr>
      <th scope="col" className="corner number">
        {words.drill.rowNumber}
      </th>
      {fields.map((field) => (
        <SortHeader
          key={field.name}
          label={field.label}
          className={alignment(field)}
          sort={sort?.field === field.name ? sort : undefined}
          onSort={() => onSort(nextSort(field, sort))}
        />
      ))}
    </tr>
  );
  return (
    <Grid
      label={words.drill.title(measure.label)}
      head={head}
      headRows={1}
      rowCount={count}
      row={row}
      foot={addsUp ? { cells: [{ content: words.pivot.total }, ...totals] } : undefined}
      layout={measure}
      order={JSON.stringify(sort)}
      onWindow={onWindow}
    />
  );
}

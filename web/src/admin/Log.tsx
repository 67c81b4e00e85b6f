import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactNode } from "react";
import { Select } from "../ui/FormDialog";
import { Icon } from "../ui/Icon";
import { TextInput } from "../ui/inputs";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import { hrefs } from "../view/hrefs";
import { goTo } from "../view/location";
import { words } from "../words";
import { fetchListing } from "./listing";

const PAGE = 100;
const TYPING_MS = 200;

export interface LogFilter {
  name: string;
  label: string;
  type?: "date";
  options?: [string, string][];
}

export interface LogColumn<Row> {
  label: string;
  className?: "number" | "wide";
  cell: (row: Row) => ReactNode;
}

interface LogProps<Row> {
  /** Its page, and its route too. */
  page: "batches" | "audit";
  filters: LogFilter[];
  chosen: Record<string, string>;
  columns: LogColumn<Row>[];
  idOf: (row: Row) => number;
  /** What opens below a row, from its first cell. */
  details?: (row: Row) => ReactNode;
}

function Filters<Row>({ page, filters, chosen }: LogProps<Row>) {
  return (
    <search className="log-filters">
      {filters.map(({ name, label, type, options }) => {
        const props = {
          label,
          value: chosen[name] ?? "",
          onChange: (value: string) => goTo(hrefs.admin(page, { ...chosen, [name]: value }), !options),
        };
        return options ? (
          <Select key={name} options={[["", words.admin.any], ...options]} {...props} />
        ) : (
          <TextInput key={name} type={type ?? "search"} {...props} />
        );
      })}
      {Object.keys(chosen).length > 0 && (
        <a className="link" href={hrefs.admin(page)}>
          {words.admin.clear}
        </a>
      )}
    </search>
  );
}

function Entry<Row>({ row, columns, details }: Pick<LogProps<Row>, "columns" | "details"> & { row: Row }) {
  const [isOpen, setOpen] = useState(false);
  const opener = (content: ReactNode) => (
    <button type="button" className="opener" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      <Icon name={isOpen ? "down" : "right"} />
      {content}
    </button>
  );
  return (
    <>
      <tr>
        {columns.map(({ label, className, cell }, index) => (
          <td key={label} className={className}>
            {details && !index ? opener(cell(row)) : cell(row)}
          </td>
        ))}
      </tr>
      {isOpen && (
        <tr className="details">
          <td colSpan={columns.length}>{details?.(row)}</td>
        </tr>
      )}
    </>
  );
}

function Records<Row>({ page, chosen, columns, idOf, details }: LogProps<Row>) {
  const search = useSettled(new URLSearchParams(chosen).toString(), TYPING_MS);
  const log = useInfiniteQuery({
    queryKey: ["admin", page, search],
    queryFn: ({ pageParam: before, signal }) =>
      fetchListing<Row>(
        page,
        { ...Object.fromEntries(new URLSearchParams(search)), before, limit: String(PAGE) },
        signal,
      ),
    initialPageParam: "",
    getNextPageParam: (rows) => rows.slice(PAGE - 1).map((row) => String(idOf(row)))[0],
    placeholderData: keepPreviousData,
  });
  if (log.error) return <ErrorNotice error={log.error} onRetry={() => void log.refetch()} />;
  const rows = log.data?.pages.flat();
  if (!rows) return <Loading />;
  if (!rows.length) return <Notice title={words.admin.none} hint={words.admin.noneHint} />;
  return (
    <>
      <table className="card records" aria-label={words.admin.pages[page]} aria-busy={log.isFetching}>
        <thead>
          <tr>
            {columns.map(({ label, className }) => (
              <th key={label} scope="col" className={className}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <Entry key={idOf(row)} {...{ row, columns, details }} />
          ))}
        </tbody>
      </table>
      {log.hasNextPage && (
        <button type="button" className="button older" onClick={() => void log.fetchNextPage()}>
          {words.admin.older}
        </button>
      )}
    </>
  );
}

/** Records, newest first, under filters that live in the URL. */
export function Log<Row>(props: LogProps<Row>) {
  return (
    <section>
      <Filters {...props} />
      <Records {...props} />
    </section>
  );
}

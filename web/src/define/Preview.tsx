import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { queryOptionsFor } from "../api/client";
import type { Field, Measure, Query, Reply, Value } from "../api/types";
import { formatFigure } from "../format";
import { MemberLabel } from "../ui/controls";
import { useSettled } from "../ui/useSettled";
import { words } from "../words";
import "./define.css";

/** Asks the server as the user types. `confirm` goes on only if the server takes what stands there now. */
export function usePreview(query: Query | undefined) {
  const client = useQueryClient();
  const text = JSON.stringify(query ?? null);
  const settledText = useSettled(text, 250);
  const settled = JSON.parse(settledText) as Query | null;
  const preview = useQuery({
    ...queryOptionsFor(settled ?? { cube: "" }),
    enabled: settled !== null,
    placeholderData: keepPreviousData,
  });
  const check = useMutation({
    mutationFn: (each: Query) => client.fetchQuery(queryOptionsFor(each)),
  });
  const isCurrent = text === settledText && !preview.isFetching;
  return {
    reply: query && settled ? preview.data : undefined,
    // The server names the place in its own terms first, and here the place is the input.
    fault: query && preview.error?.message.replace(/^in "define": (\w+ )?("my[^"]*": )?/, ""),
    isBusy: !isCurrent,
    confirm: (onSuccess: () => void) => query && check.mutate(query, { onSuccess }),
  };
}

interface PreviewProps {
  field?: Field;
  measure?: Measure;
  reply?: Reply & { totals?: { rows: Value[][] }[] };
  isBusy: boolean;
  hint: string;
}

export function Preview({ field, measure, reply, isBusy, hint }: PreviewProps) {
  const total = field ? reply?.totals?.[0]?.rows[0] : reply?.rows[0];
  const figure = (row: Value[]) => measure && <td>{formatFigure(measure, row.at(-1) ?? null)}</td>;
  return (
    <section className="trial" aria-label={words.define.preview} aria-busy={isBusy}>
      <h3>{words.define.preview}</h3>
      {reply?.rows.length ? (
        <table>
          <thead>
            <tr>
              {field ? <th>{field.label}</th> : <td />}
              {measure && <th>{measure.label}</th>}
            </tr>
          </thead>
          <tbody>
            {field &&
              reply.rows.map((row, index) => (
                <tr key={index}>
                  <td>
                    <MemberLabel field={field} value={row[0] ?? null} />
                  </td>
                  {figure(row)}
                </tr>
              ))}
            {total && (
              <tr className="total">
                <td>{words.pivot.total}</td>
                {figure(total)}
              </tr>
            )}
          </tbody>
        </table>
      ) : (
        <p className="hint">{reply ? words.pivot.empty : hint}</p>
      )}
      {reply?.narrowed && <p className="hint">{words.pivot.narrowed}</p>}
    </section>
  );
}

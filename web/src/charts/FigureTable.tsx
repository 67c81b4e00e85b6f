import { useState } from "react";
import { words } from "../words";
import { MemberName } from "./Legend";
import type { Plot, Series } from "./plot";

function Table({ plot: { along, across }, series }: { plot: Plot; series: Series }) {
  return (
    <table>
      <caption>{series.label}</caption>
      <thead>
        <tr>
          {along.field ? <th scope="col">{along.field.label}</th> : <td />}
          {across.members.map((member) => (
            <th key={member.key} scope="col">
              <MemberName member={member} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {along.members.map((member) => (
          <tr key={member.key}>
            <th scope="row">
              <MemberName member={member} />
            </th>
            {across.members.map((other) => {
              const spot = { along: member, across: other };
              return <td key={other.key}>{series.hasRows(spot) && series.text(spot)}</td>;
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The chart as text. Its tables exist only while they are open. */
export function FigureTable({ plot }: { plot: Plot }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="chart-table" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{words.charts.asTable}</summary>
      <div role="group" aria-label={words.charts.asTable} tabIndex={0}>
        {isOpen && plot.series.map((series, index) => <Table key={index} plot={plot} series={series} />)}
      </div>
    </details>
  );
}

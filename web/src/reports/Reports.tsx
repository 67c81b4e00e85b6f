/** The frame around every report. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCallback, useRef } from "react";
import { reportQuery } from "../api/reports";
import type { Report, ReportRequest } from "../api/reports";
import { withArchived } from "../api/store";
import type { Cube } from "../api/types";
import { onlyCurrency } from "../currencies/currencies";
import { CurrencyChoice } from "../currencies/CurrencyChoice";
import { MarksNote } from "../dates/marks";
import { ExportMenu } from "../export/ExportMenu";
import { formatNote } from "../format";
import { AskRestore } from "../history/ways";
import { Icon } from "../ui/Icon";
import { ErrorNotice, Loading, WayToArchived } from "../ui/Notice";
import { setFilter } from "../view/edits";
import { goTo } from "../view/location";
import { allOf, filterCondition } from "../view/where";
import { words } from "../words";
import { bridge } from "./bridge/Bridge";
import { Dates, Definitions, Filters } from "./controls";
import { FigureDialog } from "./FigureDialog";
import type { Asked, Editing, Kind, PageProps } from "./kind";
import { managers } from "./managers/Managers";
import { obstacleTo } from "./obstacles";
import { roll } from "./roll/Roll";
import { reportHref, reportNames } from "./state";
import type { ReportName, ReportState } from "./state";
import { vintage } from "./vintage/Vintage";
import { worklist } from "./worklist/Worklist";
import "./reports.css";

/** Each keeps the settings with which it was left. */
function Tabs({ state }: { state: ReportState }) {
  const left = useRef<Partial<Record<ReportName, ReportState>>>({});
  function href(report: ReportName) {
    const own = report === state.report ? state : left.current[report];
    // A band of the user's own may be gone by now.
    const keepsBands = JSON.stringify(own?.define) === JSON.stringify(state.define);
    return reportHref({
      ...state,
      report,
      settings: own && keepsBands ? own.settings : {},
      drill: undefined,
    });
  }
  return (
    <nav
      className="tabs"
      aria-label={words.reports.title}
      onClick={() => (left.current[state.report] = state)}
    >
      {reportNames.map((name) => (
        <a
          key={name}
          href={href(name)}
          title={words.reports[name].about}
          aria-current={name === state.report ? "page" : undefined}
        >
          {words.reports.names[name]}
        </a>
      ))}
    </nav>
  );
}

function Rights({ reply: { restricted, narrowed } }: { reply: Report<unknown> }) {
  if (!restricted && !narrowed) return null;
  return (
    <p className="report-rights" role="note">
      <Icon name="lock" />
      {[restricted && words.reports.restricted, narrowed && words.reports.narrowed].filter(Boolean).join(" ")}
    </p>
  );
}

function Currency({ cube, state, onChange }: Editing) {
  const field = cube.loans?.currency;
  if (!field) return null;
  const filter = state.filters.find((each) => each.field === field);
  const isOne = filter && "values" in filter && !filter.exclude && filter.values.length === 1;
  return (
    <CurrencyChoice
      cube={cube}
      chosen={isOne ? filter.values[0] : undefined}
      offersAll
      onChoose={(member) =>
        onChange(setFilter(state, field, member === undefined ? undefined : onlyCurrency(field, member)))
      }
    />
  );
}

function requestOf<Rows>(kind: Kind<Rows>, asked: Asked): ReportRequest {
  const { report, cube, from, filters, define } = asked.state;
  const where = filters.length ? allOf(filters.map(filterCondition)) : undefined;
  return { report, cube, from: kind.comparesDates && from, to: asked.to, where, define, ...kind.keys(asked) };
}

interface FramedProps<Rows> extends Editing {
  kind: Kind<Rows>;
}

function Framed<Rows>({ kind, ...editing }: FramedProps<Rows>) {
  const { cube, state, onChange } = editing;
  const obstacle = obstacleTo(kind, { ...editing, cube: withArchived(cube) });
  const request = requestOf(kind, editing);
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    ...reportQuery<Rows>(request),
    enabled: !obstacle,
    placeholderData: keepPreviousData,
  });
  const reply = error || obstacle ? undefined : data;
  const open = useCallback<PageProps<Rows>["open"]>(
    (figure, more) => onChange({ drill: { figure, ...more } }),
    [onChange],
  );
  const name = words.reports.names[state.report];

  function content() {
    if (obstacle) return obstacle;
    if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
    if (!reply) return <Loading />;
    return (
      <>
        <Rights reply={reply} />
        <MarksNote marks={reply.marks} />
        <kind.Page {...editing} request={request} reply={reply} open={open} />
        {reply.notes.length > 0 && (
          <p className="report-notes hint" role="note">
            {reply.notes.map(formatNote).join(" ")}
          </p>
        )}
      </>
    );
  }

  return (
    <>
      <div className="report-bar tools">
        <Dates
          {...editing}
          cube={withArchived(cube)}
          isPair={kind.comparesDates ?? false}
          from={reply?.from}
        />
        <Definitions report={state.report} />
        <ExportMenu
          cube={cube}
          request={reply && { ...request, ...kind.exported?.(state) }}
          name={name}
          formats={["xlsx"]}
        />
      </div>
      <div className="report-bar settings">
        <Currency {...editing} />
        <Filters {...editing} from={kind.comparesDates ? reply?.from : cube.dates[0]} />
        {kind.Settings && <kind.Settings {...editing} reply={reply} />}
      </div>
      <div className="report" aria-busy={isFetching} data-outdated={isPlaceholderData || undefined}>
        {content()}
      </div>
      {state.drill && reply && !isPlaceholderData && (
        <FigureDialog {...editing} kind={kind} request={request} reply={reply} drill={state.drill} />
      )}
    </>
  );
}

const kinds = { roll, bridge, vintage, managers, worklist };

export function Reports({ cube, state }: { cube: Cube; state: ReportState }) {
  const onChange = useCallback<Editing["onChange"]>(
    (change, replace) => goTo(reportHref({ ...state, ...change }), replace),
    [state],
  );
  const to = state.to ?? cube.dates.at(-1) ?? "";
  const kind = kinds[state.report] as Kind<unknown>;
  return (
    <main className="reports">
      <Tabs state={state} />
      <WayToArchived value={(error) => <AskRestore cube={cube} error={error} />}>
        <Framed key={state.report} {...{ kind, cube, state, to, onChange }} />
      </WayToArchived>
    </main>
  );
}

/** The list of contracts behind a report's figure. */
import { runQuery } from "../api/client";
import { isWorkedOut, named, plainColumns } from "../api/cube";
import type { Report, ReportRequest } from "../api/reports";
import type { Cube, Field, Measure, Query, Reply } from "../api/types";
import { narrows, useRememberedColumns } from "../drill/columns";
import { RowsDialog } from "../drill/RowsDialog";
import { fromOneVersion, orderOf, PAGE, sameRoles, usersConditions } from "../drill/source";
import type { Listing, Source } from "../drill/source";
import { formatDay, formatFigure, trimScale } from "../format";
import { distinct } from "../lists";
import { withKey } from "../stories/listed";
import { cubeWith } from "../view/cube";
import type { ListChoices } from "../view/view";
import { allOf } from "../view/where";
import { words } from "../words";
import { splitOf } from "./kind";
import type { Editing, FigureList, Kind } from "./kind";
import type { FigureDrill } from "./state";

interface FigureDialogProps<Rows> extends Editing {
  kind: Pick<Kind<Rows>, "describe" | "change" | "onSide">;
  request: ReportRequest;
  reply: Report<Rows>;
  drill: FigureDrill;
}

/** Stands for the report's other date in the remembered columns, so that they move with it. */
const OTHER = "@other";

const swapEnd = (names: string[], end: string, next: string) =>
  names.map((name) => (name.endsWith(end) ? name.slice(0, -end.length) + next : name));

/** A compared column has its earlier date first. */
function usualColumns(cube: Cube, { first, compared = [] }: FigureList, isEarlier: boolean): string[] {
  const pair = (name: string) => (isEarlier ? [name, name + OTHER] : [name + OTHER, name]);
  const telling = [cube.loans?.borrower, ...first].flatMap((name) =>
    name === undefined ? [] : compared.includes(name) ? pair(name) : name,
  );
  return [...cube.key, ...telling, ...plainColumns(cube)];
}

/** The model's plain sums of the balance and the amount issued, if it has any. */
function footerMeasures({ measures, loans }: Cube, { rows }: FigureList): Measure[] {
  const summed = rows === "first" ? (loans?.principal ?? loans?.balance) : loans?.balance;
  const isPlainSum = ({ kind, field, where, over_time }: Measure) =>
    kind === "sum" && field === summed && !where && over_time === "last";
  return measures.filter(isPlainSum).slice(0, 1);
}

function load(source: Source, measures: Measure[], when: Listing["when"], signal: AbortSignal) {
  const { cube, choices, fields } = source;
  const query = source.query(choices);
  const written = ({ rows }: Reply) =>
    measures.map((measure, index) => {
      const figure = rows[0]?.[index] ?? null;
      return { label: measure.label, text: formatFigure(trimScale(measure, [figure]), figure) };
    });
  const isPart = usersConditions(choices, fields).length > 0 || sameRoles(cube, fields).length > 0;
  return fromOneVersion(async (noted) => {
    async function sums(where: Query["where"]) {
      const summed = {
        ...query,
        list: undefined,
        order: undefined,
        where,
        measures: measures.map(({ name }) => name),
      };
      return measures.length ? written(await noted(runQuery(summed, signal))) : [];
    }
    const [firstPage, whole, listed] = await Promise.all([
      noted(runQuery({ ...withKey(cube, query), limit: PAGE }, signal)),
      sums(undefined),
      isPart ? sums(query.where) : undefined,
    ]);
    return { source, query, firstPage, when, whole, listed };
  });
}

export function FigureDialog<Rows>(props: FigureDialogProps<Rows>) {
  const { kind, request, reply, drill, state, onChange } = props;
  const { from = "", to } = drill.period ?? reply;
  const by = splitOf(props.cube, reply);
  const list = kind.describe(drill.figure, { cube: props.cube, from, to, by, settings: reply.settings });
  const isEarlier = list.rows === "from" || (list.rows === "either" && drill.earlier === true);
  const other = `@${isEarlier ? to : from}`;
  const side = list.rows === "first" ? "first" : isEarlier ? "from" : "to";
  const [remembered, remember] = useRememberedColumns(props.cube, state.report, side);

  const usual = remembered ?? usualColumns(props.cube, list, isEarlier);
  const names = distinct(drill.fields?.length ? drill.fields : swapEnd(usual, OTHER, other));
  const tested = (drill.filters ?? []).map(({ field }) => field);
  const offered = props.cube.fields.filter((field) => side !== "first" || !isWorkedOut(field));
  const cube = cubeWith({ ...props.cube, fields: offered }, state.define, distinct([...names, ...tested]));
  const fieldsOfFigure = [...state.filters.map(({ field }) => field), ...(by ? [by.name] : [])];
  const isListed = (field: Field) =>
    drill.fields ?? (!narrows(cube, field) || fieldsOfFigure.includes(field.name));
  const known = names
    .flatMap((name) => cube.fields.find((field) => field.name === name) ?? [])
    .filter(isListed);
  const fields = known.length ? known : [named(cube.fields, cube.date)];

  const figure = list.rows === "either" ? kind.onSide?.(drill.figure, isEarlier) : drill.figure;
  const behind = { ...request, from: reply.from, to, ...drill.period, cube: undefined, figure };
  const source: Source = {
    cube,
    choices: drill,
    fields,
    fieldsOfFigure,
    title: words.reports.behind(words.reports.names[state.report]),
    members: list.members,
    wholeTitle: words.reports.wholeFigure,
    spansDates: false,
    storiesTo: state.to,
    query: (choices) => ({
      cube: cube.name,
      define: state.define,
      list: fields.map(({ name }) => name),
      where: allOf([...usersConditions(choices, fields), ...sameRoles(cube, fields)]),
      order: orderOf(choices),
      behind,
    }),
  };
  const when = {
    from: words.reports.rowsOn(formatDay(from)),
    to: words.reports.rowsOn(formatDay(to)),
    first: words.reports.firstRows,
    either: { now: formatDay(to), then: formatDay(from) },
  }[list.rows];

  async function loadWithChange(signal: AbortSignal): Promise<Listing> {
    const listing = await load(source, footerMeasures(cube, list), when, signal);
    const { version, narrowed } = listing.firstPage;
    const own = version === reply.version && !narrowed && kind.change?.(drill.figure, cube, reply);
    return own ? { ...listing, whole: [own, ...listing.whole] } : listing;
  }

  function change(choices: ListChoices) {
    // The other date's columns would repeat the rows' own.
    const turned = "earlier" in choices && { fields: undefined, sort: undefined, filters: undefined };
    onChange({ drill: { ...drill, ...choices, ...turned } });
  }

  return (
    <RowsDialog
      figure={JSON.stringify([drill.figure, drill.period])}
      question={[behind, drill]}
      source={source}
      filters={state.filters}
      load={loadWithChange}
      onChange={change}
      onColumns={(chosen) => remember(chosen && swapEnd(chosen, other, OTHER))}
      onClose={() => onChange({ drill: undefined })}
    />
  );
}

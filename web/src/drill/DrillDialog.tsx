import { useQuery } from "@tanstack/react-query";
import { Dialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { queryOptionsFor } from "../api/client";
import { named } from "../api/cube";
import type { Cube, Measure } from "../api/types";
import { datesCaption } from "../dates/captions";
import { describeFilter } from "../filters/describe";
import { formatFigure } from "../format";
import { IconButton, MemberLabel } from "../ui/controls";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import type { Drill, View, ViewProps } from "../view/view";
import { words } from "../words";
import { DrillList } from "./DrillList";
import { drillQueries } from "./queries";
import "./drill.css";

function CellPath({ cube, view, drill }: { cube: Cube; view: View; drill: Drill }) {
  const names = [
    ...view.rows.fields.slice(0, drill.row.path.length),
    ...view.columns.fields.slice(0, drill.column.path.length),
  ];
  const values = [...drill.row.path, ...drill.column.path];
  return (
    <ul className="cell-path">
      {names.map((name, index) => (
        <li key={name}>
          <small>{named(cube.fields, name).label}</small>{" "}
          <MemberLabel field={named(cube.fields, name)} value={values[index] ?? null} />
        </li>
      ))}
      {view.filters.map((filter, index) => (
        <li key={index}>
          <small>{named(cube.fields, filter.field).label}</small> {describeFilter(cube, filter)}
        </li>
      ))}
    </ul>
  );
}

function footerLabel({ label, over_time }: Measure): string {
  const isFold = over_time !== "last" && over_time !== "pool" && over_time !== "operands";
  return isFold ? `${label}, ${words.drill.overTime[over_time]}` : label;
}

export function DrillDialog({ cube, view, drill, onChange }: ViewProps & { drill: Drill }) {
  const queries = drillQueries(cube, view, drill);
  const { measure, footerMeasures } = queries;
  const size = useQuery(queryOptionsFor({ ...queries.list, order: undefined, limit: 0 }));
  const footer = useQuery(queryOptionsFor(queries.footer));
  const figures = footer.data?.rows[0] ?? [];
  const close = () => onChange({ ...view, drill: undefined });

  function content() {
    const error = size.error ?? footer.error;
    if (error)
      return (
        <ErrorNotice error={error} onRetry={() => [size, footer].forEach((each) => void each.refetch())} />
      );
    if (!size.data || !footer.data) return <Loading />;
    return (
      <>
        {size.data.count ? (
          <DrillList
            queries={queries}
            count={size.data.count}
            figure={figures.at(-1) ?? null}
            sort={drill.sort}
            onSort={(sort) => onChange({ ...view, drill: { ...drill, sort } })}
          />
        ) : (
          <Notice title={words.drill.empty} hint={words.drill.emptyHint} />
        )}
        <footer>
          <span>{words.drill.count(size.data.count)}</span>
          {footerMeasures.map((each, index) => (
            <label key={each.name}>
              {footerLabel(each)} <output>{formatFigure(each, figures[index] ?? null)}</output>
            </label>
          ))}
        </footer>
      </>
    );
  }

  return (
    <ModalOverlay className="backdrop" isOpen isDismissable onOpenChange={close}>
      <Modal className="drill">
        <Dialog>
          <header>
            <Heading slot="title">{words.drill.title(measure.label)}</Heading>
            <span>{datesCaption(cube, [measure.name], footer.data?.dates ?? [])}</span>
            <CellPath cube={cube} view={view} drill={drill} />
            <IconButton icon="close" label={words.app.close} onClick={close} />
          </header>
          {content()}
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

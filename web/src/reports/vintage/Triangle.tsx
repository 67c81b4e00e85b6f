import type { Field } from "../../api/types";
import { extent } from "../../charts/drawing";
import { MemberLabel } from "../../ui/controls";
import { words } from "../../words";
import { amountText, countText, heatClass, roughly, shareText } from "../figures";
import type { PageProps } from "../kind";
import { figureCell, Table } from "../Table";
import type { Column } from "../Table";
import { basisOf, byMember } from "./cohorts";
import type { Cohort, VintageRows } from "./cohorts";

const text = words.reports.vintage;

export function Triangle({
  cube,
  state,
  reply,
  open,
  cohorts,
  by,
}: PageProps<VintageRows> & { cohorts: Cohort[]; by?: Field }) {
  const basis = basisOf(state);
  const all = reply.tables.curves.rows;
  const greatest = extent(all.map((age) => roughly(age[`by_${basis}`])))[1];
  const [youngest, oldest] = extent(all.map(({ age }) => age));

  const ageColumn = (age: number): Column<Cohort> => ({
    heading: age,
    help: text.terms.share[1],
    group: text.terms.age[0],
    cell({ cohort, member, ages }) {
      const found = ages[age - (ages[0]?.age ?? 0)];
      if (!found) return figureCell("");
      const share = found[`by_${basis}`];
      const written = shareText(share);
      const content = found.open ? (
        <i title={text.terms.open[1]}>
          {written}
          {text.openMark}
        </i>
      ) : (
        written
      );
      return figureCell(
        content,
        () => open({ cohort, member, age }),
        heatClass("above", (roughly(share) / greatest) ** 2),
      );
    },
  });

  const name = ({ member = null, label, complete }: Cohort) => (
    <>
      {by && (
        <>
          <MemberLabel field={by} value={member} />
          {" · "}
        </>
      )}
      {label} {!complete && <small title={text.terms.incomplete[1]}>{text.incomplete}</small>}
    </>
  );
  const columns: Column<Cohort>[] = [
    {
      heading: text.terms.cohort[0],
      help: text.terms.cohort[1],
      cell: (cohort) => ({ content: name(cohort) }),
    },
    {
      heading: text.issued[basis],
      help: text.terms.issued[1],
      cell: ({ cohort, member, contracts, amount }) =>
        figureCell(basis === "count" ? countText(contracts) : amountText(cube, amount), () =>
          open({ cohort, member }),
        ),
    },
    ...Array.from({ length: oldest - youngest + 1 }, (_, index) => ageColumn(youngest + index)),
  ];
  const rows = byMember(cohorts).flatMap(([, own]) => own);
  return (
    <Table
      label={text.triangle}
      columns={columns}
      rows={rows}
      order={JSON.stringify([reply.settings, basis])}
    />
  );
}

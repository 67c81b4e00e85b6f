import { named } from "../api/cube";
import { distinct } from "../lists";
import { pivotRequest } from "../view/request";
import { measureNames } from "../view/view";
import type { ViewProps } from "../view/view";
import { words } from "../words";
import { ExportMenu } from "./ExportMenu";

export function PivotExport({ cube, view }: ViewProps) {
  const measures = measureNames(view).map((name) => named(cube.measures, name).label);
  const fields = distinct([...view.rows.fields, ...view.columns.fields]).map(
    (name) => named(cube.fields, name).label,
  );
  const request = measures.length ? pivotRequest(cube, view) : undefined;
  return <ExportMenu cube={cube} request={request} name={words.export.name(measures, fields)} />;
}

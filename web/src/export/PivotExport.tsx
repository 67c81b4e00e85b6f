import { pivotRequest } from "../view/request";
import type { ViewProps } from "../view/view";
import { words } from "../words";
import { ExportMenu } from "./ExportMenu";

function labelsOf(items: { name: string; label: string }[], names: string[]): string[] {
  return [...new Set(names)].map((name) => items.find((item) => item.name === name)?.label ?? name);
}

export function PivotExport({ cube, view }: ViewProps) {
  const measures = labelsOf(
    cube.measures,
    view.values.map(({ measure }) => measure),
  );
  const fields = labelsOf(cube.fields, [...view.rows.fields, ...view.columns.fields]);
  const request = measures.length ? pivotRequest(cube, view) : undefined;
  return <ExportMenu cube={cube} request={request} name={words.export.name(measures, fields)} />;
}

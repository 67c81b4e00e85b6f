import { memo, useDeferredValue, useState } from "react";
import { Chart } from "../charts/Chart";
import { ChartSwitch } from "../charts/ChartSwitch";
import { planChart } from "../charts/plan";
import { DrillDialog } from "../drill/DrillDialog";
import { PivotExport } from "../export/PivotExport";
import { FieldList } from "../fields/FieldList";
import { Shelves } from "../fields/Shelves";
import { PivotPanel } from "../pivot/PivotPanel";
import { PivotTools } from "../pivot/PivotTools";
import { WithToolbar } from "../ui/Toolbar";
import type { View, ViewProps } from "../view/view";
import { ViewTools } from "../views/ViewTools";

const [StillFieldList, StillShelves] = [memo(FieldList), memo(Shelves)];

const arrangementOf = ({ rows, columns, values, filters, define }: View) =>
  JSON.stringify([rows.fields, rows.keep, columns.fields, columns.keep, values, filters, define]);

/** The fields and shelves take longer to draw than the grid. After a click that leaves them looking the same, it goes first. */
function useAfterGrid(props: ViewProps): ViewProps {
  const deferred = useDeferredValue(props);
  return arrangementOf(deferred.view) === arrangementOf(props.view) ? deferred : props;
}

export function Workspace(props: ViewProps) {
  const [editing, setEditing] = useState<string>();
  const arranging = useAfterGrid(props);
  const { drill, chart } = props.view;
  const tools = (
    <>
      <PivotTools {...props} />
      <ChartSwitch {...props} />
      <PivotExport {...props} view={chart ? planChart(props.cube, props.view, chart).view : props.view} />
      <ViewTools {...props} />
    </>
  );
  return (
    <div className="workspace">
      <StillFieldList {...arranging} onFilter={setEditing} />
      <main>
        <StillShelves {...arranging} editing={editing} onFilter={setEditing} />
        <WithToolbar tools={tools}>
          {chart ? <Chart {...props} kind={chart} /> : <PivotPanel {...props} />}
        </WithToolbar>
      </main>
      {drill && <DrillDialog {...props} drill={drill} />}
    </div>
  );
}

import { memo, useCallback, useRef, useState } from "react";
import { Chart } from "../charts/Chart";
import { ChartSwitch } from "../charts/ChartSwitch";
import { planChart } from "../charts/plan";
import { DrillDialog } from "../drill/DrillDialog";
import { PivotExport } from "../export/PivotExport";
import { FieldList } from "../fields/FieldList";
import { Shelves } from "../fields/Shelves";
import { StoreSwitch } from "../history/StoreSwitch";
import { IncludeHistory } from "../history/ways";
import { PivotPanel } from "../pivot/PivotPanel";
import { PivotTools } from "../pivot/PivotTools";
import { useAnswerFirst } from "../pivot/useAnswerFirst";
import { usePivotQuestion } from "../pivot/usePivot";
import { WayToArchived } from "../ui/Notice";
import { WithToolbar } from "../ui/Toolbar";
import type { ViewProps } from "../view/view";
import { ViewTools } from "../views/ViewTools";
import { words } from "../words";

/** Scrolling moves the question's window, and changes neither of these. */
const [StillFieldList, StillShelves] = [memo(FieldList), memo(Shelves)];

export function Workspace(props: ViewProps) {
  const question = usePivotQuestion(props.cube, props.view);
  const answered = { ...props, onChange: useAnswerFirst(question, props.onChange) };
  const [editing, setEditing] = useState<string>();
  const main = useRef<HTMLElement>(null);
  const { drill, chart } = props.view;
  const tools = (
    <>
      <StoreSwitch {...props} />
      <PivotTools {...answered} />
      <ChartSwitch {...props} />
      <PivotExport {...props} view={chart ? planChart(props.cube, props.view, chart).view : props.view} />
      <ViewTools {...props} />
    </>
  );
  const { view, onChange } = props;
  const includeHistory = useCallback(
    () => <IncludeHistory onClick={() => onChange({ ...view, store: "both" })} />,
    [view, onChange],
  );
  return (
    <WayToArchived value={includeHistory}>
      <div className="workspace">
        <button
          type="button"
          className="button skip-fields"
          onClick={() => main.current?.querySelector("button")?.focus()}
        >
          {words.fields.skip}
        </button>
        <StillFieldList {...props} onPlace={answered.onChange} onFilter={setEditing} />
        <main ref={main}>
          <StillShelves {...props} editing={editing} onFilter={setEditing} />
          <WithToolbar tools={tools}>
            {chart ? <Chart {...props} kind={chart} /> : <PivotPanel {...answered} question={question} />}
          </WithToolbar>
        </main>
        {drill && <DrillDialog {...props} drill={drill} />}
      </div>
    </WayToArchived>
  );
}

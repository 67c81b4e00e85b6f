import { useState } from "react";
import { DrillDialog } from "../drill/DrillDialog";
import { PivotExport } from "../export/PivotExport";
import { FieldList } from "../fields/FieldList";
import { Shelves } from "../fields/Shelves";
import { PivotPanel } from "../pivot/PivotPanel";
import { PivotTools } from "../pivot/PivotTools";
import { WithToolbar } from "../ui/Toolbar";
import type { ViewProps } from "../view/view";

export function Workspace(props: ViewProps) {
  const [editing, setEditing] = useState<string>();
  const { drill } = props.view;
  const tools = (
    <>
      <PivotTools {...props} />
      <PivotExport {...props} />
    </>
  );
  return (
    <div className="workspace">
      <FieldList {...props} onFilter={setEditing} />
      <main>
        <Shelves {...props} editing={editing} onFilter={setEditing} />
        <WithToolbar tools={tools}>
          <PivotPanel {...props} />
        </WithToolbar>
      </main>
      {drill && <DrillDialog {...props} drill={drill} />}
    </div>
  );
}

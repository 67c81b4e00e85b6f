import type { PivotLine } from "../api/types";
import { MarkTag } from "../dates/marks";
import { MemberLabel } from "../ui/controls";
import { Icon } from "../ui/Icon";
import type { AxisName } from "../view/view";
import { words } from "../words";
import { lineCaption, marksOfLine } from "./headings";
import { memberOf } from "./lines";
import type { Pivot } from "./usePivot";

export function MemberHeading({ pivot, axis, line }: { pivot: Pivot; axis: AxisName; line: PivotLine }) {
  if (line.except) return <span className="absent">{words.pivot.others}</span>;
  const caption = lineCaption(pivot, axis, line);
  return (
    <>
      {line.open !== undefined && <Icon name={line.open ? "down" : "right"} />}
      <MemberLabel {...memberOf(pivot, axis, line.path)} />
      {caption && <small> {caption}</small>}
      <MarkTag marks={marksOfLine(pivot, axis, line)} />
    </>
  );
}

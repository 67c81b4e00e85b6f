import { named } from "../api/cube";
import { memberCaption } from "../dates/captions";
import { MemberLabel } from "../ui/controls";
import { Icon } from "../ui/Icon";
import type { AxisName } from "../view/view";
import type { Pivot } from "./load";
import type { Member } from "./members";

/** Undefined on the axis's last level, where there is nothing to expand. */
export function isExpanded({ view }: Pivot, axis: AxisName, member: Member): boolean | undefined {
  return member.path.length < view[axis].fields.length ? member.children.length > 0 : undefined;
}

export function MemberHeading({ pivot, axis, member }: { pivot: Pivot; axis: AxisName; member: Member }) {
  const { cube, view, dates } = pivot;
  const { path } = member;
  const expanded = isExpanded(pivot, axis, member);
  const caption = memberCaption(cube, view, axis, path, dates);
  return (
    <>
      {expanded !== undefined && <Icon name={expanded ? "down" : "right"} />}
      <MemberLabel
        field={named(cube.fields, view[axis].fields[path.length - 1] ?? "")}
        value={path.at(-1) ?? null}
      />
      {caption && <small> {caption}</small>}
    </>
  );
}

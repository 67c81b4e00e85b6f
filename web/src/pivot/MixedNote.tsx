import { named } from "../api/cube";
import { isMixed } from "../currencies/currencies";
import { setDepth } from "../view/edits";
import { placeFields } from "../view/moves";
import type { View } from "../view/view";
import { words } from "../words";
import type { Pivot } from "./usePivot";

/** Currencies go across if the columns are free, and else above the rows, where each gets its subtotal. */
function splitBy(view: View, field: string): View {
  if (view.rows.fields.length && !view.columns.fields.length) return placeFields(view, "columns", [field]);
  return setDepth(
    placeFields(view, "rows", [field], 0),
    "rows",
    view.rows.fields.length ? view.rows.depth + 1 : 1,
  );
}

/** Says why some of a pivot's figures are mixed, and offers the split that parts them. */
export function MixedNote({ pivot, edit }: { pivot: Pivot; edit: (change: (view: View) => View) => void }) {
  const { cube, view, shown, cells, total } = pivot;
  const figures = [...cells, total].flat();
  const mixed = shown.find((_, index) => figures.some((cell) => isMixed(cell?.[index])));
  const per = mixed && named(cube.measures, mixed.measure).per;
  if (!per) return null;
  const { label } = named(cube.fields, per);
  const isSplit = [...view.rows.fields, ...view.columns.fields].includes(per);
  return (
    <p className="remark" role="status">
      {words.currencies.inPivot(label)}{" "}
      {!isSplit && (
        <button type="button" className="link" onClick={() => edit((now) => splitBy(now, per))}>
          {words.currencies.splitBy(label)}
        </button>
      )}
    </p>
  );
}

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { formatSpan } from "../format";
import { IconButton } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { ActionMenu } from "../ui/Menu";
import type { Action } from "../ui/Menu";
import { hrefs } from "../view/hrefs";
import { goTo } from "../view/location";
import { encodeView } from "../view/url";
import type { View, ViewProps } from "../view/view";
import { words } from "../words";
import { NameDialog } from "./dialogs";
import { describeOutline, stateOf, useViewChanges, viewQuery } from "./saved";
import type { SavedView } from "./saved";
import { useViewActions } from "./useViewActions";

const layoutOf = (view: View) => encodeView({ ...stateOf(view), drill: undefined });

function SaveAsDialog({
  cube,
  view,
  saved,
  onClose,
}: ViewProps & { saved?: SavedView; onClose: () => void }) {
  const { add } = useViewChanges();
  const { dates, rows, columns } = view;
  const outline = { ...view, rows: rows.fields, columns: columns.fields };
  async function save(name: string) {
    const { id } = await add({ name, state: stateOf(view) });
    goTo(hrefs.explore({ ...view, saved: String(id) }), true);
  }
  return (
    <NameDialog
      title={saved ? words.views.saveAsTitle : words.views.saveView}
      suggestion={saved ? words.views.copyOf(saved.name) : describeOutline(cube, outline)}
      hint={
        dates && "from" in dates
          ? words.views.keepsDates(formatSpan([dates.from, dates.to]))
          : words.views.followsLatest
      }
      save={save}
      onClose={onClose}
    />
  );
}

/** Saves the view on screen; once it is saved, names it and offers all that can be done to it. */
export function ViewTools(props: ViewProps) {
  const { view, onChange } = props;
  const query = useQuery({
    ...viewQuery(view.saved ?? ""),
    enabled: Boolean(view.saved),
    staleTime: Infinity,
  });
  const saved = query.error ? undefined : query.data;
  const { edit } = useViewChanges();
  const { pin, changes, copyLink, report, overlays } = useViewActions(saved);
  const [isNaming, setNaming] = useState(false);
  const isEdited = !saved || layoutOf(saved.state) !== layoutOf(view);
  const copy = () => copyLink(isEdited ? hrefs.explore(stateOf(view)) : undefined);

  function actionsFor({ id, may_change, state }: SavedView & { state: View }): Action[][] {
    const save = () => report(edit(id, { state: stateOf(view) }), words.views.saved);
    const revert = () => onChange({ ...state, saved: view.saved });
    const saving: Action[] = [
      { label: words.views.saveChanges, icon: "bookmark", disabled: !isEdited, run: save },
      { label: words.views.saveAs, icon: "add", run: () => setNaming(true) },
      { label: words.views.revert, icon: "earlier", disabled: !isEdited, run: revert },
    ];
    return [
      saving.slice(may_change ? 0 : 1),
      [...pin, { label: words.views.copyLink, icon: "link", run: copy }],
      changes,
    ];
  }

  return (
    <>
      {saved ? (
        <ActionMenu className="button saved-view" actions={actionsFor(saved)}>
          <Icon name="bookmark" />
          <bdi className="clip">{saved.name}</bdi> {isEdited && <small>{words.views.edited}</small>}
          <Icon name="down" />
        </ActionMenu>
      ) : (
        <>
          <IconButton icon="link" label={words.views.copyLink} onClick={copy} />
          <button type="button" className="button saved-view" onClick={() => setNaming(true)}>
            <Icon name="bookmark" />
            {words.views.saveView}
          </button>
        </>
      )}
      {isNaming && <SaveAsDialog {...props} saved={saved} onClose={() => setNaming(false)} />}
      {overlays}
    </>
  );
}

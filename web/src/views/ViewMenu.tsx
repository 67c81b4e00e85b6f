import { Icon } from "../ui/Icon";
import { ActionMenu } from "../ui/Menu";
import type { Action } from "../ui/Menu";
import { words } from "../words";
import type { SavedView } from "./saved";
import { useViewActions } from "./useViewActions";

/** The menu of a view in a list or on a card. */
export function ViewMenu({ saved }: { saved: SavedView }) {
  const { pin, changes, copyLink, overlays } = useViewActions(saved);
  const copy: Action = { label: words.views.copyLink, icon: "link", run: () => copyLink() };
  return (
    <>
      <ActionMenu
        className="icon-button"
        label={words.views.actions(saved.name)}
        actions={[[...pin, copy], changes]}
      >
        <Icon name="more" />
      </ActionMenu>
      {overlays}
    </>
  );
}

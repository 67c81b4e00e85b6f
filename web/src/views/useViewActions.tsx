import { useEffect, useState } from "react";
import { createPortal } from "react-dom";
import type { Action } from "../ui/Menu";
import { hrefs } from "../view/hrefs";
import { words } from "../words";
import { RemoveDialog, RenameDialog, ShareDialog } from "./dialogs";
import { isShared, useViewChanges } from "./saved";
import type { SavedView } from "./saved";
import "./views.css";

const TOAST_MS = 4000;
const dialogs = { rename: RenameDialog, share: ShareDialog, remove: RemoveDialog };

/** Says for a moment how a step without a dialog went. */
function useToast() {
  const [toast, setToast] = useState<{ text: string }>();
  useEffect(() => {
    const timer = toast && setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  const report = (step: Promise<unknown>, done?: string) =>
    void step.then(
      () => done && setToast({ text: done }),
      (error: Error) => setToast({ text: error.message }),
    );
  const element = (
    <p className="toast" role="status">
      {toast?.text}
    </p>
  );
  return { report, toast: toast && createPortal(element, document.body) };
}

/** What can be done to a saved view, wherever it is shown. `overlays` must be drawn. */
export function useViewActions(saved: SavedView | undefined) {
  const { edit } = useViewChanges();
  const { report, toast } = useToast();
  const [open, setOpen] = useState<keyof typeof dialogs>();

  /** Without an address, it copies the saved view's own, which names nothing but its id. */
  function copyLink(href?: string) {
    const url = new URL(href ?? (saved ? hrefs.saved(saved.id) : ""), window.location.href);
    const isPrivate = !href && saved && !isShared(saved);
    report(
      navigator.clipboard.writeText(url.href),
      isPrivate ? words.views.copiedPrivate : words.views.copied,
    );
  }

  const pin: Action[] = saved?.outline
    ? [
        {
          label: saved.pinned ? words.views.unpin : words.views.pin,
          icon: "pin",
          run: () => report(edit(saved.id, { pinned: !saved.pinned })),
        },
      ]
    : [];
  const changes: Action[] = saved?.may_change
    ? [
        { label: words.views.share, icon: "people", run: () => setOpen("share") },
        { label: words.views.rename, icon: "pencil", run: () => setOpen("rename") },
        { label: words.views.remove, icon: "bin", run: () => setOpen("remove") },
      ]
    : [];
  const Dialog = open && dialogs[open];
  const overlays = (
    <>
      {saved && Dialog && <Dialog saved={saved} onClose={() => setOpen(undefined)} />}
      {toast}
    </>
  );
  return { pin, changes, copyLink, report, overlays };
}

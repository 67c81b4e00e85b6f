import { createContext, useContext } from "react";
import type { ReactNode } from "react";
import { ApiError, hintOf, isSignedOut, needsArchived } from "../api/client";
import { words } from "../words";

interface NoticeProps {
  title: string;
  hint?: string;
  role?: "status" | "alert";
  children?: ReactNode;
}

/** Stands where the content would be, and says what to do. */
export function Notice({ title, hint, role = "status", children }: NoticeProps) {
  return (
    <div className="notice" role={role}>
      <h2>{title}</h2>
      {hint && <p>{hint}</p>}
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="notice loading" role="status">
      <p>{words.app.loading}</p>
    </div>
  );
}

/** What the page offers for a question that was refused because its dates are archived. */
export const WayToArchived = createContext<((error: ApiError) => ReactNode) | undefined>(undefined);

export function ErrorNotice({ error, onRetry }: { error: Error; onRetry: () => void }) {
  const way = useContext(WayToArchived);
  if (way && needsArchived(error))
    return (
      <Notice role="alert" title={error.message}>
        {way(error)}
      </Notice>
    );
  const [title, hint] = isSignedOut(error)
    ? [words.errors.signedOut, words.errors.signedOutHint]
    : [error.message, hintOf(error)];
  return (
    <Notice role="alert" title={title} hint={hint}>
      <button type="button" className="button" onClick={onRetry}>
        {words.app.retry}
      </button>
    </Notice>
  );
}

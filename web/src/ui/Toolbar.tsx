import { createContext, useContext, useState } from "react";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import "./toolbar.css";

const CaptionPlace = createContext<HTMLElement | null>(null);

/** One line above `children`: their caption on the left, and tools that stay put when the children change. */
export function WithToolbar({ tools, children }: { tools: ReactNode; children: ReactNode }) {
  const [place, setPlace] = useState<HTMLElement | null>(null);
  return (
    <>
      <div className="toolbar">
        <div className="toolbar-caption" ref={setPlace} />
        {tools}
      </div>
      <CaptionPlace value={place}>{children}</CaptionPlace>
    </>
  );
}

/** Says in the toolbar which dates the figures below it show. */
export function Caption({
  text,
  isOutdated,
  children,
}: {
  text: string;
  isOutdated?: boolean;
  children?: ReactNode;
}) {
  const place = useContext(CaptionPlace);
  if (!place || !text) return null;
  return createPortal(
    <>
      <h2 title={text} data-outdated={isOutdated || undefined}>
        {text}
      </h2>
      {children}
    </>,
    place,
  );
}

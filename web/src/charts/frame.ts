/** The room that a chart has, and the place of its tip. */
import { useLayoutEffect, useRef, useState } from "react";
import type { CSSProperties } from "react";
import type { Box } from "./drawing";

export function useSize() {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}

/** On the side with more room, and never past the chart's top or bottom. */
export function besideBox(box: Box, width: number, height: number): CSSProperties {
  const right = box.x + box.width;
  const side = right > width / 2 ? { right: width - Math.max(box.x, width / 2) + 12 } : { left: right + 12 };
  return { ...side, top: box.y, translate: `0 ${(-100 * box.y) / height}%` };
}

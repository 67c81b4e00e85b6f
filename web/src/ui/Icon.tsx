import { memo } from "react";

const paths = {
  right: "M6 4l4 4-4 4",
  left: "M10 4L6 8l4 4",
  down: "M4 6l4 4 4-4",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  ascending: "M8 13V3M4.5 6.5L8 3l3.5 3.5",
  descending: "M8 3v10M4.5 9.5L8 13l3.5-3.5",
  calendar: "M2.5 3.5h11v10h-11zM2.5 6.5h11M5.5 2v3M10.5 2v3",
  swap: "M3 5.5h10L10.5 3M13 10.5H3L5.5 13",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  collapse: "M5 2.5l3 3 3-3M5 13.5l3-3 3 3M3 8h10",
  theme: "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM8 2.5v11M8 5.5h4.5M8 8h5.5M8 10.5h4.5",
  rows: "M2.5 4h11M2.5 8h11M2.5 12h11",
  columns: "M4 2.5v11M8 2.5v11M12 2.5v11",
  filter: "M2.5 3.5h11L9.5 8.5v4l-3 1v-5z",
  tick: "M3.5 8.5l3 3 6-7",
  add: "M8 3.5v9M3.5 8h9",
  pencil: "M3 13l.7-3L11 2.7 13.3 5 6 12.3zM9.5 4.2l2.3 2.3",
  bin: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  order: "M5 3v10M2.5 10.5L5 13l2.5-2.5M11 13V3M8.5 5.5L11 3l2.5 2.5",
  top: "M2.5 4h11M2.5 8h7M2.5 12h3",
  unfold: "M5 5.5l3-3 3 3M5 10.5l3 3 3-3M3 8h10",
  earlier: "M2.7 8a5.4 5.4 0 101.5-3.8L2.5 6M2.5 3v3h3M8 5.5V8l2 1.5",
  percent: "M12.5 3.5l-9 9M3.5 3.5h2.5v2.5H3.5zM10 10h2.5v2.5H10z",
  shades: "M2.5 2.5h11v11h-11zM2.5 8L8 2.5M2.5 13.5l11-11M8 13.5L13.5 8",
  hierarchy: "M2.5 3.5h7M4.5 3.5v9h9M4.5 8h7",
  text: "M3.5 4h9M8 4v8.5",
  number: "M6.5 3l-1 10M10.5 3l-1 10M3.5 6h9.5M3 10h9.5",
  bookmark: "M4 2.5h8v11l-4-3-4 3z",
  pin: "M6 2.5h4l-.5 4 2.5 3H4l2.5-3zM8 9.5v4",
  link: "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 014 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 01-4-4l1-1",
  people: "M6 3.5a2 2 0 100 4 2 2 0 000-4zM2 13a4 3.5 0 018 0M10.5 3.7a2 2 0 010 3.6M12 10a3.5 3.5 0 012 3",
  more: "M3 8h1M7.5 8h1M12 8h1M3.5 7.5v1M8 7.5v1M12.5 7.5v1",
  eye: "M1.5 8C4 3 12 3 14.5 8 12 13 4 13 1.5 8zM8 6.3a1.7 1.7 0 100 3.4 1.7 1.7 0 000-3.4z",
  warning: "M8 2.5l6 10.5H2zM8 6.5v3M8 11.2v.1",
  key: "M5 8.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5zM7 9l6-6M11 5l2 2",
  person: "M8 2.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5zM3 13.5a5 4 0 0110 0",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3l3.2 3.2",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5",
  leave: "M6.5 2.5h-4v11h4M6.5 8h7M11 5.5L13.5 8 11 10.5",
  download: "M8 2.5v8M5 7.5l3 3 3-3M3 11v2.5h10V11",
  help: "M8 2a6 6 0 100 12A6 6 0 008 2zM6.3 6.4a1.7 1.7 0 112.6 1.5c-.6.3-.9.6-.9 1.2M8 11.2v.1",
  band: "M3.5 13v-3M8 13V6.5M12.5 13V3",
};

export type IconName = keyof typeof paths;

export const Icon = memo(function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
});

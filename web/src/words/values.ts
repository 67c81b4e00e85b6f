export const values = {
  blank: "(blank)",
  emptyText: "(empty text)",
  blankFigure: "–",
  missing: {
    absent: "(not there then)",
    moved: "(outside your rights then)",
    unloaded: "(date not loaded)",
    mixed: "(mixed)",
  },
  step: (count: number, unit: "d" | "m" | "y") =>
    `${Math.abs(count)} ${{ d: "day", m: "month", y: "year" }[unit]}${Math.abs(count) === 1 ? "" : "s"} ${count < 0 ? "earlier" : "later"}`,
  at: (label: string, when: string) => `${label}, ${when}`,
  yes: "Yes",
  no: "No",
};

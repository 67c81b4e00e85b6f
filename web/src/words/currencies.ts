export const currencies = {
  all: "All",
  mixedHint: "Its rows are in more than one currency, so they are not added up.",
  inPivot: (field: string) => `Figures whose rows differ in ${field} are not added up, and show as (mixed).`,
  splitBy: (field: string) => `Split by ${field}`,
  leftOut: (value: string, field: string) => `${value} is left out where its rows differ in ${field}.`,
  sharedAxis: (value: string, units: string[]) =>
    `${value} is drawn on one scale in ${units.join(", ")}, without conversion, and is not stacked.`,
};

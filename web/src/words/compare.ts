export const compare = {
  with: "Compare with",
  against: "Compared with",
  about: (step: string) => `About ${step}`,
  nothingEarlier: "Nothing is loaded before these dates",
  short: (first: string, now: string, then: string) =>
    `Nothing is loaded before ${first}, so a change over all of ${now} compares with fewer days: ${then}.`,
  otherDate: "Another date…",
  stop: "Stop comparing",
};

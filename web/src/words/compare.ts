export const compare = {
  with: "Compare with",
  against: "Compared with",
  about: (step: string) => `About ${step}`,
  nothingEarlier: "Nothing is loaded before these dates",
  otherDate: "Another date…",
  stop: "Stop comparing",
};

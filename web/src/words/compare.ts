export const compare = {
  with: "Compare with",
  against: "Compared with",
  otherDate: "Another date…",
  stop: "Stop comparing",
};

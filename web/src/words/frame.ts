import { number } from "./number";

export const frame = {
  screens: "Screens",
  home: "Home",
  explore: "Explore",
  admin: "Administration",
  dataTo: (day: string) => `Data to ${day}`,
  loaded: (ago = "just now") => `loaded ${ago}`,
  stale: (days: number) =>
    days > 731 ? `${number(Math.floor(days / 365.25))} years old` : `${number(days)} days old`,
  staleHint: "Going by the dates before it, a newer one should have been loaded by now.",
  ownPart: "Your part only",
  ownPartHint: "Every figure covers only the rows that your roles show.",
  viewingAs: "You are viewing the app as",
  viewingHint: "Nothing can be changed, and each request goes into the audit trail.",
  stopViewing: "Back to my own view",
};

export const reports = {
  title: "Reports",
  names: { roll: "Roll", bridge: "Bridge", vintage: "Vintage", managers: "Managers", worklist: "Worklist" },
};

export const app = {
  name: "daybook",
  cube: "Cube",
  toDark: "Use the dark theme",
  toLight: "Use the light theme",
  loading: "Loading…",
  close: "Close",
  retry: "Try again",
  startOver: "Start over",
};

import { events } from "./events/index.js";
import { portfolio } from "./portfolio/index.js";

export const workloads = { portfolio, events };
export type WorkloadName = keyof typeof workloads;

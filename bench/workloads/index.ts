import { portfolio } from "./portfolio/index.js";

export const workloads = { portfolio };
export type WorkloadName = keyof typeof workloads;

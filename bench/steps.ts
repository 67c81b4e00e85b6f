/** Each step runs in a process of its own, so that none inherits another's memory or threads. */
import { fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import { browse } from "./browser/index.js";
import { correct } from "./correction.js";
import { crowd } from "./crowd/index.js";
import { load } from "./load.js";
import { timeReports } from "./loans/index.js";
import { measure } from "./measure.js";
import { generate } from "./workloads/dataset.js";

const steps = { generate, load, measure, correct, timeReports, crowd, browse };

type Steps = typeof steps;
type Outcome<Name extends keyof Steps> = Awaited<ReturnType<Steps[Name]>>;

interface Request {
  name: keyof Steps;
  args: unknown[];
}

const thisFile = fileURLToPath(import.meta.url);

export function runStep<Name extends keyof Steps>(name: Name, ...args: Parameters<Steps[Name]>) {
  return new Promise<Outcome<Name>>((resolve, reject) => {
    const child = fork(thisFile, { serialization: "advanced" });
    let reply: { outcome: Outcome<Name> } | Error | undefined;
    child.on("message", (message: typeof reply) => {
      reply = message;
      child.disconnect();
    });
    child.on("error", reject);
    child.on("exit", (code, signal) => {
      if (reply && !(reply instanceof Error)) resolve(reply.outcome);
      else reject(reply ?? new Error(`the step "${name}" ended with ${String(signal ?? code)}`));
    });
    child.send({ name, args } satisfies Request);
  });
}

function obey({ name, args }: Request): void {
  const step = steps[name] as (...values: unknown[]) => Promise<unknown>;
  step(...args).then(
    (outcome) => process.send?.({ outcome }),
    (error: unknown) => process.send?.(error instanceof Error ? error : new Error(String(error))),
  );
}

if (process.argv[1] === thisFile) process.once("message", obey).once("disconnect", () => process.exit());

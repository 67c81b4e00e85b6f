/** Stores a small home as this version writes it. Run it after raising the catalog's format: tsx tests/homes/make.ts */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { deliver, writeModel } from "../cli/archive/bank.js";
import { keepOf } from "../cli/archive/calendar.js";
import { addUser, call, sessionOf } from "../support/accounts.js";
import { repository } from "../support/daybook.js";
import { Project } from "../support/project.js";
import { CORRECTED, DATES, rowsAtLast, TODAY, VIEW } from "./contents.js";

const project = new Project();
writeModel(project, keepOf({ daily: "3 months", monthly: "5 months", summary_by: ["product"] }));
deliver(project, DATES);
await project.succeed(["refresh"]);
await project.succeed(["archive", "--today", TODAY]);
deliver(project, CORRECTED, rowsAtLast);
await project.succeed(["refresh"]);
await addUser(project, "nora", "--role regional --set region=North");
const server = await project.serve();
await call(server, "POST /api/v1/views", await sessionOf(server, "nora"), VIEW);
await server.stop();

const format = project.inCatalog("PRAGMA user_version");
const bundle = join(repository, `tests/homes/format-${format}.tar.gz`);
execFileSync("tar", ["--create", "--gzip", "--file", bundle, "daybook.yaml", ".daybook", "archive"], {
  cwd: project.folder,
});
await project.dispose();

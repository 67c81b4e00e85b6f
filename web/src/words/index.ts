/** Every word of the app, in a file for each feature. The names of cubes, fields and measures come from the model. */
import { account } from "./account";
import { app } from "./app";
import { dates } from "./dates";
import { drill } from "./drill";
import { errors } from "./errors";
import { fields } from "./fields";
import { filters } from "./filters";
import { grid } from "./grid";
import { pivot } from "./pivot";
import { shelves } from "./shelves";
import { values } from "./values";

export const words = {
  account,
  app,
  dates,
  drill,
  errors,
  fields,
  filters,
  grid,
  pivot,
  shelves,
  values,
};

/** Every word of the app, in a file for each feature. The names of cubes, fields and measures come from the model. */
import { account } from "./account";
import { app } from "./app";
import { charts } from "./charts";
import { compare } from "./compare";
import { dates } from "./dates";
import { define } from "./define";
import { drill } from "./drill";
import { errors } from "./errors";
import { exporting } from "./export";
import { fields } from "./fields";
import { filters } from "./filters";
import { grid } from "./grid";
import { keep } from "./keep";
import { pivot } from "./pivot";
import { shelves } from "./shelves";
import { values } from "./values";

export const words = {
  account,
  app,
  charts,
  compare,
  dates,
  define,
  drill,
  errors,
  export: exporting,
  fields,
  filters,
  grid,
  keep,
  pivot,
  shelves,
  values,
};

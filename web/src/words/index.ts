/** Every word of the app, in a file for each feature. The names of cubes, fields and measures come from the model. */
import { account } from "./account";
import { admin } from "./admin";
import { app } from "./app";
import { audit } from "./audit";
import { charts } from "./charts";
import { compare } from "./compare";
import { currencies } from "./currencies";
import { dates } from "./dates";
import { define } from "./define";
import { drill } from "./drill";
import { errors } from "./errors";
import { exporting } from "./export";
import { fields } from "./fields";
import { filters } from "./filters";
import { frame } from "./frame";
import { grid } from "./grid";
import { history } from "./history";
import { home } from "./home";
import { jobs } from "./jobs";
import { keep } from "./keep";
import { pivot } from "./pivot";
import { replicas } from "./replicas";
import { reports } from "./reports";
import { shelves } from "./shelves";
import { stories } from "./stories";
import { users } from "./users";
import { values } from "./values";
import { views } from "./views";

export const words = {
  account,
  admin,
  app,
  audit,
  charts,
  compare,
  currencies,
  dates,
  define,
  drill,
  errors,
  export: exporting,
  fields,
  filters,
  frame,
  grid,
  history,
  home,
  jobs,
  keep,
  pivot,
  replicas,
  reports,
  shelves,
  stories,
  users,
  values,
  views,
};

/** What the frame needs from each report, and what it gives them. */
import type { ComponentType } from "react";
import { named } from "../api/cube";
import type { Report, ReportRequest } from "../api/reports";
import type { Cube, Field, LoanPart } from "../api/types";
import type { FooterFigure, TitlePart } from "../drill/source";
import type { FigureDrill, FigureKeys, ReportState } from "./state";

export interface Asked {
  cube: Cube;
  state: ReportState;
  /** The report's date. */
  to: string;
}

export interface Editing extends Asked {
  /** With `replace`, the change adds no step to the browser's history. */
  onChange: (change: Partial<ReportState>, replace?: boolean) => void;
}

export interface PageProps<Rows> extends Editing {
  request: ReportRequest;
  reply: Report<Rows>;
  open: (figure: FigureKeys, more?: Pick<FigureDrill, "period" | "earlier" | "sort">) => void;
}

/** The dates and the splitting field of the figures on screen. */
interface FigureContext {
  cube: Cube;
  from: string;
  to: string;
  by?: Field;
  settings: Report["settings"];
}

/** How the list behind a figure is headed, and what it shows first. */
export interface FigureList {
  members: TitlePart[];
  /** Whose rows are listed. With `either`, the user chooses a date. */
  rows: "from" | "to" | "first" | "either";
  /** The columns after the key and the borrower. Those that the model lacks are undefined. */
  first: (string | undefined)[];
  /** Those of them that also stand as they are on the report's other date. */
  compared?: (string | undefined)[];
}

export interface Kind<Rows> {
  needs: (state: ReportState) => LoanPart[];
  comparesDates?: true;
  /** The request's own keys. */
  keys: (asked: Asked) => Partial<ReportRequest>;
  /** Keys in which an export differs. */
  exported?: (state: ReportState) => Partial<ReportRequest>;
  Settings?: ComponentType<Editing & { reply?: Report<unknown> }>;
  Page: ComponentType<PageProps<Rows>>;
  describe: (figure: FigureKeys, context: FigureContext) => FigureList;
  /** For the list's footer: the figure itself, where it is a change that no sum of the rows gives. */
  change?: (figure: FigureKeys, cube: Cube, reply: Report<Rows>) => FooterFigure | undefined;
  /** The figure whose rows are listed for the earlier date, or the later. */
  onSide?: (figure: FigureKeys, isEarlier: boolean) => FigureKeys;
}

/** The frame runs a report only if the cube has the parts that it needs. */
export const partOf = (cube: Cube, part: LoanPart) => named(cube.fields, cube.loans?.[part] ?? part);

/** The field that the reply is split by. It may be older than the state. */
export const splitOf = (cube: Cube, { settings }: Pick<Report, "settings">) =>
  cube.fields.find(({ name }) => name === settings.by);

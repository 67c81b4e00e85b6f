/** What a list of rows needs from the figure that it stands behind, be it a pivot's or a report's. */
import { ApiError } from "../api/client";
import type { Cube, Field, Query, Reply, Where } from "../api/types";
import type { ListChoices } from "../view/view";
import { filterCondition } from "../view/where";
import { words } from "../words";
import { narrows } from "./columns";

export const PAGE = 200;
const ATTEMPTS = 3;

/** A member or a filter that the title names. */
export interface TitlePart {
  label: string;
  text: string;
  isAbsent?: boolean;
}

export interface Source {
  cube: Cube;
  choices: ListChoices;
  fields: Field[];
  /** Those on which the figure itself depends. To list one of them leaves out no more rows. */
  fieldsOfFigure: string[];
  title: string;
  members: TitlePart[];
  /** What the footer calls the figure, beside the part of it that is listed. */
  wholeTitle: string;
  /** Whether the rows come from several dates, so that the date is worth a filter. */
  spansDates: boolean;
  /** The date as of which the rows' links tell their stories. Without one, the latest. */
  storiesTo?: string;
  /** The list under other choices, and on the listing's `earlierDates` if given. */
  query: (choices: ListChoices, dates?: string[]) => Query;
}

export interface FooterFigure {
  label: string;
  text: string;
}

/** All that a list of rows shows at first, from one version of the data. */
export interface Listing {
  source: Source;
  query: Query;
  firstPage: Reply;
  whole: FooterFigure[];
  /** The figures of the rows listed, where those may be fewer than the whole. */
  listed?: FooterFigure[];
  /** The dates of the rows in words, or behind a change those of both sides. */
  when: string | { now: string; then: string };
  earlierDates?: string[];
}

export const searchedFields = (fields: Field[]) => fields.filter(({ type }) => type === "text");

export function usersConditions({ filters = [], search }: ListChoices, fields: Field[]): Where[] {
  const tests = searchedFields(fields).map(({ name }) => ({ [name]: { contains: search } }));
  return [...filters.map(filterCondition), ...(search ? [{ any: tests }] : [])];
}

/** Tests that every row passes. They make a list and its figure name the same fields, and so use the same roles. */
export function sameRoles(cube: Cube, fields: Field[]): Where[] {
  return [...new Set(fields)]
    .filter((field) => narrows(cube, field))
    .map(({ name }) => ({ any: [{ [name]: null }, { [name]: { not: null } }] }));
}

export const orderOf = ({ sort }: ListChoices) => sort && [(sort.descending ? "-" : "") + sort.field];

type Noted = <T extends { version: number }>(asked: Promise<T>) => Promise<T>;

/** Loads again if a load was published between the replies that pass through `noted`. */
export async function fromOneVersion(load: (noted: Noted) => Promise<Listing>): Promise<Listing> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const versions = new Set<number>();
    const listing = await load(async (asked) => {
      const reply = await asked;
      versions.add(reply.version);
      return reply;
    });
    if (versions.size === 1) return listing;
  }
  throw new ApiError(words.drill.changing, words.drill.changingHint);
}

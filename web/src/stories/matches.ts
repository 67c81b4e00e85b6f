/** What the search box asks, and offers. */
import { reportQuery } from "../api/reports";
import type { Report } from "../api/reports";
import type { Cube, Value } from "../api/types";
import { words } from "../words";
import { hrefOf } from "./address";
import { contractsOf, fieldNamed, keyText, textOf } from "./story";
import type { Summary } from "./story";

const MOST_OF_EACH = 8;

interface Match {
  href: string;
  name: string;
  detail: string;
  summary?: Summary;
}

/** One more than is offered tells whether there are more. */
export const findQuery = (cube: Cube, text: string) =>
  reportQuery({ report: "find", cube: cube.name, text, limit: MOST_OF_EACH + 1 });

export const isCutShort = ({ tables }: Report) =>
  Object.values(tables).some(({ rows }) => rows.length > MOST_OF_EACH);

/** Whole numbers come before those that only start with the text. */
export function matchesOf(cube: Cube, found: Report): Match[] {
  const partText = (part: "product" | "borrower", value?: Value) =>
    value === undefined || value === null ? [] : textOf(fieldNamed(cube, cube.loans?.[part]), value);
  const contracts = contractsOf(cube, found).map(({ key, summary }) => ({
    key,
    href: hrefOf(cube, "contract", key),
    name: keyText(cube, key),
    detail: [partText("product", summary.product), partText("borrower", summary.borrower)].flat().join(" · "),
    summary,
  }));
  const borrowers = (found.tables.borrowers?.values ?? []).map((key) => ({
    key,
    href: hrefOf(cube, "borrower", key),
    name: [partText("borrower", key[0])].flat().join(),
    detail: words.stories.loans.borrower,
  }));
  const spelled = (value?: Value) => textOf(undefined, value).toLowerCase();
  const isWhole = ({ key }: { key: Value[] }) => key.map(spelled).includes(spelled(found.settings.text));
  return [...contracts.slice(0, MOST_OF_EACH), ...borrowers.slice(0, MOST_OF_EACH)]
    .sort((one, other) => Number(isWhole(other)) - Number(isWhole(one)))
    .flatMap(({ href, ...match }) => (href ? { ...match, href } : []));
}

/** The colour of a contract on a date: by its bucket or, without that part, by whether it is late. */
import type { Row } from "../api/reports";
import type { Cube } from "../api/types";
import { orderedColour, OTHERS_COLOUR } from "../charts/palette";
import { words } from "../words";
import { partOf } from "./story";
import type { Story } from "./story";

const { loans } = words.stories;
const WELL = "var(--heat-level)";

/** From yellow to blue in both themes, so that the mildest never looks the calmest. */
const lateColour = (part: number) => `light-dark(${orderedColour(part)}, ${orderedColour(1 - part)})`;

export interface Shade {
  label: string;
  colour: string;
}

interface Shades {
  /** In order, from the best. */
  all: Shade[];
  of: (row: Row) => Shade;
}

export function shadesOf(cube: Cube, story: Story): Shades {
  const [bucket, dpd] = [partOf(cube, story, "bucket"), partOf(cube, story, "dpd")];
  const unknown = { label: dpd ? loans.unknown : loans.open, colour: dpd ? OTHERS_COLOUR : WELL };
  if (!dpd) return { all: [unknown], of: () => unknown };
  if (!bucket?.labels) {
    const [current, late] = [
      { label: loans.current, colour: WELL },
      { label: loans.late, colour: lateColour(0.25) },
    ];
    const of = (row: Row) => (row[dpd.name] === null ? unknown : Number(row[dpd.name]) > 0 ? late : current);
    return { all: [current, late, unknown], of };
  }
  const { labels } = bucket;
  // The first label is that of what lies under the first bound, which is most often 0.
  const atZero = story.tables.history?.rows.find((row) => row[dpd.name] === 0)?.[bucket.name];
  const lateRows = story.tables.history?.rows.filter((row) => Number(row[dpd.name]) > 0) ?? [];
  const isLateIn = (label?: string) => lateRows.some((row) => row[bucket.name] === label);
  const current = atZero === undefined ? (isLateIn(labels[1]) ? 0 : 1) : labels.indexOf(atZero as string);
  const worse = Math.max(1, labels.length - current - 2);
  const all = labels.map((label, index) => ({
    label,
    colour: index <= current ? WELL : lateColour((index - current - 1) / worse),
  }));
  return {
    all: [...all, unknown],
    of: (row) => all.find(({ label }) => label === row[bucket.name]) ?? unknown,
  };
}

import type { Field } from "../api/types";
import { alignment, MemberLabel } from "../ui/controls";
import { Grid } from "../ui/Grid";
import { ROW_HEIGHT } from "../ui/useGridWindow";
import { words } from "../words";
import { Section } from "./parts";
import type { StoryProps } from "./parts";
import { fieldsOf } from "./story";
import type { Contract } from "./story";

const MOST_IN_SIGHT = 16;
/** For the header, the caption and a scroll bar. */
const EDGES = 70;

/** The date and what the chart draws come first. The key is in the page's heading. */
export function History({
  cube,
  story,
  contract,
  drawn,
}: StoryProps & { contract: Contract; drawn: Field[] }) {
  const columns = fieldsOf(cube, story).filter(({ name }) => !cube.key.includes(name));
  const bucket = columns.filter(({ name }) => name === cube.loans?.bucket);
  const fields = [...new Set([...columns.slice(0, 1), ...drawn, ...bucket, ...columns])];
  const rows = [...contract.history.values()].reverse();
  const head = (
    <tr>
      {fields.map((field, index) => (
        <th key={field.name} scope="col" className={index ? alignment(field) : "corner"}>
          {field.label}
        </th>
      ))}
    </tr>
  );
  const row = (index: number) => ({
    cells: fields.map((field) => ({
      className: alignment(field),
      content: <MemberLabel field={field} value={rows[index]?.[field.name] ?? null} />,
    })),
  });
  return (
    <Section title={words.stories.history} hint={words.stories.historyHint}>
      <div
        className="story-history"
        style={{ height: Math.min(rows.length, MOST_IN_SIGHT) * ROW_HEIGHT + EDGES }}
      >
        <Grid
          label={words.stories.history}
          head={head}
          headRows={1}
          rowCount={rows.length}
          row={row}
          layout={story}
          order={story.to}
        />
      </div>
    </Section>
  );
}

/** A contract's page or, for a cube without `loans`, the history of a key. */
import { isNumeric } from "../api/cube";
import type { Cube, Field } from "../api/types";
import { formatDay, formatSpan } from "../format";
import { MemberLabel } from "../ui/controls";
import { words } from "../words";
import { Changes } from "./Changes";
import { Course } from "./Course";
import { Episodes, worstText } from "./Episodes";
import { History } from "./History";
import { BorrowerLink } from "./links";
import { amountText, moneyText } from "./parts";
import type { StoryProps } from "./parts";
import { State } from "./State";
import { fieldNamed, fieldsOf, keyText, partOf, textOf } from "./story";
import type { Contract, Story } from "./story";

const { stories } = words;
const MOST_FACTS = 4;

type ContractProps = StoryProps & { contract: Contract };

function drawnFields(cube: Cube, story: Story): Field[] {
  const parts = (["balance", "overdue", "dpd"] as const).flatMap((part) => partOf(cube, story, part) ?? []);
  if (parts.length) return parts;
  return fieldsOf(cube, story).filter((field) => isNumeric(field) && !cube.key.includes(field.name));
}

/** Where it belongs, by its last row. */
export function ContractHeading({ cube, story, to, contract: { key, summary, history } }: ContractProps) {
  const last = history.get(summary.last_seen) ?? {};
  const { borrower, product, manager, opened } = cube.loans ?? {};
  const levels = cube.hierarchies.flatMap((hierarchy) => hierarchy.levels);
  const fields = [...new Set([borrower, product, ...levels, manager, opened])].flatMap((name) =>
    fieldsOf(cube, story).filter(
      (field) => field.name === name && field.kind === "column" && name !== cube.date,
    ),
  );
  const shown = fields.filter(({ name }) => name === borrower || !cube.key.includes(name));
  return (
    <div className="story-title">
      <h2>
        {key.length === 1 && `${fieldNamed(cube, cube.key[0])?.label} `}
        <bdi>{keyText(cube, key)}</bdi>
      </h2>
      <State cube={cube} summary={summary} />
      <dl>
        {shown.map((field) => (
          <div key={field.name}>
            <dt>{field.label}</dt>
            <dd>
              <BorrowerLink
                cube={cube}
                borrower={field.name === borrower ? last[field.name] : undefined}
                to={to}
              >
                <MemberLabel field={field} value={last[field.name] ?? null} />
              </BorrowerLink>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Fact({ label, value, note }: { label: string; value: string; note?: string }) {
  return (
    <div className="card">
      <dt className="clip">{label}</dt>
      <dd>
        <strong>{value}</strong> <small>{note}</small>
      </dd>
    </div>
  );
}

function Facts({ cube, story, contract, fields }: ContractProps & { fields: Field[] }) {
  const { summary, history, episodes } = contract;
  const day = formatDay(summary.last_seen);
  const when = summary.last_seen === story.to ? stories.on(day) : stories.lastSeen(day);
  const bucket = partOf(cube, story, "bucket");
  const noteOf = ({ name }: Field) =>
    bucket && !summary.closed_on && name === cube.loans?.dpd
      ? `${textOf(bucket, summary.bucket)}, ${when}`
      : when;
  return (
    <dl className="story-facts">
      {fields.slice(0, MOST_FACTS).map((field) => (
        <Fact
          key={field.name}
          label={field.label}
          value={
            field.name === cube.loans?.dpd
              ? amountText(field, history.get(summary.last_seen)?.[field.name])
              : moneyText(cube, field, history.get(summary.last_seen))
          }
          note={noteOf(field)}
        />
      ))}
      {summary.worst_dpd !== undefined && (
        <Fact
          label={stories.loans.worst}
          value={worstText(summary)}
          note={
            summary.partial
              ? stories.loans.partly
              : story.tables.episodes && stories.loans.spells(episodes.length)
          }
        />
      )}
      <Fact
        label={stories.seen}
        value={stories.dates(history.size)}
        note={formatSpan([summary.first_seen, summary.last_seen])}
      />
    </dl>
  );
}

export function ContractStory(props: ContractProps) {
  const fields = drawnFields(props.cube, props.story);
  return (
    <>
      <Facts {...props} fields={fields} />
      {fields.length > 0 && <Course {...props} fields={fields} />}
      <Episodes {...props} contracts={[props.contract]} of="contract" />
      <Changes {...props} />
      <History {...props} drawn={fields} />
    </>
  );
}

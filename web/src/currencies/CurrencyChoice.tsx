import { named } from "../api/cube";
import type { Cube, Value } from "../api/types";
import { formatMember } from "../format";
import { Segments } from "../ui/controls";
import { words } from "../words";

const MOST_BUTTONS = 6;
const ALL = "all";

interface CurrencyChoiceProps {
  cube: Cube;
  /** Undefined stands for all of them, or for any other filter. */
  chosen: Value | undefined;
  offersAll?: boolean;
  onChoose: (member: Value | undefined) => void;
}

export function CurrencyChoice({ cube, chosen, offersAll, onChoose }: CurrencyChoiceProps) {
  if (!cube.currencies) return null;
  const { members } = cube.currencies;
  const field = named(cube.fields, cube.currencies.field);
  const options = members.map((member, index): [string, string] => [
    String(index),
    formatMember(field, member),
  ]);
  if (offersAll) options.push([ALL, words.currencies.all]);
  const value = chosen !== undefined && members.includes(chosen) ? String(members.indexOf(chosen)) : ALL;
  const choose = (option: string) => onChoose(members[Number(option)]);
  if (members.length <= MOST_BUTTONS)
    return <Segments label={field.label} options={options} value={value} onChange={choose} />;
  return (
    <select aria-label={field.label} value={value} onChange={(event) => choose(event.target.value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

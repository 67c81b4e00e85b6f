import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { isNumeric } from "../api/cube";
import type { Cube, Field, Value } from "../api/types";
import { useSettled } from "../ui/useSettled";
import { words } from "../words";
import { membersQuery, MOST_MEMBERS, runMembers } from "./scope";
import type { Scope } from "./scope";
import { readCells, readDay, readNumber, shiftPoint } from "./typed";

export const takesPaste = (field: Field) =>
  field.type === "text" || field.type === "date" || isNumeric(field);

/** As the server spells it, so that it is ticked in the list of members. */
function numberMember({ type, scale = 0 }: Field, number: string): Value {
  const [whole, fraction = ""] = number.split(".");
  if (type === "decimal") return scale ? `${whole}.${fraction.padEnd(scale, "0")}` : number;
  return shiftPoint(String(Number(number)), 0) === number ? Number(number) : number;
}

/** Text stays as it is, so 007 is not 7. Undefined if the field cannot hold it. */
function memberOf(field: Field, cell: string): Value | undefined {
  if (field.type === "date") return readDay(cell);
  if (!isNumeric(field)) return cell;
  const number = readNumber(cell);
  return number && numberMember(field, number);
}

export function pastedMembers(field: Field, text: string): Value[] {
  return [...new Set(readCells(text).map((cell) => memberOf(field, cell)))].filter(
    (value) => value !== undefined,
  );
}

interface PastedListProps {
  cube: Cube;
  field: Field;
  scope: Scope;
  text: string;
  onChange: (text: string) => void;
}

function Findings({ cube, field, scope, text }: Omit<PastedListProps, "onChange">) {
  const [cells, values] = useMemo(() => [readCells(text), pastedMembers(field, text)], [field, text]);
  const enabled = cells.length > 0 && values.length <= MOST_MEMBERS;
  const query = membersQuery(cube, field, scope, values);
  const { data, error } = useQuery({
    queryKey: ["pasted", query],
    queryFn: ({ signal }) => runMembers(cube, query, signal),
    enabled,
  });
  if (!enabled) return null;
  if (error) return <p className="fault">{error.message}</p>;
  if (!data) return <p aria-busy>{words.filters.looking}</p>;
  const found = new Set<Value | undefined>(data.rows.map(([value = null]) => value));
  const missing = cells.filter((cell) => !found.has(memberOf(field, cell)));
  return (
    <>
      <p>{words.filters.found(cells.length - missing.length, cells.length)}</p>
      {missing.length > 0 && (
        <>
          <p className="hint">
            {words.filters.missingHint} {data.isPart && words.history.keptMembers}
          </p>
          <textarea readOnly rows={3} aria-label={words.filters.missing} value={missing.join("\n")} />
        </>
      )}
    </>
  );
}

export function PastedList({ onChange, ...props }: PastedListProps) {
  const settled = useSettled(props.text, 200);
  return (
    <>
      <textarea
        autoFocus
        rows={8}
        wrap="off"
        spellCheck={false}
        aria-label={words.filters.pasted}
        placeholder={words.filters.pasteHint}
        value={props.text}
        onChange={(event) => onChange(event.target.value)}
      />
      <div className="findings" role="status" aria-busy={settled !== props.text}>
        <Findings {...props} text={settled} />
      </div>
    </>
  );
}

import { formatInstant } from "../format";
import { words } from "../words";
import { factsOf } from "./auditDetail";
import { Facts } from "./Facts";
import { Log } from "./Log";
import type { LogColumn, LogFilter } from "./Log";

interface Entry {
  id: number;
  time: string;
  user: string | null;
  action: string;
  client: string | null;
  cube: string | null;
  detail: string | null;
}

function Detail({ cube, detail }: Entry) {
  return <Facts facts={factsOf({ cube, ...(JSON.parse(detail ?? "{}") as object) })} />;
}

const { actions, ...labels } = words.audit;

const filters: LogFilter[] = [
  { name: "user", label: labels.user },
  { name: "action", label: labels.action, options: Object.entries(actions) as [string, string][] },
  { name: "from", label: labels.from, type: "date" },
  { name: "to", label: labels.to, type: "date" },
  { name: "text", label: words.admin.search },
];

const columns: LogColumn<Entry>[] = [
  { label: labels.time, cell: ({ time }) => formatInstant(time) },
  { label: labels.user, cell: ({ user }) => <bdi>{user}</bdi> },
  { label: labels.action, cell: ({ action }) => actions[action] ?? action },
  { label: labels.detail, className: "wide", cell: (entry) => <Detail {...entry} /> },
  { label: labels.client, cell: ({ client }) => client },
];

export function Audit({ chosen }: { chosen: Record<string, string> }) {
  return <Log page="audit" filters={filters} chosen={chosen} columns={columns} idOf={({ id }) => id} />;
}

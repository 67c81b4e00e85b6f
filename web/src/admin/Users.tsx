import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import type { Me } from "../api/types";
import { viewAs } from "../api/viewAs";
import { Icon } from "../ui/Icon";
import { ActionMenu } from "../ui/Menu";
import type { Action } from "../ui/Menu";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { hrefs } from "../view/hrefs";
import { goTo } from "../view/location";
import { words } from "../words";
import type { Account } from "./accounts";
import { TokensDialog } from "./TokensDialog";
import { AddUserDialog, RemoveUserDialog, RightsDialog, SetPasswordDialog } from "./userDialogs";

const { users } = words;
const dialogs = {
  rights: RightsDialog,
  password: SetPasswordDialog,
  tokens: TokensDialog,
  remove: RemoveUserDialog,
};

function UserMenu({ account, isMe }: { account: Account; isMe: boolean }) {
  const [open, setOpen] = useState<keyof typeof dialogs>();
  const disabled = account.source === "directory";
  const actions: Action[][] = [
    [
      { label: users.edit, icon: "pencil", disabled, run: () => setOpen("rights") },
      { label: users.setPassword, icon: "lock", disabled, run: () => setOpen("password") },
      { label: users.tokens, icon: "key", run: () => setOpen("tokens") },
      { label: users.trail, icon: "earlier", run: () => goTo(hrefs.admin("audit", { user: account.name })) },
    ],
    [{ label: users.remove, icon: "bin", disabled: isMe, run: () => setOpen("remove") }],
  ];
  const Dialog = open && dialogs[open];
  return (
    <>
      <ActionMenu className="icon-button" label={users.actionsFor(account.name)} actions={actions}>
        <Icon name="more" />
      </ActionMenu>
      {Dialog && <Dialog account={account} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function UserRow({ account, isMe }: { account: Account; isMe: boolean }) {
  const { name, roles, attributes, source, has_password, warnings } = account;
  return (
    <tr>
      <th scope="row">
        <bdi>{name}</bdi> {isMe && <small>{users.you}</small>}
      </th>
      <td>{roles.join(", ")}</td>
      <td className="wide">
        {Object.entries(attributes).map(([key, values]) => (
          <p key={key}>
            <small>{key}</small> <bdi>{values.join(", ")}</bdi>
          </p>
        ))}
        {warnings.map((warning) => (
          <p key={warning} className="fault">
            {warning}
          </p>
        ))}
      </td>
      <td>{users.ways[source === "directory" ? source : has_password ? "password" : "tokens"]}</td>
      <td className="row-actions">
        <div>
          {!isMe && (
            <button
              type="button"
              className="link"
              aria-label={users.viewAsUser(name)}
              onClick={() => viewAs(name, hrefs.home())}
            >
              {users.viewAs}
            </button>
          )}
          <UserMenu account={account} isMe={isMe} />
        </div>
      </td>
    </tr>
  );
}

export function Users({ me }: { me: Me }) {
  const [isAdding, setAdding] = useState(false);
  const [search, setSearch] = useState("");
  const { data, error, refetch } = useQuery({
    queryKey: ["admin", "users"],
    queryFn: ({ signal }) => api<{ users: Account[] }>("users", { signal }),
  });
  if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
  if (!data) return <Loading />;

  const isFirst = me.by === "link";
  const add = (
    <>
      <button type="button" className="button primary" onClick={() => setAdding(true)}>
        {isFirst ? users.addFirst : users.add}
      </button>
      {isAdding && <AddUserDialog isFirst={isFirst} onClose={() => setAdding(false)} />}
    </>
  );
  if (isFirst)
    return (
      <Notice title={users.none} hint={users.noneHint}>
        {add}
      </Notice>
    );
  const matches = ({ name, roles, attributes }: Account) =>
    [name, ...roles, ...Object.values(attributes).flat()].some((text) =>
      text.toLowerCase().includes(search.toLowerCase()),
    );
  return (
    <section>
      <div className="log-filters spread">
        <input
          type="search"
          aria-label={users.search}
          placeholder={users.search}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        {add}
      </div>
      <table className="card records" aria-label={words.admin.pages.users}>
        <thead>
          <tr>
            {[users.name, users.roles, users.attributes, users.signsIn, users.actions].map((label) => (
              <th key={label} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {data.users.filter(matches).map((account) => (
            <UserRow key={account.name} account={account} isMe={account.name === me.name} />
          ))}
        </tbody>
      </table>
    </section>
  );
}

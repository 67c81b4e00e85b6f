import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { meQuery } from "../api/client";
import type { Me } from "../api/types";
import { viewedUser } from "../api/viewAs";
import { Icon } from "../ui/Icon";
import { ActionMenu } from "../ui/Menu";
import type { Action } from "../ui/Menu";
import { useOnChange } from "../ui/useOnChange";
import { words } from "../words";
import { PasswordDialog } from "./PasswordDialog";
import "./account.css";

/** Another tab may sign in as someone else, who must not find the answers that this one has kept. */
function useReloadOnChange(me: Me | undefined): void {
  const rights = me && JSON.stringify([me.name, me.roles, me.attributes]);
  useOnChange(rights, () => window.location.reload());
}

export function AccountMenu() {
  const { data: me } = useQuery(meQuery);
  const [isChanging, setChanging] = useState(false);
  const signOut = useRef<HTMLFormElement>(null);
  useReloadOnChange(me);
  if (me?.by !== "session" || viewedUser !== null) return null;

  const change: Action = { label: words.account.changePassword, icon: "lock", run: () => setChanging(true) };
  const leave: Action = { label: words.account.signOut, icon: "leave", run: () => signOut.current?.submit() };
  return (
    <>
      <ActionMenu className="button account" actions={me.has_password ? [change, leave] : [leave]}>
        <Icon name="person" />
        <bdi className="clip">{me.name}</bdi>
      </ActionMenu>
      <form ref={signOut} method="post" action="signout" hidden />
      {isChanging && <PasswordDialog onClose={() => setChanging(false)} />}
    </>
  );
}

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { hintOf } from "../api/client";
import { Loading, Notice } from "../ui/Notice";
import { hrefs } from "../view/hrefs";
import { goTo } from "../view/location";
import { words } from "../words";
import { viewQuery } from "./saved";

/** A saved view's link holds only its id. This puts in its place the state that the server gives this reader. */
export function OpenView({ id }: { id: string }) {
  const { data, error, isFetching } = useQuery({ ...viewQuery(id), refetchOnMount: "always" });
  const href = data && !isFetching && !error && hrefs.explore({ ...data.state, saved: id });
  useEffect(() => {
    if (href) goTo(href, true);
  }, [href]);
  if (!error || isFetching) return <Loading />;
  return (
    <Notice role="alert" title={error.message} hint={hintOf(error)}>
      <a className="link" href={hrefs.home()}>
        {words.views.goHome}
      </a>
    </Notice>
  );
}

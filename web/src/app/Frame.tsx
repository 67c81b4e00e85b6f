import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { ReactNode } from "react";
import logo from "../../icon.svg";
import { AccountMenu } from "../account/AccountMenu";
import { meQuery } from "../api/client";
import { inStore, withArchived } from "../api/store";
import type { Cube, Model } from "../api/types";
import { viewAs, viewedUser } from "../api/viewAs";
import { Reading } from "../history/Reading";
import { ReportsLink } from "../reports/ReportsLink";
import type { ReportState } from "../reports/state";
import { hasStories } from "../stories/address";
import { Find } from "../stories/Find";
import { Icon } from "../ui/Icon";
import { hrefs } from "../view/hrefs";
import { defaultView } from "../view/view";
import type { View } from "../view/view";
import { words } from "../words";
import { Freshness } from "./Freshness";
import type { Place } from "./place";
import { ThemeButton } from "./ThemeButton";

function ViewAsBanner({ name }: { name: string }) {
  return (
    <section className="view-as" aria-label={`${words.frame.viewingAs} ${name}`}>
      <Icon name="eye" />
      <p>
        {words.frame.viewingAs}{" "}
        <b>
          <bdi>{name}</bdi>
        </b>
        . {words.frame.viewingHint}
      </p>
      <button type="button" className="button" onClick={() => viewAs(null, hrefs.admin("users"))}>
        {words.frame.stopViewing}
      </button>
    </section>
  );
}

/** Explore leads back to where the user left it. */
function Screens({
  place,
  exploreHref,
  children,
}: {
  place: Place;
  exploreHref: string;
  children: ReactNode;
}) {
  const { data: me } = useQuery(meQuery);
  const [explored, setExplored] = useState<string>();
  if (place.screen === "explore" && explored !== place.fragment) setExplored(place.fragment);
  const link = (screen: "home" | "explore" | "admin", href: string) => (
    <a href={href} aria-current={place.screen === screen ? "page" : undefined}>
      {words.frame[screen]}
    </a>
  );
  return (
    <nav className="tabs" aria-label={words.frame.screens}>
      {link("home", hrefs.home())}
      {link("explore", explored ? `#${explored}` : exploreHref)}
      {children}
      {me?.is_admin && link("admin", hrefs.admin("dates"))}
    </nav>
  );
}

interface FrameProps {
  place: Place;
  model?: Model;
  /** The one whose date and freshness are shown. */
  cube?: Cube;
  /** The pivot or the report on screen. */
  view?: View;
  report?: ReportState;
  tools?: ReactNode;
  children: ReactNode;
}

export function Frame({ place, model, cube, view, report, tools, children }: FrameProps) {
  const title = model?.title;
  useEffect(() => {
    document.title = title ? `${title} · ${words.app.name}` : words.app.name;
  }, [title]);
  const isChosen = cube && place.screen === "home" && place.cube;
  const searched = [cube ?? [], model?.cubes ?? []].flat().find(hasStories);
  return (
    <>
      {viewedUser !== null && <ViewAsBanner name={viewedUser} />}
      <header className="top-bar">
        <img src={logo} alt="" />
        <h1 className="clip">{title || words.app.name}</h1>
        <Screens place={place} exploreHref={hrefs.explore(isChosen ? defaultView(cube) : undefined)}>
          <ReportsLink model={model} cube={cube} view={view} state={report} />
        </Screens>
        {searched && <Find key={searched.name} cube={inStore(searched)} />}
        {cube && !cube.rights.all_rows && (
          <span className="badge" title={words.frame.ownPartHint}>
            <Icon name="lock" />
            {words.frame.ownPart}
          </span>
        )}
        {cube && <Freshness cube={withArchived(inStore(cube))} />}
        {tools}
        <ThemeButton />
        <AccountMenu />
      </header>
      {model?.fault && (
        <p className="model-fault" role="alert">
          <Icon name="warning" />
          <span>
            <b>{words.errors.brokenModel(model.fault.message)}</b>{" "}
            <span className="advice">{model.fault.hint}</span>
          </span>
        </p>
      )}
      {children}
      <Reading />
    </>
  );
}

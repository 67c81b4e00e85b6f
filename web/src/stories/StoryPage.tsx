/** What the contract, history and borrower pages share: the question, its states, the date and the export. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import type { ReactNode } from "react";
import { ApiError } from "../api/client";
import { reportQuery } from "../api/reports";
import { inStore, readFrom, withArchived } from "../api/store";
import type { Cube } from "../api/types";
import { DayPicker } from "../dates/DayPicker";
import { MarksNote } from "../dates/marks";
import { ExportMenu } from "../export/ExportMenu";
import { formatDay, formatNote } from "../format";
import { IncludeHistory } from "../history/ways";
import { Icon } from "../ui/Icon";
import { ErrorNotice, Loading, Notice, WayToArchived } from "../ui/Notice";
import { goTo } from "../view/location";
import { words } from "../words";
import { hasStories, storyHref } from "./address";
import type { StoryAddress } from "./address";
import { BorrowerHeading, BorrowerStory } from "./Borrower";
import { ContractHeading, ContractStory } from "./Contract";
import { contractsOf } from "./story";
import type { Story } from "./story";
import "./stories.css";

const { stories } = words;

function Reach({ cube, story, onStore }: { cube: Cube; story: Story; onStore: (store?: "both") => void }) {
  const { store } = cube;
  const notes = [
    story.followed && stories.followed,
    story.restricted && stories.restricted,
    story.narrowed && stories.narrowed,
    store && words.history.showsArchived,
    ...story.notes.map(formatNote),
  ].filter(Boolean);
  if (!notes.length) return null;
  return (
    <p className="story-reach" role="note" data-followed={story.followed}>
      <Icon
        name={story.followed ? "eye" : (store ?? story.grain) && !story.restricted ? "earlier" : "lock"}
      />
      {notes.join(" ")}
      {(store ?? story.grain) && (
        <button type="button" className="button" onClick={() => onStore(store ? undefined : "both")}>
          {store ? words.history.leaveOut : words.history.include}
        </button>
      )}
    </p>
  );
}

/** It takes the focus, since the link that led here is gone. */
function Page({
  isBusy,
  isOutdated,
  children,
}: {
  isBusy: boolean;
  isOutdated: boolean;
  children: ReactNode;
}) {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus();
  }, []);
  return (
    <main
      ref={main}
      className="page story"
      tabIndex={-1}
      aria-busy={isBusy}
      data-outdated={isOutdated || undefined}
    >
      {children}
    </main>
  );
}

function Told({ cube, address }: { cube: Cube; address: StoryAddress }) {
  const { of, key, to } = address;
  const request = { report: of, ...readFrom(cube), key, to };
  const isLoaded = !to || cube.dates.includes(to);
  const setStore = (store?: "both") => goTo(storyHref({ ...address, store }));
  const reachBack =
    cube.stores?.history.length && !cube.store ? (
      <IncludeHistory onClick={() => setStore("both")} />
    ) : undefined;
  const { data, error, isFetching, isPlaceholderData, refetch } = useQuery({
    ...reportQuery(request),
    enabled: isLoaded,
    placeholderData: keepPreviousData,
    // Each look at a followed story is audited, and coming back to the window is not another.
    refetchOnWindowFocus: false,
  });
  const contracts = useMemo(() => (data ? contractsOf(cube, data) : []), [cube, data]);
  const setDate = (day?: string) => goTo(storyHref({ ...address, to: day }));
  const toLatest = to && (
    <button type="button" className="button" onClick={() => setDate()}>
      {stories.showLatest}
    </button>
  );

  if (!isLoaded && cube.stores?.history.includes(to))
    return (
      <Notice role="alert" title={words.history.dayArchived(formatDay(to))}>
        {reachBack}
      </Notice>
    );
  if (!isLoaded)
    return (
      <Notice role="alert" title={stories.notLoaded(formatDay(to))}>
        {toLatest}
      </Notice>
    );
  if (
    (error instanceof ApiError && error.status === 404) ||
    (data && !isPlaceholderData && !contracts.length)
  ) {
    const title = stories.notFound(key.join(" "), formatDay(to ?? cube.dates.at(-1) ?? ""));
    return (
      <Notice role="alert" title={title} hint={stories.notFoundHint}>
        {toLatest}
        {reachBack}
      </Notice>
    );
  }
  if (error)
    return (
      <WayToArchived value={() => reachBack}>
        <ErrorNotice error={error} onRetry={() => void refetch()} />
      </WayToArchived>
    );
  const [contract] = contracts;
  if (!data || !contract) return <Loading />;

  const told = { cube, story: data, to };
  const name = [of === "borrower" ? stories.loans.borrower : [], key].flat().join(" ");
  return (
    <Page isBusy={isFetching} isOutdated={isPlaceholderData}>
      <header>
        {of === "borrower" ? (
          <BorrowerHeading {...told} name={name} contracts={contracts} />
        ) : (
          <ContractHeading {...told} contract={contract} />
        )}
        <DayPicker
          label={stories.asOf}
          cube={withArchived(cube)}
          day={to ?? withArchived(cube).dates.at(-1)}
          usual={stories.latest}
          isUsual={!to}
          onChoose={(day) => day !== to && setDate(day)}
        />
        <ExportMenu cube={cube} request={request} name={name} formats={["xlsx"]} />
      </header>
      <Reach cube={cube} story={data} onStore={setStore} />
      <MarksNote marks={data.marks} />
      {of === "borrower" ? (
        <BorrowerStory {...told} contracts={contracts} />
      ) : (
        <ContractStory {...told} contract={contract} />
      )}
    </Page>
  );
}

export function StoryPage({ cube, address }: { cube?: Cube; address: StoryAddress }) {
  const isKnown = cube && hasStories(cube) && (address.of === "contract" || cube.loans?.borrower);
  const mostParts = address.of === "contract" ? (cube?.key.length ?? 0) : 1;
  if (!isKnown || !address.key.length || address.key.length > mostParts)
    return <Notice role="alert" title={stories.noPage} hint={stories.noPageHint} />;
  return (
    <Told
      key={storyHref({ ...address, to: undefined })}
      cube={inStore(cube, address.store)}
      address={address}
    />
  );
}

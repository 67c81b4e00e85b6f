import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Administration } from "../admin/Administration";
import { api, isSignedOut, meQuery, runQuery } from "../api/client";
import { named } from "../api/cube";
import { withArchived, withSummarisedDates } from "../api/store";
import type { Cube, Model } from "../api/types";
import { withCurrencies } from "../currencies/currencies";
import { DatePicker } from "../dates/DatePicker";
import { Home } from "../home/Home";
import { Reports } from "../reports/Reports";
import { freshState, hasReports, readReportLink, reportHref } from "../reports/state";
import type { ReportState } from "../reports/state";
import { StoryPage } from "../stories/StoryPage";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { hrefs } from "../view/hrefs";
import { goTo, navigate, useFragment } from "../view/location";
import { decodeView } from "../view/url";
import { defaultView } from "../view/view";
import type { View } from "../view/view";
import { OpenView } from "../views/OpenView";
import { words } from "../words";
import { Frame } from "./Frame";
import { Guard } from "./Guard";
import { placeOf } from "./place";
import type { Place } from "./place";
import { Workspace } from "./Workspace";
import "./app.css";

/** What one place puts into the frame. */
interface Screen {
  cube?: Cube;
  view?: View;
  report?: ReportState;
  tools?: ReactNode;
  content: ReactNode;
}

async function fetchModel(signal: AbortSignal): Promise<Model> {
  const model = await api<Model>("model", { signal });
  const cubes = model.cubes.map((cube) =>
    withCurrencies(withSummarisedDates(cube), (query) => runQuery(query, signal)),
  );
  return { ...model, cubes: await Promise.all(cubes) };
}

function CubeSelect({ model, cube, hrefOf }: { model: Model; cube: Cube; hrefOf: (cube: Cube) => string }) {
  if (model.cubes.length < 2) return null;
  return (
    <select
      aria-label={words.app.cube}
      value={cube.name}
      onChange={(event) => goTo(hrefOf(named(model.cubes, event.target.value)))}
    >
      {model.cubes.map(({ name, label }) => (
        <option key={name} value={name}>
          {label}
        </option>
      ))}
    </select>
  );
}

function NothingLoaded({ onRetry }: { onRetry: () => void }) {
  return (
    <Notice title={words.errors.noDates} hint={words.errors.noDatesHint}>
      <button type="button" className="button" onClick={onRetry}>
        {words.app.retry}
      </button>
    </Notice>
  );
}

/** An administrator sees every cube, so for them the model has none. */
function NoCubes() {
  const { data: me } = useQuery(meQuery);
  if (!me?.is_admin) return <Notice title={words.errors.noCubes} hint={words.errors.noCubesHint} />;
  return (
    <Notice title={words.admin.noCubes} hint={words.admin.noCubesHint}>
      <a href={hrefs.admin("replicas")}>{words.admin.pages.replicas}</a>
    </Notice>
  );
}

function attempt<T>(read: () => T): T | Error {
  try {
    return read();
  } catch (error) {
    return error as Error;
  }
}

function badLink({ message }: Error, start: string): Screen {
  return {
    content: (
      <Notice role="alert" title={message} hint={words.errors.linkHint}>
        <button type="button" className="button" onClick={() => goTo(start)}>
          {words.app.startOver}
        </button>
      </Notice>
    ),
  };
}

function reporting(model: Model, fragment: string, retry: () => void): Screen {
  const cubes = model.cubes.filter(hasReports);
  const start = (cube?: Cube) => (cube ? reportHref(freshState(cube)) : hrefs.home());
  const link = attempt(() => readReportLink(model, fragment));
  if (link instanceof Error) return badLink(link, start(cubes[0]));
  const { cube, state } = link;
  return {
    cube,
    report: state,
    tools: <CubeSelect model={{ ...model, cubes }} cube={cube} hrefOf={start} />,
    content: cube.dates.length ? <Reports key={cube.name} {...link} /> : <NothingLoaded onRetry={retry} />,
  };
}

function exploring(model: Model, fragment: string, retry: () => void): Screen {
  const link = attempt(() => decodeView(model, fragment));
  if (link instanceof Error) return badLink(link, hrefs.explore());
  const { cube } = link;
  const isLoaded = cube.dates.length > 0;
  return {
    ...link,
    tools: (
      <>
        <CubeSelect model={model} cube={cube} hrefOf={(other) => hrefs.explore(defaultView(other))} />
        {isLoaded && <DatePicker {...link} onChange={navigate} />}
      </>
    ),
    content: isLoaded ? (
      <Workspace key={cube.name} {...link} onChange={navigate} />
    ) : (
      <NothingLoaded onRetry={retry} />
    ),
  };
}

function cubeOrFirst({ cubes }: Model, wanted?: string | null): Cube | undefined {
  return cubes.find(({ name }) => name === wanted) ?? cubes.find(({ dates }) => dates.length) ?? cubes[0];
}

function screenAt(place: Place, model: Model, retry: () => void): Screen {
  const cube = cubeOrFirst(model, place.screen === "home" ? place.cube : undefined);
  if (place.screen === "admin")
    return { cube, content: <Administration model={model} page={place.page} filters={place.filters} /> };
  if (!cube) return { content: <NoCubes /> };
  switch (place.screen) {
    case "reports":
      return { cube, ...reporting(model, place.fragment, retry) };
    case "explore":
      return { cube, ...exploring(model, place.fragment, retry) };
    case "saved":
      return { cube, content: <OpenView id={place.id} /> };
    case "story": {
      const told = model.cubes.find(({ name }) => name === place.address.cube);
      return { cube: told ?? cube, content: <StoryPage cube={told} address={place.address} /> };
    }
    case "home":
      return {
        cube,
        tools: <CubeSelect model={model} cube={cube} hrefOf={({ name }) => hrefs.home(name)} />,
        content: withArchived(cube).dates.length ? (
          <Home model={model} cube={cube} />
        ) : (
          <NothingLoaded onRetry={retry} />
        ),
      };
  }
}

export function App() {
  const fragment = useFragment();
  const place = placeOf(fragment);
  const {
    data: model,
    error,
    refetch,
  } = useQuery({ queryKey: ["model"], queryFn: ({ signal }) => fetchModel(signal) });
  const retry = () => void refetch();
  const framed = ({ content, ...rest }: Screen) => (
    <Frame place={place} model={model} {...rest}>
      {content}
    </Frame>
  );
  const failed = (cause: Error): Screen => ({ content: <ErrorNotice error={cause} onRetry={retry} /> });
  const screen =
    model && !isSignedOut(error)
      ? screenAt(place, model, retry)
      : error
        ? failed(error)
        : { content: <Loading /> };
  // A saved view may name what this page's model lacks, so trying again fetches the model.
  return (
    <Guard inputs={[fragment, model]} fallback={(cause) => framed(failed(cause))}>
      {framed(screen)}
    </Guard>
  );
}

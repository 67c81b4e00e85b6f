import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { ReactNode } from "react";
import logo from "../../icon.svg";
import { AccountMenu } from "../account/AccountMenu";
import { fetchModel, isSignedOut } from "../api/client";
import { named } from "../api/cube";
import type { Model } from "../api/types";
import { DatePicker } from "../dates/DatePicker";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { navigate, useFragment } from "../view/location";
import { decodeView } from "../view/url";
import { defaultView } from "../view/view";
import { words } from "../words";
import { ThemeButton } from "./ThemeButton";
import { Workspace } from "./Workspace";
import "./app.css";

function Frame({ title, tools, children }: { title?: string; tools?: ReactNode; children: ReactNode }) {
  useEffect(() => {
    document.title = title ? `${title} · ${words.app.name}` : words.app.name;
  }, [title]);
  return (
    <>
      <header className="top-bar">
        <a href="#" title={words.app.startOver}>
          <img src={logo} alt={words.app.name} />
        </a>
        <h1>{title || words.app.name}</h1>
        {tools}
        <ThemeButton />
        <AccountMenu />
      </header>
      {children}
    </>
  );
}

function CubeSelect({ model, chosen }: { model: Model; chosen: string }) {
  if (model.cubes.length < 2) return null;
  return (
    <select
      aria-label={words.app.cube}
      value={chosen}
      onChange={(event) => navigate(defaultView(named(model.cubes, event.target.value)))}
    >
      {model.cubes.map(({ name, label }) => (
        <option key={name} value={name}>
          {label}
        </option>
      ))}
    </select>
  );
}

function readLink(model: Model, fragment: string) {
  try {
    return decodeView(model, fragment);
  } catch (error) {
    return error as Error;
  }
}

export function App() {
  const fragment = useFragment();
  const {
    data: model,
    error,
    refetch,
  } = useQuery({ queryKey: ["model"], queryFn: ({ signal }) => fetchModel(signal) });
  const retry = () => void refetch();
  if (!model || isSignedOut(error))
    return <Frame>{error ? <ErrorNotice error={error} onRetry={retry} /> : <Loading />}</Frame>;

  if (!model.cubes.length)
    return (
      <Frame title={model.title}>
        <Notice title={words.errors.noCubes} hint={words.errors.noCubesHint} />
      </Frame>
    );

  const link = readLink(model, fragment);
  if (link instanceof Error)
    return (
      <Frame title={model.title}>
        <Notice role="alert" title={link.message} hint={words.errors.linkHint}>
          <button type="button" className="button" onClick={() => navigate()}>
            {words.app.startOver}
          </button>
        </Notice>
      </Frame>
    );

  const isLoaded = link.cube.dates.length > 0;
  const tools = (
    <>
      <CubeSelect model={model} chosen={link.cube.name} />
      {isLoaded && <DatePicker {...link} onChange={navigate} />}
    </>
  );
  return (
    <Frame title={model.title} tools={tools}>
      {model.fault && (
        <p className="model-fault" role="alert">
          {words.errors.brokenModel(model.fault.message)}
        </p>
      )}
      {isLoaded ? (
        <Workspace key={link.cube.name} {...link} onChange={navigate} />
      ) : (
        <Notice title={words.errors.noDates} hint={words.errors.noDatesHint}>
          <button type="button" className="button" onClick={retry}>
            {words.app.retry}
          </button>
        </Notice>
      )}
    </Frame>
  );
}

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactNode } from "react";
import { meQuery } from "../api/client";
import { named } from "../api/cube";
import { inStore } from "../api/store";
import type { Cube, Model, Value } from "../api/types";
import { CurrencyChoice } from "../currencies/CurrencyChoice";
import { formatSpan } from "../format";
import { ErrorNotice } from "../ui/Notice";
import { cubeOf } from "../view/cube";
import { isAllArchived } from "../view/grain";
import { hrefs } from "../view/hrefs";
import { describeOutline, isShared, viewQuery, viewsQuery } from "../views/saved";
import type { SavedView } from "../views/saved";
import { ViewMenu } from "../views/ViewMenu";
import { words } from "../words";
import { Headlines } from "./Headlines";
import { breakdownViews, headlineMeasures } from "./period";
import { Preview } from "./Preview";
import "./home.css";

const BREAKDOWNS = 3;

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <header className="page-heading">
        <h2>{title}</h2>
      </header>
      {children}
    </section>
  );
}

interface CardProps {
  title: string;
  href: string;
  note?: string;
  menu?: ReactNode;
  children: ReactNode;
}

function Card({ title, href, note, menu, children }: CardProps) {
  return (
    <li className="card view-card">
      <header>
        <h3>
          <a href={href}>
            <bdi>{title}</bdi>
          </a>{" "}
          <small>{note}</small>
        </h3>
        {menu}
      </header>
      {children}
    </li>
  );
}

function PinnedCard({ model, saved }: { model: Model; saved: SavedView }) {
  const { data, error } = useQuery(viewQuery(saved.id));
  const view = data?.state;
  const cube = model.cubes.find(({ name }) => name === view?.cube);
  const note =
    view?.dates &&
    ("quick" in view.dates
      ? words.dates.quick[view.dates.quick]
      : formatSpan([view.dates.from, view.dates.to]));
  return (
    <Card title={saved.name} href={hrefs.saved(saved.id)} note={note} menu={<ViewMenu saved={saved} />}>
      {view && cube && !error ? (
        <Preview cube={cubeOf(cube, view)} view={view} />
      ) : (
        <p className="preview-note" aria-busy={!error && !view}>
          {error?.message}
        </p>
      )}
    </Card>
  );
}

function groupingOf(cube: Cube, [top = ""]: string[]): string {
  return (cube.hierarchies.find(({ levels }) => levels[0] === top) ?? named(cube.fields, top)).label;
}

function Breakdowns({ cube }: { cube: Cube }) {
  const measures = headlineMeasures(cube);
  const measure = measures.find(({ kind }) => kind === "sum") ?? measures[0];
  const views = measure ? breakdownViews(cube, measure).slice(0, BREAKDOWNS) : [];
  if (!measure || !views.length) return null;
  return (
    <Section title={words.home.breakdowns}>
      <ul className="view-cards">
        {views.map((view, index) => (
          <Card
            key={index}
            title={words.home.by(measure.label, groupingOf(cube, view.rows.fields))}
            href={hrefs.explore(view)}
          >
            <Preview cube={cube} view={view} />
          </Card>
        ))}
      </ul>
    </Section>
  );
}

function standingOf(saved: SavedView, isMine: boolean): string {
  if (saved.former_owner) return words.views.leftBy(saved.former_owner);
  if (saved.owner && !isMine) return words.views.from(saved.owner);
  if (saved.everyone) return words.views.forEveryone;
  return isShared(saved) ? words.views.sharedWith(saved.roles) : words.views.private;
}

function ViewList({ model, views, areMine }: { model: Model; views: SavedView[]; areMine: boolean }) {
  const cubeFor = ({ outline }: SavedView) => model.cubes.find(({ name }) => name === outline?.cube);
  return (
    <ul className="card view-list">
      {views.map((saved) => (
        <li key={saved.id}>
          <a href={hrefs.saved(saved.id)}>
            <bdi>{saved.name}</bdi>
          </a>
          <small>{saved.outline ? describeOutline(cubeFor(saved), saved.outline) : words.views.broken}</small>
          <small>{standingOf(saved, areMine)}</small>
          <ViewMenu saved={saved} />
        </li>
      ))}
    </ul>
  );
}

function Views({ model, cube }: { model: Model; cube: Cube }) {
  const { data: views, error, refetch } = useQuery(viewsQuery);
  const { data: me } = useQuery(meQuery);
  if (error) return <ErrorNotice error={error} onRetry={() => void refetch()} />;
  if (!views || !me) return <section aria-busy />;

  const pinned = views.filter((saved) => saved.pinned && saved.outline);
  const others = views.filter((saved) => !pinned.includes(saved));
  const mine = others.filter((saved) => saved.owner === me.name || !isShared(saved));
  const shared = others.filter((saved) => !mine.includes(saved));
  return (
    <>
      {pinned.length ? (
        <Section title={words.home.pinned}>
          <ul className="view-cards">
            {pinned.map((saved) => (
              <PinnedCard key={saved.id} model={model} saved={saved} />
            ))}
          </ul>
        </Section>
      ) : (
        <Breakdowns cube={cube} />
      )}
      {mine.length > 0 && (
        <Section title={words.home.mine}>
          <ViewList model={model} views={mine} areMine />
        </Section>
      )}
      {shared.length > 0 && (
        <Section title={words.home.shared}>
          <ViewList model={model} views={shared} areMine={false} />
        </Section>
      )}
      {!views.length && (
        <Section title={words.home.mine}>
          <p className="card preview-note">{words.home.noViews}</p>
        </Section>
      )}
    </>
  );
}

export function Home({ model, cube: current }: { model: Model; cube: Cube }) {
  const whole = isAllArchived(current) ? inStore(current, "both") : current;
  const { currencies } = whole;
  const [wanted, setWanted] = useState<Value>();
  const [chosen = null] =
    wanted !== undefined && currencies?.members.includes(wanted) ? [wanted] : (currencies?.members ?? []);
  // The page shows one currency at a time.
  const cube = currencies ? { ...whole, currencies: { ...currencies, members: [chosen] } } : whole;
  return (
    <main className="page">
      <Headlines cube={cube}>
        <CurrencyChoice cube={whole} chosen={chosen} onChoose={setWanted} />
      </Headlines>
      <Views model={model} cube={cube} />
    </main>
  );
}

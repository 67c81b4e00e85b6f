import { useQuery } from "@tanstack/react-query";
import { meQuery } from "../api/client";
import type { Model } from "../api/types";
import { ErrorNotice, Loading, Notice } from "../ui/Notice";
import { adminPages, hrefs } from "../view/hrefs";
import type { AdminPage } from "../view/hrefs";
import { words } from "../words";
import { Audit } from "./Audit";
import { Batches } from "./Batches";
import { Dates } from "./Dates";
import { Jobs, RefreshButton } from "./Jobs";
import { Replicas } from "./Replicas";
import { Users } from "./Users";
import "./admin.css";

interface AdministrationProps {
  model: Model;
  page: AdminPage;
  filters: Record<string, string>;
}

export function Administration({ model, page, filters }: AdministrationProps) {
  const { data: me, error, refetch } = useQuery(meQuery);
  if (!me) return error ? <ErrorNotice error={error} onRetry={() => void refetch()} /> : <Loading />;
  if (!me.is_admin) return <Notice title={words.admin.denied} hint={words.admin.deniedHint} />;
  return (
    <main className="page admin">
      <header className="admin-bar">
        <nav className="tabs" aria-label={words.frame.admin}>
          {adminPages.map((each) => (
            <a key={each} href={hrefs.admin(each)} aria-current={each === page ? "page" : undefined}>
              {words.admin.pages[each]}
            </a>
          ))}
        </nav>
        {model.cubes.length > 0 && <RefreshButton model={model} />}
      </header>
      <Jobs model={model} />
      {page === "dates" && <Dates model={model} />}
      {page === "batches" && <Batches model={model} chosen={filters} />}
      {page === "replicas" && <Replicas />}
      {page === "users" && <Users me={me} />}
      {page === "audit" && <Audit chosen={filters} />}
    </main>
  );
}

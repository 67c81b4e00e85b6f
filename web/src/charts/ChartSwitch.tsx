import { Segments } from "../ui/controls";
import { chartKinds } from "../view/view";
import type { ViewProps } from "../view/view";
import { words } from "../words";

export function ChartSwitch({ view, onChange }: ViewProps) {
  return (
    <div className="chart-switch">
      <Segments
        label={words.charts.switch}
        options={(["table", ...chartKinds] as const).map((kind) => [kind, words.charts.kinds[kind]])}
        value={view.chart ?? "table"}
        onChange={(kind) => onChange({ ...view, chart: kind === "table" ? undefined : kind })}
      />
    </div>
  );
}

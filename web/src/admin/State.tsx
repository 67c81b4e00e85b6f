import { words } from "../words";

export const stateLabel = (state: string) => words.admin.states[state] ?? state;

export function State({ state }: { state: string }) {
  return (
    <span className="badge" data-state={state}>
      {stateLabel(state)}
    </span>
  );
}

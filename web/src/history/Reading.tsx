import { stopReadingHistory, useIsReadingHistory } from "../api/historyReads";
import { useSettled } from "../ui/useSettled";
import { words } from "../words";
import "./history.css";

const QUICK_MS = 300;

/** Shows that a slow read of the history store is under way, and lets the user give it up. */
export function Reading() {
  const isReading = useIsReadingHistory();
  const isSlow = useSettled(isReading, QUICK_MS);
  if (!isReading || !isSlow) return null;
  return (
    <div className="reading-history" role="status">
      <progress aria-hidden />
      {words.history.reading}
      <button type="button" className="button" onClick={stopReadingHistory}>
        {words.history.stop}
      </button>
    </div>
  );
}

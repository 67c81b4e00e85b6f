import { Button, Dialog, DialogTrigger, Popover } from "react-aria-components";
import type { Cube } from "../api/types";
import { LoadedCalendar } from "../dates/LoadedCalendar";
import { formatDay } from "../format";
import { Icon } from "../ui/Icon";
import { words } from "../words";

/** No `day` is the latest, whichever that is. */
export function AsOf({
  cube,
  day,
  onChange,
}: {
  cube: Cube;
  day?: string;
  onChange: (day?: string) => void;
}) {
  const shown = day ?? cube.dates.at(-1) ?? "";
  return (
    <DialogTrigger>
      <Button className="button">
        <Icon name="calendar" />
        <small>{words.stories.asOf}</small> {formatDay(shown)}
        <Icon name="down" />
      </Button>
      <Popover className="popover" placement="bottom end">
        <Dialog className="panel" aria-label={words.stories.asOf}>
          {({ close }) => {
            const choose = (chosen?: string) => {
              close();
              if (chosen !== day) onChange(chosen);
            };
            return (
              <>
                <LoadedCalendar
                  cube={cube}
                  picks="day"
                  chosen={{ from: shown, to: shown }}
                  onChoose={({ to }) => choose(to)}
                />
                <button type="button" className="button" aria-pressed={!day} onClick={() => choose()}>
                  {words.stories.latest}
                </button>
              </>
            );
          }}
        </Dialog>
      </Popover>
    </DialogTrigger>
  );
}

import { Button, Dialog, DialogTrigger, Popover } from "react-aria-components";
import type { Cube } from "../api/types";
import { formatDay } from "../format";
import { Icon } from "../ui/Icon";
import { LoadedCalendar } from "./LoadedCalendar";

interface DayPickerProps {
  label: string;
  /** With only the dates that may be chosen. */
  cube: Cube;
  day?: string;
  /** What no date of the user's own stands for. */
  usual: string;
  isUsual?: boolean;
  onChoose: (day?: string) => void;
}

export function DayPicker({ label, cube, day, usual, isUsual, onChoose }: DayPickerProps) {
  return (
    <DialogTrigger>
      <Button className="button" isDisabled={!cube.dates.length}>
        <Icon name="calendar" />
        <small>{label}</small> {day ? formatDay(day) : usual}
        <Icon name="down" />
      </Button>
      <Popover className="popover" placement="bottom end">
        <Dialog className="panel" aria-label={label}>
          {({ close }) => {
            function choose(chosen?: string) {
              close();
              onChoose(chosen);
            }
            const chosen = day ? { from: day, to: day } : undefined;
            return (
              <>
                <LoadedCalendar cube={cube} picks="day" chosen={chosen} onChoose={({ to }) => choose(to)} />
                <button type="button" className="button" aria-pressed={isUsual} onClick={() => choose()}>
                  {usual}
                </button>
              </>
            );
          }}
        </Dialog>
      </Popover>
    </DialogTrigger>
  );
}

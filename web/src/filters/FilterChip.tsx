import { Button, Dialog, DialogTrigger, Popover } from "react-aria-components";
import type { Field } from "../api/types";
import { Chip } from "../ui/controls";
import { setFilter } from "../view/edits";
import type { Filter, ViewProps } from "../view/view";
import { words } from "../words";
import { describeFilter } from "./describe";
import { FilterEditor } from "./FilterEditor";
import "./filters.css";

interface FilterChipProps extends ViewProps {
  field: Field;
  isOpen: boolean;
  onOpenChange: (isOpen: boolean) => void;
}

export function FilterChip({ cube, view, onChange, field, isOpen, onOpenChange }: FilterChipProps) {
  const filter = view.filters.find((each) => each.field === field.name);
  function apply(next?: Filter) {
    onOpenChange(false);
    onChange(setFilter(view, field.name, next));
  }
  return (
    <Chip label={field.label} onRemove={() => apply()}>
      <DialogTrigger isOpen={isOpen} onOpenChange={onOpenChange}>
        <Button className="chip-label">
          {field.label} {filter && <b className="clip">{describeFilter(cube, filter)}</b>}
        </Button>
        <Popover className="popover" placement="bottom start">
          <Dialog aria-label={words.filters.title(field.label)}>
            <FilterEditor cube={cube} view={view} field={field} onApply={apply} />
          </Dialog>
        </Popover>
      </DialogTrigger>
    </Chip>
  );
}

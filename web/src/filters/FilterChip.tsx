import type { ComponentProps } from "react";
import { Button, Dialog, DialogTrigger, Popover } from "react-aria-components";
import { Chip } from "../ui/controls";
import { words } from "../words";
import { describeFilter } from "./describe";
import { FilterEditor } from "./FilterEditor";
import type { FilterEditorProps } from "./FilterEditor";

interface FilterChipProps extends FilterEditorProps {
  isOpen: boolean;
  onOpenChange: (isOpen: boolean) => void;
  /** More attributes for the chip's list item. */
  item?: ComponentProps<"li">;
}

/** An item for a list of filters. It says what is in force, and opens the editor. */
export function FilterChip({ isOpen, onOpenChange, item, ...editor }: FilterChipProps) {
  const { cube, field, filter } = editor;
  const apply: FilterEditorProps["onApply"] = (next) => {
    onOpenChange(false);
    editor.onApply(next);
  };
  return (
    <Chip {...item} label={field.label} onRemove={() => apply()}>
      <DialogTrigger isOpen={isOpen} onOpenChange={onOpenChange}>
        <Button className="chip-label">
          <span className="clip">{field.label}</span>
          {filter && <b className="clip"> {describeFilter(cube, filter)}</b>}
        </Button>
        <Popover className="popover" placement="bottom start">
          <Dialog aria-label={words.filters.title(field.label)}>
            <FilterEditor {...editor} onApply={apply} />
          </Dialog>
        </Popover>
      </DialogTrigger>
    </Chip>
  );
}

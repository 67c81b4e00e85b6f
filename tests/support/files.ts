import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** All the files below a folder, hidden ones too, as sorted paths within it. */
export function filesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) =>
      entry.isDirectory()
        ? filesIn(join(folder, entry.name)).map((path) => join(entry.name, path))
        : entry.name,
    )
    .sort();
}

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

function noticeOf(folder: string): string {
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const { name, version, license } = JSON.parse(read("package.json")) as Record<
    "name" | "version" | "license",
    string
  >;
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `\n== ${name} ${version}\n${file ? read(file) : `Licence: ${license}\n`}`;
}

/** Writes the licence of each package that has code in the app to web-licences.txt, beside the app's folder. */
export function licences(): Plugin {
  return {
    name: "licences",
    writeBundle({ dir = "" }, bundle) {
      const folders = Object.values(bundle)
        .flatMap((file) => (file.type === "chunk" ? file.moduleIds : []))
        .flatMap((id) => /\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []);
      writeFileSync(join(dir, "../web-licences.txt"), [...new Set(folders)].sort().map(noticeOf).join(""));
    },
  };
}

import { extname } from "node:path";
import type { Plugin } from "vite";

const contentTypes: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

function tableEntry(name: string, content: string | Uint8Array): string {
  const type = contentTypes[extname(name)];
  if (!type) throw new Error(`${name} has no content type: add its extension to web/embed.ts`);
  const bytes = Buffer.from(content);
  return `{"/${name}", "${type}", (const unsigned char[]){${bytes.join(",")}}, ${bytes.length}},\n`;
}

/** Writes the built files as the C table that src/server/assets.h declares. */
export function embed(): Plugin {
  return {
    name: "embed",
    generateBundle: {
      order: "post",
      handler(_options, bundle) {
        const entries = Object.values(bundle).map((file) =>
          tableEntry(file.fileName, file.type === "chunk" ? file.code : file.source),
        );
        const source = `#include "server/assets.h"\nconst Asset web_assets[] = {\n${entries.join("")}{0}};\n`;
        this.emitFile({ type: "asset", fileName: "web_assets.c", source });
      },
    },
  };
}

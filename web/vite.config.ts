import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { embed } from "./embed";
import { licences } from "./licences";

export default defineConfig({
  // Every URL is relative, so that the app works under any path prefix.
  base: "./",
  plugins: [react(), embed(), licences()],
  build: {
    target: "es2022",
    // The page's content security policy refuses data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
  },
  server: { proxy: { "^/(api|signin|signout)": "http://127.0.0.1:8350" } },
});

import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

/** The folders of web/src. Each may import only from those before it. */
const layers =
  `words api view ui dates filters define fields currencies history export charts stories drill pivot
  views home reports account admin app`.split(/\s+/);

const importsOneWay = layers.slice(0, -1).map((folder, index) => {
  const regex = `^(\\.\\./)+(${layers.slice(index + 1).join("|")})/`;
  const message = "Imports point one way: see `layers` in eslint.config.js.";
  return {
    files: [`web/src/${folder}/**`],
    rules: { "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] },
  };
});

export default defineConfig(
  globalIgnores(["build/", "build-*/", "dist/", "demo/", "web/dist/", "test-results/", ".cache/"]),
  js.configs.recommended,
  typescript.configs.strict,
  { rules: { eqeqeq: "error" } },
  { files: ["web/**"], extends: [reactHooks.configs["recommended-latest"]] },
  importsOneWay,
);

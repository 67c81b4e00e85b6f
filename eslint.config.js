import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["build/", "build-*/", "dist/", "demo/", "web/dist/", "test-results/", ".cache/"]),
  js.configs.recommended,
  typescript.configs.strict,
  { rules: { eqeqeq: "error" } },
  { files: ["web/**"], extends: [reactHooks.configs["recommended-latest"]] },
);

import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  build: {
    outDir: "../../dist/ui",
    emptyOutDir: true,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: { app: "index.html", "service-worker": "service-worker.ts" },
      // A service worker needs a lasting name, at the root of the pages that it serves.
      output: { entryFileNames: ({ name }) => (name === "app" ? "assets/app-[hash].js" : "[name].js") },
    },
  },
});

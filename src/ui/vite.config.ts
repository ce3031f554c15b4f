import { defineConfig, type Plugin } from "vite";

/** Tells the service worker which files to keep. */
const listAssets: Plugin = {
  name: "list-assets",
  enforce: "post",
  generateBundle(_options, bundle) {
    const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/"));
    const worker = bundle["service-worker.js"];
    if (worker?.type === "chunk") worker.code = `const ASSETS = ${JSON.stringify(assets)};\n${worker.code}`;
  },
};

export default defineConfig({
  base: "./",
  plugins: [listAssets],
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

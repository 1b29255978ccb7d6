// Bundles each small application with its real library, into the folder that is given.
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { compile } from "svelte/compiler";

const svelte = {
  name: "svelte",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.svelte$/ }, ({ path }) => ({ contents: compile(readFileSync(path, "utf8"), {}).js.code })),
};

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["react.jsx", "vue.js", "angular.js", "svelte.js", "jquery.js", "htmx.js"],
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  jsx: "automatic",
  logLevel: "error",
  plugins: [svelte],
});

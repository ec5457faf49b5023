// Bundles the page into ./site. With --serve, it then serves that folder until it is stopped.

import { copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { context } from "esbuild";

/** @type {import("esbuild").BuildOptions} */
const options = {
  entryPoints: { page: "src/page.tsx", worker: "src/solver/worker.ts", index: "src/index.html", icon: "src/icon.svg" },
  loader: { ".auth": "text", ".csv": "text", ".html": "copy", ".svg": "copy" },
  outdir: "site",
  bundle: true,
  format: "esm",
  target: "es2023",
  minify: true,
  metafile: true,
};

/**
 * The licences of the bundled packages, which ask to travel with their code.
 * @param {string[]} inputs
 */
async function licences(inputs) {
  const packages = new Set(inputs.flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const texts = [...packages].sort().map(async (folder) => {
    const file = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence`);
    return `${folder.replace("node_modules/", "")}\n\n${await readFile(join(folder, file), "utf8")}`;
  });
  return (await Promise.all(texts)).join("\n\n");
}

process.chdir(dirname(process.argv[1]));
await rm("site", { recursive: true, force: true });
const bundler = await context({ ...options, absWorkingDir: process.cwd() });
const { metafile } = await bundler.rebuild();
await copyFile("generated/authlens_web_bg.wasm", "site/authlens.wasm");
await writeFile("site/licences.txt", await licences(Object.keys(metafile?.inputs ?? {})));

if (process.argv.includes("--serve")) {
  const { port } = await bundler.serve({ servedir: "site", host: "127.0.0.1" });
  console.log(`The playground is at http://127.0.0.1:${port}/`);
} else {
  await bundler.dispose();
}

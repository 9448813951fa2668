import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

// `npm run dev` stands in front of a running `belay serve`.
const server = { target: process.env.BELAY_SERVER ?? "http://127.0.0.1:7420" };

// Scripts and styles are kept as NAME.gz alone, which the server sends as they are.
const compress: Plugin = {
  name: "compress",
  writeBundle({ dir = "" }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
      const file = join(dir, name);
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
      rmSync(file);
    }
  },
};

export default defineConfig({
  plugins: [react(), tailwind(), compress],
  resolve: { alias: { "@": `${import.meta.dirname}/src` } },
  build: { outDir: "../internal/surface/server/dist/app", emptyOutDir: true, reportCompressedSize: false },
  server: { proxy: { "/api": server, "/auth": server } },
});

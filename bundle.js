// Replaces dist/main.js with a bundle of the program and the parts of its libraries that it uses. That starts in a third
// of the time, with less memory. Nothing is minified, so a stack trace keeps its function names, and a comment in the
// bundle names each source file.
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { build, transform } from 'esbuild';

const leanClientNode = {
  name: 'lean-client-node',
  setup(bundler) {
    // The library does not declare that its modules have no side effects, so all of them would be kept.
    bundler.onResolve({ filter: /^\./ }, ({ importer, resolveDir, path }) =>
      /client-node.dist/.test(importer) ? { path: join(resolveDir, path), sideEffects: false } : undefined,
    );
    // Node keeps a module's text in memory, and most of the models' text is comments.
    bundler.onLoad({ filter: /client-node.dist.gen.models/ }, async ({ path }) => ({
      contents: (await transform(await readFile(path), { minifyWhitespace: true })).code,
    }));
  },
};

await rm(join(import.meta.dirname, 'dist/bundle'), { recursive: true, force: true });
await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ['hooks/main.ts'],
  outdir: 'dist',
  // As deep as hooks/model/root.ts.
  chunkNames: 'bundle/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'es2023',
  plugins: [leanClientNode],
  // node-fetch's stand-in for the URL class that Node has.
  alias: { 'whatwg-url': 'node:url' },
  banner: {
    // CommonJS libraries need `require`. Node hides their deprecation warnings only while they are in node_modules.
    js: [
      "import { createRequire as requireFrom } from 'node:module';",
      'const require = requireFrom(import.meta.url);',
      'process.noDeprecation = true;',
    ].join('\n'),
  },
});

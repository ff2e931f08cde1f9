import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { build } from 'esbuild'
import { listBundledPackages } from './bundled-packages.mjs'
import { formatLicenceNotices } from './licence-notices.mjs'
import { assertAliasesUsed, createRewritePlugin, createStubPlugin, replaceEvery } from './rewrites.mjs'
import { formatSbom } from './sbom.mjs'

// Hono is a dependency only for its types, which the library's declarations import.
const { hono: _, ...externalPackages } = JSON.parse(readFileSync('package.json', 'utf8')).dependencies

/** V8 parses JSON much faster than the equivalent object literal. */
const jsonAsText = createRewritePlugin('json-as-text', /\.json$/, (source, path) => {
  const value = `JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(source)))})`
  return path.includes('node_modules') ? `module.exports = ${value}` : `export default ${value}`
})

/**
 * htmlparser2 looks up each state and character code in an enum object, several times per input character. This plugin
 * inlines them as numbers, which also avoids a V8 deoptimization when a page first reaches a rare state.
 */
const tokenizerConstants = createRewritePlugin('tokenizer-constants', /htmlparser2.dist.Tokenizer\.js$/, (source) => {
  const members = source.matchAll(/(CharCodes|State)\["(\w+)"\] = (\d+)/g)
  const values = new Map(members.map(([, group, name, value]) => [`${group}.${name}`, value]))
  function getMemberValue(member) {
    assert(values.has(member), `htmlparser2's tokenizer declares no value for ${member}.`)
    return values.get(member)
  }
  return replaceEvery(replaceEvery(source, /\bCharCodes\.\w+/g, getMemberValue), /\bState\.\w+/g, getMemberValue)
})

/** markdown-it uses one function of an older `entities`, which would decode a second copy of its table at startup. */
const sharedEntities = {
  name: 'shared-entities',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^entities$/ }, ({ importer, kind }) =>
      importer.includes('markdown-it') ? resolve('entities/decode', { kind, resolveDir: process.cwd() }) : undefined,
    )
  },
}

/** The Redis client is CommonJS, and its `require` calls for Node's modules would fail in an ES module. */
const redisBuiltins = {
  name: 'redis-builtins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[\w:/]+$/ }, ({ path, importer }) =>
      isBuiltin(path) && /@redis.client/.test(importer) ? { path, namespace: 'builtin' } : undefined,
    )
    onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}')`,
    }))
  },
}

/** Stubs what is unreachable when serving from a prebuilt index. */
const handlerStubs = createStubPlugin('unused', [
  // Converters are imported lazily, so this rule also covers any new format.
  { filter: /./, importer: /src.formats./, kind: 'dynamic-import' },
  { filter: /\/api-downloader\.ts$/ },
  { filter: /\/similar-urls\.ts$/ },
  { filter: /\/meta-refresh\.ts$/ },
  { filter: /^@upstash\/ratelimit$/ },
  { filter: /^re2js$/ },
  // Without Temml, the view of an indexed page shows formulas as TeX.
  { filter: /^temml$/ },
  { filter: /\/data-queries\.ts$/ },
  { filter: /\/browser\/browser\.ts$/ },
  { filter: /\/browser\/renderer\.ts$/ },
  { filter: /\/read-for-display\.ts$/ },
  { filter: /\/result-view\.ts$/ },
])

/** The encoding detector would double the size of the handler, which needs it only for the response of an action. */
const defaultEncoding = createRewritePlugin(
  'default-encoding',
  /detect-encoding\.ts$/,
  () => "export const detectEncoding = () => 'windows-1252'",
)

/** All platforms run the output of this build: api/mcp.js and wrangler.toml only reference it. */
const ENTRIES = {
  index: 'src/index.ts',
  cli: 'src/cli/bin.ts',
  actdown: 'src/actdown/index.ts',
  thread: 'src/runtime/threads/thread.ts',
  vercel: 'src/runtime/vercel.ts',
  worker: 'src/runtime/worker.ts',
  vite: 'src/runtime/site-server/vite.ts',
  astro: 'src/runtime/site-server/astro.ts',
  'wasm-node': 'src/runtime/wasm/node.ts',
  'wasm-workerd': 'src/runtime/wasm/workerd.ts',
}

/**
 * Packages under `dependencies` in package.json are external. All other libraries are bundled, for fast startup and a
 * small install. `ws` is a dependency because of the few bundled Puppeteer files. `polyfilledNodeMajor` builds for
 * that older version of Node.
 */
export async function buildBundles(outdir, { polyfilledNodeMajor } = {}) {
  const options = {
    // Chunks are in the same directory as the entries, so that any chunk resolves an entry by the same relative URL.
    chunkNames: '[name]-[hash]',
    outdir,
    bundle: true,
    platform: 'node',
    target: `node${polyfilledNodeMajor ?? 26}`,
    format: 'esm',
    mainFields: ['module', 'main'],
    external: [...Object.keys(externalPackages), '#wasm', '*.wasm'],
    alias: {
      // We pass DOM nodes to turndown, so it needs no HTML parser.
      turndown: 'turndown/lib/turndown.browser.es.js',
      // The MCP SDK's browser variant runs everywhere. Node's compiles schemas to code, which a Worker forbids.
      '@modelcontextprotocol/server/_shims': './node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs',
      // Unused features: linkedom's canvas and style sheets, and HTML serialization of htmlparser2 nodes.
      canvas: './node_modules/linkedom/commonjs/canvas-shim.cjs',
      'cssomnom/parse': './scripts/stub-module.mjs',
      'dom-serializer': './scripts/stub-module.mjs',
      // Only `waitUntil` is used from Vercel's helpers. This package calls `require`, which fails in an ES module.
      '@vercel/oidc': './scripts/stub-module.mjs',
    },
    plugins: [jsonAsText, tokenizerConstants, sharedEntities, redisBuiltins],
    // Identifiers are not minified and lines are short, so that logged stack traces are readable.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    legalComments: 'none',
    metafile: true,
  }
  // Every output imports the polyfills first, because a worker thread has its own globals.
  const polyfillOptions = polyfilledNodeMajor && {
    entryPoints: { ...ENTRIES, polyfills: 'scripts/polyfills.mjs' },
    banner: { js: "import './polyfills.js';" },
  }
  const [{ metafile }, handler] = await Promise.all([
    build({ ...options, entryPoints: ENTRIES, splitting: true, ...polyfillOptions }),
    // `site bundle` copies this single file into a project that has no dependencies.
    build({
      ...options,
      entryPoints: { handler: 'src/runtime/site-server/handler.ts' },
      external: [],
      plugins: [jsonAsText, tokenizerConstants, sharedEntities, handlerStubs, defaultEncoding],
    }),
  ])
  assertAliasesUsed(options.alias, metafile)
  Object.assign(metafile.outputs, handler.metafile.outputs)
  const packages = listBundledPackages(metafile)
  writeFileSync(`${outdir}/THIRD-PARTY-NOTICES.txt`, formatLicenceNotices(packages))
  writeFileSync(`${outdir}/sbom.cdx.json`, formatSbom(packages))
}

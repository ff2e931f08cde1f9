import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { slug } from 'github-slugger'
import { assertActionsAllowed, getActionVariables } from '../site/actions/action.ts'
import { serializeIndex } from '../site/index-format.ts'
import { createSearchSnapshots } from '../site/search-snapshots.ts'
import { assertReadable } from '../site/status.ts'
import type { Config } from './config.ts'
import { pathExists } from './files/disk.ts'
import type { LoadedSite } from './load-site.ts'
import { assertNoGaps, assertNoPrivacyRisks, writeOutputFile } from './publish.ts'
import { formatSiteSummary } from './report.ts'

interface Target {
  entry: string
  /** The platform sets this header, so a client cannot choose it. */
  clientIpHeader: string
  /** Files written only if absent, so that the owner can edit them. */
  createConfigFiles(name: string): Record<string, string>
  deployCommand: string
  setSecretCommand: string
  /** An index takes about nine times its size in memory once it is searched. */
  maxIndexMb?: number
}

const MAX_SLUG_LENGTH = 40
const HANDLER_FILE = 'lib/handler.js'
const INDEX_FILE = 'lib/site-index.js'
const SNAPSHOTS_FILE = 'lib/search-snapshots.js'
/** Snapshots add about twice their size to a server's memory, where an index takes nine times its size. */
const SNAPSHOT_MEMORY_RATIO = 2 / 9
const MAX_ESCAPED_LENGTH_RATIO = 1.1
/** Vercel selects its runtime from this range. The handler requires the same Node.js version as plainpage. */
const NODE_RANGE = '>=26'

const formatJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`

export const TARGETS = {
  workers: {
    entry: 'src/worker.js',
    clientIpHeader: 'cf-connecting-ip',
    createConfigFiles: (name) => ({
      'wrangler.toml': `name = "${name}"\nmain = "src/worker.js"\ncompatibility_date = "2026-04-26"\ncompatibility_flags = ["nodejs_compat", "global_fetch_strictly_public"]\n`,
    }),
    deployCommand: 'npx wrangler deploy',
    setSecretCommand: 'npx wrangler secret put',
    maxIndexMb: 12,
  },
  vercel: {
    entry: 'api/mcp.js',
    clientIpHeader: 'x-real-ip',
    createConfigFiles: () => ({
      // Without a separate static directory, Vercel would serve the index as a static file.
      'vercel.json': formatJson({
        framework: null,
        outputDirectory: 'public',
        rewrites: [{ source: '/(.*)', destination: '/api/mcp' }],
      }),
      'public/robots.txt': 'User-agent: *\nDisallow: /\n',
    }),
    deployCommand: 'npx vercel deploy --prod',
    setSecretCommand: 'npx vercel env add',
  },
} satisfies Record<string, Target>

const generateEntryCode = (
  { clientIpHeader }: Target,
  options: object,
): string => `// Written by \`plainpage site bundle\`, which replaces it.
import { createFetchHandler } from "../${HANDLER_FILE}"
import index from "../${INDEX_FILE}"
import searchSnapshots from "../${SNAPSHOTS_FILE}"

const options = ${JSON.stringify(options)}
const clientAddress = (request) => request.headers.get("${clientIpHeader}")

export default { fetch: createFetchHandler(index, { ...options, searchSnapshots, clientAddress }) }
`

function createProjectName(siteName: string): string {
  const asciiSlug = slug(siteName.normalize('NFD'))
    .replace(/[^a-z\d-]/g, '')
    .slice(0, MAX_SLUG_LENGTH)
    .replace(/^-+|-+$/g, '')
  return `${asciiSlug || 'site'}-mcp`
}

/**
 * Returns `json` as a string literal, so that it is not parsed until the first call. One non-ASCII character makes V8
 * store a whole module in UTF-16, so such characters are escaped unless they are frequent.
 */
function toStringLiteral(json: string): string {
  const asciiJson = json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  return JSON.stringify(asciiJson.length <= json.length * MAX_ESCAPED_LENGTH_RATIO ? asciiJson : json)
}

/** Omits the snapshots if they would exceed the target's memory. The first search then builds the search index. */
async function generateSnapshotsCode(indexJson: string, { maxIndexMb = Infinity }: Target): Promise<string> {
  const properties = Object.entries(await createSearchSnapshots(indexJson)).map(
    ([view, json]) => `${view}: ${toStringLiteral(json)}`,
  )
  const literal = `{ ${properties.join(', ')} }`
  const equivalentIndexMb = (indexJson.length + literal.length * SNAPSHOT_MEMORY_RATIO) / 1e6
  return `export default ${equivalentIndexMb > maxIndexMb ? '{}' : literal}\n`
}

/** Writes a project that serves the site from its index and has nothing to install. No token is written into it. */
export async function bundleSite(
  loadedSite: LoadedSite,
  config: Config,
  target: Target,
  outputDirectory: string,
): Promise<string[]> {
  const { publicView, privateView } = loadedSite
  assertReadable(privateView)
  assertNoGaps(loadedSite)
  assertNoPrivacyRisks(loadedSite)
  const name = createProjectName(publicView.name)
  // The build writes these files next to the bundle that contains this module.
  const readBuiltFile = (file: string): Promise<string> => readFile(new URL(file, import.meta.url), 'utf8')
  const requireAuth = config.http?.requireAuth
  const { actions = [], allowedActionOrigins } = config
  assertActionsAllowed(config, publicView.crawlState.scope)
  const indexJson = serializeIndex(privateView, { isForBundle: true })
  const files = {
    [HANDLER_FILE]: await readBuiltFile('handler.js'),
    'lib/NOTICES': await readBuiltFile('THIRD-PARTY-NOTICES.txt'),
    [INDEX_FILE]: `export default ${toStringLiteral(indexJson)}\n`,
    [SNAPSHOTS_FILE]: await generateSnapshotsCode(indexJson, target),
    [target.entry]: generateEntryCode(target, { requireAuth, actions, allowedActionOrigins }),
  }
  const configFiles = Object.entries({
    'package.json': formatJson({ name, private: true, type: 'module', engines: { node: NODE_RANGE } }),
    ...target.createConfigFiles(name),
  })
  for (const [file, text] of [
    ...Object.entries(files),
    ...configFiles.filter(([fileName]) => !pathExists(join(outputDirectory, fileName))),
  ]) {
    await writeOutputFile(join(outputDirectory, file), text)
  }
  const indexMb = Math.round(files[INDEX_FILE].length / 1e6)
  const sizeWarning = `Its index of ${indexMb} MB may not fit in a Worker's memory. Shrink it with --exclude, or use --for vercel.`
  return [
    ...formatSiteSummary(publicView, privateView),
    `Wrote ${outputDirectory}. Deploy it from there with: ${target.deployCommand}`,
    ...(indexMb > (target.maxIndexMb ?? Number.POSITIVE_INFINITY) ? [sizeWarning] : []),
    ...(privateView === publicView ? [] : ['It contains private pages: keep it out of public repositories.']),
    ...(privateView === publicView && !requireAuth
      ? []
      : [`Set the server's tokens with: ${target.setSecretCommand} PLAINPAGE_SITE_TOKENS`]),
    ...[...new Set(actions.flatMap(getActionVariables))].map(
      (variable) => `Its actions need: ${target.setSecretCommand} ${variable}`,
    ),
    ...(config.analytics?.file ? ['It records no analytics, since it has no disk.'] : []),
  ]
}

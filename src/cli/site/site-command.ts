import { createSiteLoader, type LoaderOptions } from '../../runtime/site-server/site-loader.ts'
import { setIndexingFlags } from '../../runtime/threads/v8-flags.ts'
import { bundleSite, TARGETS } from '../../site-builder/bundle.ts'
import type { Config } from '../../site-builder/config.ts'
import { isDeployedPath } from '../../site-builder/deployed-path.ts'
import { getCacheDirectory, pruneCache } from '../../site-builder/disk-store.ts'
import { initSite } from '../../site-builder/init.ts'
import type { LoadedSite } from '../../site-builder/load-site.ts'
import { buildSite } from '../../site-builder/publish.ts'
import { createReportData, formatSiteReport } from '../../site-builder/report.ts'
import { resolveConfig, resolveSiteSource, type SiteSource } from '../../site-builder/site-source.ts'
import { printJson, printText } from '../terminal/output.ts'
import { toFlagName } from '../terminal/parse-flags.ts'
import { UsageError } from '../terminal/usage-error.ts'
import { createProgressLine } from './progress-line.ts'
import { convertFlagsToConfig, type Flags, HELP, parseSiteArgs } from './site-flags.ts'

interface SiteCommandContext extends LoaderOptions {
  source: SiteSource
  config: Config
  flags: Flags
}

/** Bypasses the published index and the crawl cache, so that the output reflects the current site. */
function loadFreshSite(context: SiteCommandContext): Promise<LoadedSite> {
  setIndexingFlags()
  return createSiteLoader(context.source, { ...context.config, published: false, cache: false }, context)()
}

const COMMANDS = {
  async serve({ source, config, flags: { stdio, watch, refresh }, ...context }: SiteCommandContext): Promise<void> {
    await (await import('../../runtime/site-server/serve-site.ts')).serveSite(source, config, {
      ...context,
      stdio,
      watch,
      refresh,
    })
  },
  async build(context: SiteCommandContext): Promise<void> {
    const { publish, out = publish ? undefined : 'website2mcp.json' } = context.flags
    for (const line of await buildSite(context.source, () => loadFreshSite(context), { out, publish }))
      context.logMessage(line)
  },
  async inspect(context: SiteCommandContext): Promise<void> {
    const loaded = await createSiteLoader(context.source, context.config, context)(context.flags.refresh)
    context.logMessage('')
    await (context.flags.json
      ? printJson('stdout', createReportData(loaded))
      : printText('stdout', formatSiteReport(loaded)))
  },
  async bundle(context: SiteCommandContext): Promise<void> {
    const { for: target = 'workers', out = `plainpage-${target}` } = context.flags
    const loaded = await loadFreshSite({
      ...context,
      config: { ...context.config, http: { tokens: context.config.http?.tokens } },
    })
    if (loaded.privateView !== loaded.publicView && isDeployedPath(context.source, out))
      throw new UsageError(
        `The bundle has private pages, and ${out} is deployed with the site. Set -o to a directory outside it.`,
      )
    for (const line of await bundleSite(loaded, context.config, TARGETS[target], out)) context.logMessage(line)
  },
}

async function runCacheCommand([action, ...extraArgs]: string[]): Promise<void> {
  const cacheDirectory = getCacheDirectory(process.env)
  if (extraArgs.length > 0 || (action !== 'dir' && action !== 'clear'))
    throw new UsageError('Expected `cache dir` or `cache clear`.')
  await (action === 'dir' ? printText('stdout', cacheDirectory) : pruneCache(cacheDirectory, 0))
}

/** Runs `plainpage site …`. Invalid user input throws a UsageError, a PageError or a SettingError. */
export async function runSiteCommand(args: string[]): Promise<void> {
  if (args.length === 0 || args[0] === 'help' || args.includes('--help') || args.includes('-h'))
    return printText('stdout', HELP)
  if (args[0] === 'cache') return runCacheCommand(args.slice(1))
  if (args[0] === 'stats') return (await import('./stats-command.ts')).runStatsCommand(args.slice(1))
  if (args[0] === 'actions') return (await import('./actions-command.ts')).runActionsCommand(args.slice(1))
  const { env } = process
  const { command, source: sourceOperand, flags } = parseSiteArgs(args)
  if (command === 'bundle' && !flags.for) throw new UsageError('bundle requires --for workers or --for vercel.')
  const { logMessage, onProgress } = createProgressLine(flags.quiet)
  const flagConfig = convertFlagsToConfig(sourceOperand, flags, env)
  if (command === 'init') return printText('stdout', await initSite(flagConfig, logMessage))

  const config = await resolveConfig(flagConfig, flags.config, env)
  const source = await resolveSiteSource(config, logMessage)
  const directoryOnlyFlag = (['watch', 'publish', 'base_url', 'build', 'out_dir'] as const).find((name) => flags[name])
  if (directoryOnlyFlag && source.kind !== 'folder')
    throw new UsageError(`--${toFlagName(directoryOnlyFlag)} requires a directory source.`)
  if (flags.header && source.kind !== 'url') throw new UsageError('--header requires a URL as the source.')
  try {
    await COMMANDS[command]({ source, config, flags, env, logMessage, onProgress })
  } finally {
    logMessage('')
  }
}

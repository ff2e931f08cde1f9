import { BROWSER_OFF, type Environment, isRedisVariable, parseSettings, SettingError } from '../../core/settings.ts'
import type { Services } from '../../operations/services.ts'
import { inlineExecutors } from '../../page/inline-executor.ts'
import type { CrawlSettings } from '../../site/site-deps.ts'
import type { Config } from '../../site-builder/config.ts'
import { createDirectoryTransport } from '../../site-builder/directory/directory-transport.ts'
import { createCrawlStore } from '../../site-builder/disk-store.ts'
import { crawlFullSite, type ProgressListener } from '../../site-builder/full-crawl.ts'
import { type LoadedSite, type LoadOptions, loadSite } from '../../site-builder/load-site.ts'
import type { SiteSource } from '../../site-builder/site-source.ts'
import { createNodeNetwork } from '../network/node-network.ts'
import { createNodeServices } from '../node-services.ts'

/** Larger than the server default, because one site has the whole cache. */
const OWNER_CACHE_MB = '1000'

/** The environment for this site's services: `env`, overridden by the config. */
export function createSiteEnvironment(
  { maxPages, http = {}, render }: Config,
  { siteUrl }: SiteSource,
  env: Environment,
): Environment {
  const tokens = http.tokens?.length ? http.tokens.join() : env.PLAINPAGE_SITE_TOKENS || env.WEBSITE2MCP_TOKENS
  if (http.requireAuth && !tokens) throw new SettingError('--require-auth needs a --token.')
  return {
    ...env,
    HOST: http.host ?? env.HOST,
    PORT: http.port?.toString() ?? env.PORT,
    PLAINPAGE_SITE: siteUrl,
    PLAINPAGE_SITE_TOKENS: tokens,
    PLAINPAGE_TOKENS: env.PLAINPAGE_TOKENS || (http.requireAuth ? tokens : undefined),
    PLAINPAGE_SITE_MAX_PAGES: maxPages?.toString() ?? env.PLAINPAGE_SITE_MAX_PAGES,
    PLAINPAGE_CACHE_MB: env.PLAINPAGE_CACHE_MB || OWNER_CACHE_MB,
    PLAINPAGE_BROWSER: render === false ? undefined : env.PLAINPAGE_BROWSER,
  }
}

/** `refresh` ignores the cached crawl, and caches the new one for the next run. */
export function createCrawlSettings(config: Config, env: Environment, refresh = false): CrawlSettings {
  const { maxDepth, concurrency, llmsTxt, published, userAgent, cacheTtl } = config
  const headers = { ...config.headers, ...(userAgent && { 'user-agent': userAgent }) }
  const store =
    config.cache === false ? undefined : createCrawlStore(env, [headers, maxDepth, llmsTxt, published], refresh)
  const credentials =
    Object.keys(headers).length > 0 ? { origin: new URL(env.PLAINPAGE_SITE ?? '').origin, headers } : undefined
  return { credentials, maxDepth, concurrency, llmsTxt, published, freshMs: cacheTtl && cacheTtl * 1000, store }
}

async function runAndClose<Result>(
  services: Services,
  callback: (services: Services) => Promise<Result>,
): Promise<Result> {
  return callback(services).finally(services.close)
}

export interface LoaderOptions extends ProgressListener {
  env: Environment
}

/** Returns a function that loads the full site on each call. Conversions of unchanged files are cached. */
export function createSiteLoader(
  source: SiteSource,
  config: Config,
  options: LoaderOptions,
): (refresh?: boolean) => Promise<LoadedSite> {
  // Removes the Redis variables, so that the owner's pages, including private ones, never reach a shared Redis.
  const env = Object.fromEntries(
    Object.entries(createSiteEnvironment(config, source, options.env)).filter(([name]) => !isRedisVariable(name)),
  )
  const { siteTokens, browser } = parseSettings(env)
  const cache: LoadOptions['cache'] = new Map()
  // Files are converted sequentially, so worker threads would only add startup and copying overhead.
  const executorOptions = source.kind === 'folder' ? { executors: inlineExecutors } : {}
  const renderDirectory: LoadOptions['render'] = (directorySource, pages) => {
    const hosts = [env.PLAINPAGE_ALLOW_HOSTS, new URL(directorySource.siteUrl).host].filter(Boolean).join()
    const services = createNodeServices(
      { ...env, PLAINPAGE_ALLOW_HOSTS: hosts },
      { network: createDirectoryTransport(directorySource, pages, createNodeNetwork(env)) },
    )
    return runAndClose(services, () => crawlFullSite(services, directorySource.siteUrl, options))
  }
  return (refresh) =>
    runAndClose(
      createNodeServices(env, {
        crawl: createCrawlSettings(config, env, refresh),
        usesProxy: true,
        ...executorOptions,
      }),
      (services) =>
        loadSite(services, source, config, {
          ...options,
          cache,
          retainsPrivatePages: siteTokens.length > 0,
          render: browser && browser !== BROWSER_OFF ? renderDirectory : undefined,
        }),
    )
}

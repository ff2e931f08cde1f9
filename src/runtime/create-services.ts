import type { Browser } from '../browser/browser.ts'
import { createRenderer } from '../browser/renderer.ts'
import { createByteQuota } from '../core/byte-quota.ts'
import type { Clock } from '../core/clock.ts'
import { DEFAULT_LIMITS, type PlatformLimits } from '../core/limits.ts'
import type { Log } from '../core/log.ts'
import { createQueue } from '../core/queue.ts'
import type { Settings } from '../core/settings.ts'
import { createFetcher } from '../fetch/fetcher.ts'
import type { Network } from '../fetch/send.ts'
import type { Services } from '../operations/services.ts'
import { createConverter, type Executors } from '../page/converter.ts'
import { createPageQueryRunner } from '../page/query-executor.ts'
import type { CrawlSettings } from '../site/site-deps.ts'
import type { SiteProvider } from '../site/site-provider.ts'
import { createRedisGrantStore } from '../store/grant-store.ts'
import { createMemoryLimiter } from '../store/limiter.ts'
import { createMemoryCache, createMemoryStore } from '../store/memory-cache.ts'
import { connectRedis, type RedisSocket } from '../store/redis-connection.ts'
import { createRedisLimiter } from '../store/redis-limiter.ts'
import { createRedisStore } from '../store/redis-store.ts'
import { createHashers } from './hashers.ts'
import { assemblePageLoader } from './page-loader.ts'

/** What differs between runtimes. */
export interface Platform {
  network: Network
  executors: Executors
  log: Log
  now?: Clock
  browser?: Browser
  createRedisSocket?: (url: string) => RedisSocket
  limits?: Partial<PlatformLimits>
  /** Reads pages in the user's own browser. For stdio and the CLI only. */
  signedIn?: boolean
  siteProvider?: SiteProvider
  crawl?: CrawlSettings
  extendSiteTools?: Services['extendSiteTools']
}

export function createServices(inputSettings: Settings, platform: Platform): Services {
  const { network, executors, browser, log, now = Date.now, signedIn = false } = platform
  // Content read with the user's cookies must not be written to Redis.
  const settings = signedIn ? { ...inputSettings, redis: undefined } : inputSettings
  const limits = { ...DEFAULT_LIMITS, ...platform.limits }
  const memory = createMemoryCache(Math.min(settings.cacheBytes, limits.memoryCacheBytes), now)
  const store = createMemoryStore(memory, now)
  const limiter = createMemoryLimiter(now)
  const redis =
    settings.redis &&
    connectRedis(settings.redis, now, () => log({ event: 'redis_unavailable' }), platform.createRedisSocket)
  const bytesInFlight = createByteQuota(limits.bytesInFlight)
  // The Redis token is the key: all instances know it, and a dump of Redis does not reveal it.
  const { hashBytes, pseudonymize } = createHashers(settings.redis?.token)
  const baseServices = {
    settings,
    signedIn,
    siteProvider: platform.siteProvider,
    extendSiteTools: platform.extendSiteTools,
    limits,
    crawl: platform.crawl ?? {},
    now,
    log,
    memory,
    store: redis ? createRedisStore(redis, { maxBytes: settings.cacheBytes, now, hashBytes, fallback: store }) : store,
    limiter: redis ? createRedisLimiter(redis, limiter, now) : limiter,
    grantStore: redis && createRedisGrantStore(redis),
    hashBytes,
    pseudonymize,
    bytesInFlight,
    convert: createConverter(executors, bytesInFlight, limits),
    queryPage: createPageQueryRunner(executors.query),
  }
  const downloadQueue = createQueue({
    running: limits.runningDownloads,
    waiting: limits.waitingDownloads,
    transfers: true,
  })
  const fetcher = createFetcher({ ...baseServices, network, downloadQueue })
  const renderer = browser && createRenderer({ ...baseServices, browser, fetcher, resolver: network })
  const render = renderer?.render
  const loadPage = assemblePageLoader({
    ...baseServices,
    fetcher,
    render,
    isBrowserDiscovered: browser?.isDiscovered,
    maxTimeoutMs: limits.timeoutMs,
  })
  const close = async (): Promise<void> =>
    void (await Promise.all([renderer?.close(), executors.close(), redis?.close()]))
  return { ...baseServices, fetcher, render, loadPage, close }
}

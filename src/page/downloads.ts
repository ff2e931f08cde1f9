import type { Clock } from '../core/clock.ts'
import { MAX_TIMEOUT_MS } from '../core/deadline.ts'
import { PageError, type PageErrorCode } from '../core/errors.ts'
import { RequestContext } from '../core/request-context.ts'
import { createSingleFlight } from '../core/single-flight.ts'
import { withoutFragment } from '../core/url.ts'
import type { Fetcher } from '../fetch/fetcher.ts'
import {
  assertNotEmpty,
  assertReadableResponse,
  HTTP_ACCEPTED,
  isPubliclyCacheable,
  NOT_READY_NOTE,
} from '../fetch/status.ts'
import type { Hashers } from '../store/digest.ts'
import type { MemoryCache } from '../store/memory-cache.ts'
import { getJson, type Store, setJson } from '../store/store.ts'
import { type Download, decodeDownload, encodeDownload, FRESH_INTERVAL_SECONDS } from './download-record.ts'

export interface DownloadDeps {
  fetcher: Fetcher
  store: Store
  memory: MemoryCache
  now: Clock
  hashBytes: Hashers['hashBytes']
}

export interface CacheResult {
  download: Download
  isCached: boolean
}

/** Where a download may be cached: also in the shared store, only in this process, or not at all. */
export type CacheScope = 'shared' | 'process' | 'none'

export const getCacheScope = (headers: Headers): CacheScope => (isPubliclyCacheable(headers) ? 'shared' : 'process')

/** Fetches the content on a cache miss. */
export interface Downloader {
  url: URL
  key: string
  /** Only callers with the same `variant` share one `get` call. */
  variant?: string
  get(context: RequestContext): Promise<{ content: Omit<Download, 'hash' | 'capturedAt'>; cacheScope: CacheScope }>
}

export interface DownloadCache {
  /** Tries the in-process cache, then the shared store, then `downloader`. */
  getOrFetch(downloader: Downloader, options: { fresh?: boolean; context: RequestContext }): Promise<CacheResult>
  /** Deletes `key` from the in-process cache and the shared store. */
  invalidate(key: string): Promise<void>
}

/**
 * The result of the last `fresh` fetch of a URL. It invalidates older copies on all instances, including rendered ones.
 */
interface RefetchRecord {
  /** Epoch milliseconds. */
  refetchedAt: number
  /** Absent if the fetch failed with a permanent error. */
  hash?: string
}

/** Errors that invalidate the cached copy. Any other error may be transient. */
const PERMANENT_ERROR_CODES: PageErrorCode[] = [
  'not_found',
  'refused',
  'robots',
  'not_allowed',
  'unsupported',
  'too_large',
]
const CACHE_TTL_MS = 600_000

export const getRemainingTtlMs = (download: Download, nowMs: number): number =>
  download.capturedAt + CACHE_TTL_MS - nowMs

export function createDownloadCache({ store, memory, now, hashBytes }: DownloadDeps): DownloadCache {
  const localCache = memory.getNamespace<Download>('download')
  const singleFlight = createSingleFlight<CacheResult>()
  const getStoreKey = (key: string): string => `download:${key}`
  const getRefetchKey = (url: URL): string => `refetch:${withoutFragment(url)}`

  function cacheLocally(key: string, download: Download): void {
    localCache.set(key, download, { bytes: download.bytes.length, ttlMs: getRemainingTtlMs(download, now()) })
  }

  async function loadFromStore(key: string): Promise<Download | undefined> {
    const record = store.isShared ? await store.get(getStoreKey(key)) : undefined
    const download = record && decodeDownload(record)
    if (!download || getRemainingTtlMs(download, now()) <= 0) return undefined
    if (hashBytes(download.bytes) !== download.hash) return undefined
    cacheLocally(key, download)
    return download
  }

  async function discardIfStale({ url }: Downloader, download: Download | undefined): Promise<Download | undefined> {
    const lastRefetch = download && (await getJson<RefetchRecord>(store, getRefetchKey(url)))
    const isStale = lastRefetch && download.capturedAt <= lastRefetch.refetchedAt && download.hash !== lastRefetch.hash
    return isStale ? undefined : download
  }

  async function downloadAndCache({ key, get }: Downloader, context: RequestContext): Promise<Download> {
    const { content, cacheScope } = await get(context)
    const download = { ...content, capturedAt: now(), hash: hashBytes(content.bytes) }
    if (cacheScope === 'none') return download
    cacheLocally(key, download)
    if (!store.isShared) return download
    // Awaited, because the request for the next chunk may reach another instance immediately.
    if (cacheScope === 'shared') await store.set(getStoreKey(key), encodeDownload(download), CACHE_TTL_MS / 1000)
    else await store.delete(getStoreKey(key))
    return download
  }

  async function invalidate(key: string): Promise<void> {
    localCache.delete(key)
    if (store.isShared) await store.delete(getStoreKey(key))
  }

  async function refetchDownload(downloader: Downloader, context: RequestContext): Promise<Download> {
    const publishRefetch = (refetchRecord: RefetchRecord): Promise<boolean> =>
      setJson(store, getRefetchKey(downloader.url), refetchRecord, CACHE_TTL_MS / 1000)
    try {
      const download = await downloadAndCache(downloader, context)
      await publishRefetch({ refetchedAt: download.capturedAt, hash: download.hash })
      return download
    } catch (error) {
      if (error instanceof PageError && PERMANENT_ERROR_CODES.includes(error.code))
        await Promise.all([invalidate(downloader.key), publishRefetch({ refetchedAt: now() })])
      throw error
    }
  }

  return {
    getOrFetch(downloader, { fresh = false, context }) {
      const { key, variant } = downloader
      const loadDownload = async (sharedContext: RequestContext): Promise<CacheResult> => {
        // The lease is never released: its expiry limits the rate of refetches.
        const mayRefetch = fresh && (await store.acquireLease(`fresh:${key}`, FRESH_INTERVAL_SECONDS))
        if (mayRefetch) return { download: await refetchDownload(downloader, sharedContext), isCached: false }
        const cached =
          (await discardIfStale(downloader, localCache.get(key))) ??
          (await discardIfStale(downloader, await loadFromStore(key)))
        return {
          download: cached ?? (await downloadAndCache(downloader, sharedContext)),
          isCached: cached !== undefined,
        }
      }
      return context.run((waiterContext) => singleFlight(`${fresh} ${variant} ${key}`, waiterContext, loadDownload))
    },
    invalidate,
  }
}

/** Downloads `url` over HTTP, without a browser. */
export function createHttpDownloader(url: URL, fresh: boolean | undefined, { fetcher }: DownloadDeps): Downloader {
  const key = withoutFragment(url)
  return {
    url,
    key,
    async get(firstContext) {
      // Each caller has its own deadline. This timeout only bounds a download that new callers keep joining.
      const context = new RequestContext(firstContext).withTimeout(MAX_TIMEOUT_MS)
      const response = await fetcher.fetch(
        new URL(key),
        { purpose: 'page', fresh, validateResponse: assertReadableResponse },
        context,
      )
      assertNotEmpty(response)
      const { headers, body: bytes } = response
      const content = { url: response.url, contentType: headers.get('content-type') ?? undefined, bytes }
      if (response.status === HTTP_ACCEPTED)
        return { content: { ...content, warnings: [NOT_READY_NOTE] }, cacheScope: 'none' }
      return { content, cacheScope: getCacheScope(headers) }
    },
  }
}

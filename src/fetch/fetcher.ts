import type { ByteQuota } from '../core/byte-quota.ts'
import { PageError } from '../core/errors.ts'
import type { Queue } from '../core/queue.ts'
import type { RequestContext } from '../core/request-context.ts'
import { createSingleFlight } from '../core/single-flight.ts'
import { PASS_PART } from '../core/suggestions.ts'
import { withoutFragment } from '../core/url.ts'
import { getRefreshTarget } from '../formats/html/meta-refresh.ts'
import type { MemoryCache } from '../store/memory-cache.ts'
import { isClosedConnectionError } from './network-errors.ts'
import { readBytes } from './read-bytes.ts'
import { RedirectChain, TooManyRedirectsError } from './redirects.ts'
import {
  createRobotsDisallowedError,
  decodeRobotsResponse,
  MAX_ROBOTS_BYTES,
  parseRobots,
  type Robots,
} from './robots.ts'
import { type IncomingResponse, type SendDeps, sendGuardedRequest, withCookie } from './send.ts'
import { assertBodyDecoded, isRedirect, type ResponseHead } from './status.ts'
import { assertFetchable, resolveRedirectTarget } from './url.ts'

/** Headers sent only to `origin`, also after a redirect. They may include Cookie and User-Agent. */
export interface Credentials {
  origin: string
  headers: Record<string, string>
}

export interface FetchOptions {
  /**
   * - `page` obeys robots.txt unless the operator has turned that off, and `crawl` obeys it always. Both follow
   *   redirects and refreshes, and read the body of a 2xx response only.
   * - `resource` is the same without robots.txt and refreshes.
   * - `single` is one request, such as a browser's or an action's: no robots.txt, no following of redirects, and the
   *   body whatever the status.
   */
  purpose: 'page' | 'crawl' | 'resource' | 'single'
  /** Request headers, such as If-None-Match. Cookie and User-Agent are ignored. */
  headers?: Record<string, string>
  credentials?: Credentials
  method?: string
  body?: Uint8Array
  redirect?: 'manual'
  /** Bypasses intermediate caches, such as Cloudflare's. */
  fresh?: boolean
  /** Counts as a crawl request against the host's rate limit, regardless of `purpose`. */
  isCrawl?: boolean
  /** Retries a `single` GET on a closed connection, as for the other purposes. An action's GET can have side effects. */
  isIdempotent?: boolean
  /** Reads the body whatever the status, since an API explains an error there. */
  readsErrorBody?: boolean
  /** Truncates a body at the size limit instead of rejecting it. */
  truncate?: boolean
  /** Called before each HTTP request, robots.txt and redirects included. It may throw to end the fetch. */
  onRequest?: () => void
  /** Called with the status and headers of each response, redirects included. */
  onResponse?: (head: ResponseHead) => void
  /** Called with the size of each chunk of the body. It may throw to abort the download. */
  onBytes?: (bytes: number) => void
  /** Maximum body size after decompression, capped at MAX_DOWNLOAD_BYTES. */
  maxBytes?: number
  /** Called with the final response before its body is read. It throws to reject the response. */
  validateResponse?: (head: ResponseHead) => void
}

export interface FetchResult extends ResponseHead {
  body: Uint8Array
  truncated?: boolean
}

/**
 * The context's deadline covers queueing, robots.txt, redirects and the body. Rejects with a PageError or the signal's
 * reason.
 */
export interface Fetcher {
  /** Resolves for any HTTP status. `getStatusError` converts an unsuccessful one to an error. */
  fetch(url: URL, options: FetchOptions, context: RequestContext): Promise<FetchResult>
  /** The cached rules of the URL's origin. */
  getRobots(url: URL, context: RequestContext, onRequest?: () => void): Promise<Robots>
}

export interface FetcherDeps extends SendDeps {
  memory: MemoryCache
  downloadQueue: Queue
  bytesInFlight: ByteQuota
}

export const MAX_DOWNLOAD_BYTES = 15_000_000
export const MAX_POST_BYTES = 256_000
const ROBOTS_TTL_MS = 3_600_000
const ROBOTS_FAILURE_TTL_MS = 5000
/** The estimated heap size of a PageError with its stack trace. */
const CACHED_ERROR_BYTES = 4000

/** The estimated heap size of the rules parsed from `text`. */
const estimateRobotsBytes = (text: string): number => 1000 + text.length * 6

export const createTooLargeError = (subject: string, maxBytes: number): PageError =>
  new PageError('too_large', `The ${subject} exceeds the limit of ${maxBytes / 1_000_000} MB.`, {
    nextStep: ['Look for a smaller version, such as one chapter.', PASS_PART],
  })

export function createFetcher(deps: FetcherDeps): Fetcher {
  const { settings, downloadQueue, bytesInFlight } = deps
  const robotsCache = deps.memory.getNamespace<Robots | PageError>('robots')
  const robotsSingleFlight = createSingleFlight<Robots>()

  async function readBody(
    stream: IncomingResponse['body'],
    options: FetchOptions,
    context: RequestContext,
  ): Promise<Omit<FetchResult, keyof ResponseHead>> {
    const maxBytes = Math.min(options.maxBytes ?? Infinity, MAX_DOWNLOAD_BYTES)
    const { bytes, complete } = await bytesInFlight(context, (reserveBytes) =>
      readBytes(stream, maxBytes, (byteCount) => {
        reserveBytes(byteCount)
        options.onBytes?.(byteCount)
      }),
    )
    if (!complete && !options.truncate) throw createTooLargeError('page', maxBytes)
    return { body: bytes, truncated: !complete }
  }

  /** Requests `startUrl` and each redirect or refresh target, all through `sendGuardedRequest`. */
  async function fetchWithRedirects(
    startUrl: URL,
    options: FetchOptions,
    context: RequestContext,
  ): Promise<FetchResult> {
    const {
      purpose,
      onRequest,
      credentials,
      headers = {},
      method = 'GET',
      body,
      isCrawl = purpose === 'crawl',
      isIdempotent = purpose !== 'single',
    } = options
    const isDocument = purpose === 'page' || purpose === 'crawl'
    const obeysRobots = purpose === 'crawl' || (purpose === 'page' && !settings.ignoreRobots)
    const followsRedirects = purpose !== 'single' && !options.redirect
    const cache = options.fresh || credentials ? ('no-store' as const) : undefined
    const request = { method, headers, body, isCrawl, cache, signal: context.signal }
    for (const chain = new RedirectChain(startUrl); ;) {
      const { url } = chain
      assertFetchable(url)
      if (obeysRobots && !(await loadRobots(url, context, onRequest)).isAllowed(url))
        throw createRobotsDisallowedError(url)
      const trustedHeaders = withCookie(credentials?.origin === url.origin ? credentials.headers : {}, chain.cookie)
      const sendRequest = async (): Promise<IncomingResponse> => {
        onRequest?.()
        return sendGuardedRequest(url, { ...request, trustedHeaders }, deps)
      }
      // A site can close a keep-alive connection just as it is reused, and the transport does not retry then.
      const response = await sendRequest().catch((error: unknown) =>
        isIdempotent && method === 'GET' && isClosedConnectionError(error) ? sendRequest() : Promise.reject(error),
      )
      try {
        const head = { url: withoutFragment(url), status: response.status, headers: response.headers }
        options.onResponse?.(head)
        const location =
          followsRedirects && isRedirect(head) && resolveRedirectTarget(head.headers.get('location') ?? '', url)
        const isRedirected = location && (await chain.followRedirect(head, location))
        if (isRedirected) continue
        if (followsRedirects || !isRedirect(head)) options.validateResponse?.(head)
        const isOk = head.status >= 200 && head.status < 300
        if (isOk) assertBodyDecoded(head)
        const result = {
          ...head,
          ...(await readBody(
            isOk || purpose === 'single' || options.readsErrorBody ? response.body : null,
            options,
            context,
          )),
        }
        const refreshUrl = followsRedirects && isDocument && isOk && (await getRefreshTarget(result))
        const isRefreshed = refreshUrl && (await chain.followRedirect(head, refreshUrl))
        if (!isRefreshed) return result
      } finally {
        // An unread body would keep its connection open.
        response.body?.cancel().catch(() => {})
      }
    }
  }

  /** RFC 9309, section 2.3.1.2: a file behind too many redirects counts as absent. */
  const fetchRobotsText = (origin: string, context: RequestContext, onRequest?: () => void): Promise<string> =>
    fetchWithRedirects(
      new URL('/robots.txt', origin),
      { purpose: 'resource', maxBytes: MAX_ROBOTS_BYTES, truncate: true, onRequest },
      context,
    )
      .then(decodeRobotsResponse)
      .catch((error: unknown) => (error instanceof TooManyRedirectsError ? '' : Promise.reject(error)))

  async function loadRobots({ origin }: URL, context: RequestContext, onRequest?: () => void): Promise<Robots> {
    const cached = robotsCache.get(origin)
    if (cached instanceof PageError) throw cached
    if (cached) return cached
    return robotsSingleFlight(origin, context, async (sharedContext) => {
      try {
        const text = await fetchRobotsText(origin, sharedContext, onRequest)
        const robots = parseRobots(origin, text)
        robotsCache.set(origin, robots, { bytes: estimateRobotsBytes(text), ttlMs: ROBOTS_TTL_MS })
        return robots
      } catch (error) {
        if (error instanceof PageError && error.code !== 'busy' && !sharedContext.signal.aborted) {
          robotsCache.set(origin, error, { bytes: CACHED_ERROR_BYTES, ttlMs: ROBOTS_FAILURE_TTL_MS })
        }
        throw error
      }
    })
  }

  return {
    async fetch(url, options, context) {
      if (options.body && options.body.length > MAX_POST_BYTES) throw createTooLargeError('request', MAX_POST_BYTES)
      return context.run((timedContext) =>
        downloadQueue(timedContext, (reportProgress) => {
          const onBytes = (byteCount: number): void => {
            reportProgress(byteCount)
            options.onBytes?.(byteCount)
          }
          return fetchWithRedirects(url, { ...options, onBytes }, timedContext)
        }),
      )
    },
    getRobots: (url, context, onRequest) => context.run((timedContext) => loadRobots(url, timedContext, onRequest)),
  }
}

import { raceWithSignal } from '../core/deadline.ts'
import { PageError } from '../core/errors.ts'
import type { Settings } from '../core/settings.ts'
import { withoutFragment } from '../core/url.ts'
import { NAME, VERSION } from '../core/version.ts'
import type { Hashers } from '../store/digest.ts'
import type { Limiter } from '../store/limiter.ts'
import { isAllowedHost, type Resolver, resolveAllowedAddresses } from './ip-address.ts'
import { createConnectionError } from './network-errors.ts'
import type { ByteStream } from './read-bytes.ts'
import { assertFetchable, getHostname } from './url.ts'

export interface OutgoingRequest {
  method: string
  headers: Record<string, string>
  body?: Uint8Array
  signal: AbortSignal
  /** Bypasses intermediate caches, such as Cloudflare's. */
  cache?: 'no-store'
}

/** Content-Encoding is present only if the body could not be decoded. Reading a truncated body throws. */
export type IncomingResponse = Pick<Response, 'status' | 'headers'> & { body: ByteStream | null }

export interface GuardedRequest extends OutgoingRequest {
  /** Unlike `headers`, these may include Cookie and User-Agent. */
  trustedHeaders?: Record<string, string>
  /** A crawl request may use only CRAWL_FRACTION of the host's rate limit, leaving the rest for single-page reads. */
  isCrawl?: boolean
}

/** The runtime's DNS resolver and HTTP transport. */
export interface Network extends Resolver {
  /**
   * Sends one request: decompresses, follows no redirect, and connects only to `ipAddresses` if the platform supports
   * that.
   */
  send(url: string, request: OutgoingRequest, ipAddresses: string[]): Promise<IncomingResponse>
}

export interface SendDeps {
  settings: Settings
  network: Network
  limiter: Limiter
  pseudonymize: Hashers['pseudonymize']
}

const PRODUCT_TOKEN = `${NAME}/${VERSION}`

/** Wikimedia's policy requires a contact. The public URL is reduced to its origin, because its path can be a secret. */
export function formatUserAgent({ contact, publicUrl }: Partial<Settings> = {}): string {
  const address = contact ?? (publicUrl && new URL(publicUrl).origin)
  return `Mozilla/5.0 (compatible; ${PRODUCT_TOKEN}${address ? `; +${address.replace(/[()\\]/g, '\\$&')}` : ''})`
}

/** True for any version, so that no two deployments can be made to call each other in a loop. */
export const isPlainpageUserAgent = (userAgent: string): boolean => userAgent.includes(`(compatible; ${NAME}/`)

/** A browser's default headers. Requesting Markdown could return a different document than a browser gets. */
const DEFAULT_HEADERS = {
  accept: 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8',
  'accept-language': 'en-US,en;q=0.9,*;q=0.5',
}

/** Connection-level headers, which the platform sets. */
const CONNECTION_HEADER_PATTERN =
  /^(?:host|connection|keep-alive|upgrade|te|expect|proxy-.*|content-length|.*-encoding)$/
/** Headers that identify the client, and client hints. */
const TRUSTED_HEADER_PATTERN = /^(?:cookie|user-agent|sec-ch-.*)$/
/** How much of a host's rate limit crawls may use. */
const CRAWL_FRACTION = 0.8

const filterSendableHeaders = (headers: Record<string, string>): [string, string][] =>
  Object.entries(headers)
    .map(([name, value]): [string, string] => [name.toLowerCase(), value])
    .filter(([name]) => !CONNECTION_HEADER_PATTERN.test(name))

const buildOutgoingHeaders = (
  { headers, trustedHeaders = {} }: GuardedRequest,
  settings: Settings,
): Record<string, string> => ({
  ...DEFAULT_HEADERS,
  ...Object.fromEntries(filterSendableHeaders(headers).filter(([name]) => !TRUSTED_HEADER_PATTERN.test(name))),
  'user-agent': formatUserAgent(settings),
  ...Object.fromEntries(filterSendableHeaders(trustedHeaders)),
})

/** The headers with `cookie` added to any that they have. */
export function withCookie(inputHeaders: Record<string, string> = {}, cookie = ''): Record<string, string> {
  const headers = Object.fromEntries(filterSendableHeaders(inputHeaders))
  return cookie ? { ...headers, cookie: headers.cookie ? `${headers.cookie}; ${cookie}` : cookie } : headers
}

async function consumeHostRateLimit(
  url: URL,
  isCrawl: boolean,
  { settings, limiter, pseudonymize }: SendDeps,
): Promise<void> {
  if (settings.hostLimit === 0 || isAllowedHost(url, settings.allowHosts)) return
  const perMinute = Math.max(1, Math.floor(settings.hostLimit * (isCrawl ? CRAWL_FRACTION : 1)))
  const retryAfterSeconds = await limiter.consumeTokens({
    key: `host:${pseudonymize(getHostname(url))}`,
    perMinute,
    cost: 1,
    isBatched: true,
  })
  if (retryAfterSeconds === 0) return
  const message = `${isCrawl ? 'A crawl' : 'This server'} may make ${perMinute} requests a minute to ${url.hostname}, across all callers, and that rate limit has been reached.`
  throw new PageError('rate_limited', message, {
    nextStep: `Try again in ${retryAfterSeconds} seconds.`,
    retryAfterSeconds,
  })
}

/** All outgoing requests go through here: one request, to a validated IP address, within the host's rate limit. */
export async function sendGuardedRequest(url: URL, request: GuardedRequest, deps: SendDeps): Promise<IncomingResponse> {
  const { network, settings } = deps
  const { method, body, signal, cache, isCrawl = false } = request
  assertFetchable(url)
  const ipAddresses = await raceWithSignal(resolveAllowedAddresses(url, network, settings.allowHosts), signal)
  await consumeHostRateLimit(url, isCrawl, deps)
  const outgoingRequest = { method, body, signal, cache, headers: buildOutgoingHeaders(request, settings) }
  try {
    return await network.send(withoutFragment(url), outgoingRequest, ipAddresses)
  } catch (error) {
    signal.throwIfAborted()
    throw createConnectionError(url, error, network.hasProxy)
  }
}

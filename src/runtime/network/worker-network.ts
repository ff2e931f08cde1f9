import { resolve4, resolve6 } from 'node:dns/promises'
import { LRUCache } from 'lru-cache'
import type { ConnectionTransport } from 'puppeteer-core'
import {
  type Browser,
  createAuthorizationHeaders,
  createBrowserLimitError,
  createRemoteBrowser,
  resolveWebSocketUrl,
} from '../../browser/browser.ts'
import { NOOP_LOGGER } from '../../browser/logger.ts'
import { BROWSER_OFF, isCdpUrl, SettingError, type Settings } from '../../core/settings.ts'
import type { Network } from '../../fetch/send.ts'
import { parseRetryAfter } from '../../fetch/status.ts'

const NO_RECORD_CODES = new Set(['ENOTFOUND', 'ENODATA'])
/** A lookup is two subrequests, which a crawl would make again for every page. */
const DNS_TTL_MS = 30_000
/**
 * Unless this header is set, Cloudflare fills it with the client's IP address. This value is the IP address common to
 * all Workers.
 */
const ANONYMOUS_IP_HEADER = { 'x-real-ip': '2a06:98c0:3600::103' }
/**
 * A binding ignores the host. The browser exits `keep_alive` milliseconds after its connection closes; 10000 is the
 * minimum.
 */
const BINDING_URL = 'https://browser.binding/v1/devtools/browser?keep_alive=10000'

async function resolveHostname(hostname: string): Promise<string[]> {
  const ignoreMissingRecord = (error: NodeJS.ErrnoException): string[] => {
    if (NO_RECORD_CODES.has(error.code ?? '')) return []
    throw error
  }
  const records = await Promise.all([
    resolve4(hostname).catch(ignoreMissingRecord),
    resolve6(hostname).catch(ignoreMissingRecord),
  ])
  return records.flat()
}

/**
 * A Worker cannot pin the IP address that it connects to. The `global_fetch_strictly_public` flag backs up the address
 * check.
 */
export function createWorkerNetwork(): Network {
  const dnsCache = new LRUCache<string, string[]>({ max: 1000, ttl: DNS_TTL_MS, ttlResolution: 0 })
  return {
    async resolve(hostname) {
      const ipAddresses = dnsCache.get(hostname) ?? (await resolveHostname(hostname))
      if (ipAddresses.length > 0 && !dnsCache.has(hostname)) dnsCache.set(hostname, ipAddresses)
      return ipAddresses
    },
    async send(url, request) {
      const init = { ...request, headers: { ...request.headers, ...ANONYMOUS_IP_HEADER }, redirect: 'manual' }
      const { status, body, headers: responseHeaders } = await fetch(url, init as RequestInit)
      const headers = new Headers(responseHeaders)
      // workerd decodes exactly these two, and leaves the header.
      if (/^(?:gzip|br)$/.test(headers.get('content-encoding') ?? '')) headers.delete('content-encoding')
      return { status, headers, body }
    },
  }
}

/** Cloudflare's Browser Rendering, as `[browser]` in wrangler.toml provides it. */
export interface BrowserBinding {
  fetch: typeof fetch
}

/** Unlike `new WebSocket`, an upgrade through fetch can carry headers and go through a binding. */
async function createWebSocketTransport(upgradeResponse: Promise<Response>): Promise<ConnectionTransport> {
  const { webSocket, status, headers } = (await upgradeResponse) as Response & {
    webSocket?: WebSocket & { accept(): void }
  }
  if (status === 429) throw createBrowserLimitError(parseRetryAfter(headers))
  if (!webSocket) throw new Error(`The browser returned HTTP ${status} instead of a WebSocket upgrade.`)
  const { BrowserWebSocketTransport } = await import('puppeteer-core/internal/common/BrowserWebSocketTransport.js')
  webSocket.accept()
  return new BrowserWebSocketTransport(webSocket, NOOP_LOGGER)
}

export function createWorkerBrowser(
  { browser, browserToken }: Settings,
  binding?: BrowserBinding,
): Browser | undefined {
  const upgradeHeaders = { upgrade: 'websocket', ...ANONYMOUS_IP_HEADER }
  if (browser === BROWSER_OFF) return undefined
  if (browser === undefined)
    return (
      binding &&
      createRemoteBrowser(() => createWebSocketTransport(binding.fetch(BINDING_URL, { headers: upgradeHeaders })))
    )
  if (!isCdpUrl(browser))
    throw new SettingError('PLAINPAGE_BROWSER must be a CDP URL: a Worker cannot launch a browser.')
  return createRemoteBrowser(async (signal) => {
    const url = await resolveWebSocketUrl(browser, browserToken, signal)
    return createWebSocketTransport(
      fetch(url.replace(/^ws/, 'http'), {
        headers: { ...upgradeHeaders, ...createAuthorizationHeaders(browserToken) },
      }),
    )
  })
}

import type { Agent, IncomingMessage } from 'node:http'
import { isIP, type LookupFunction } from 'node:net'
import type { Readable } from 'node:stream'
import { LRUCache } from 'lru-cache'
import type { IncomingResponse, Network, OutgoingRequest } from '../../fetch/send.ts'
import { ACCEPT_ENCODING, decompressBody } from './decompress.ts'

/** Some sites' policy and cookie headers exceed Node's default of 16 kB. */
export const MAX_HEADER_BYTES = 128 * 1024
const MAX_CONNECTION_POOLS = 256
const CONNECT_TIMEOUT_MS = 10_000
/** Shorter than the five seconds after which many servers close an idle connection. */
const KEEP_ALIVE_MS = 4000
const NO_CACHE_HEADERS = { 'cache-control': 'no-cache', pragma: 'no-cache' }

export interface RawResponse {
  status: number
  headers: NodeJS.Dict<string | string[]>
  /** Not yet decompressed. */
  body: Readable
}

/** Sends requests to one origin, and reuses its connections. Idle connections close by themselves. */
export type ConnectionPool = (url: URL, request: OutgoingRequest) => Promise<RawResponse>

/** Resolves to `ipAddresses` without another DNS lookup, which prevents DNS rebinding. */
export function createPinnedLookup(ipAddresses: string[]): LookupFunction {
  const records = ipAddresses.map((address) => ({ address, family: isIP(address) }))
  return (_hostname, _options, callback) => callback(records.length > 0 ? null : new Error('ENOTFOUND'), records)
}

/**
 * Uses Node's HTTP client. `fetch` takes twice the CPU time, accepts a truncated compressed body as complete, and
 * repeats any request that gets status 421.
 */
export function createDirectPool({ protocol }: URL, ipAddresses: string[]): ConnectionPool {
  const client = protocol === 'https:' ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http')
  const agent: Agent = new client.Agent({
    keepAlive: true,
    timeout: KEEP_ALIVE_MS,
    autoSelectFamily: true,
    lookup: createPinnedLookup(ipAddresses),
    ALPNProtocols: ['http/1.1'],
  })
  return (url, { method, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      const options = { agent, method, headers, signal, maxHeaderSize: MAX_HEADER_BYTES, timeout: CONNECT_TIMEOUT_MS }
      const request = client.request(url, options, (response: IncomingMessage) =>
        resolve({ status: response.statusCode as number, headers: response.headersDistinct, body: response }),
      )
      // Once connected, only the caller's deadline applies.
      request.on('timeout', () => request.socket?.connecting && request.destroy(new Error('ETIMEDOUT')))
      request.on('upgrade', (_response, socket) => {
        socket.destroy()
        reject(new Error('The server switched protocols.'))
      })
      request.on('error', reject).end(body)
    })
}

function toIncomingResponse({ status, headers: rawHeaders, body }: RawResponse): IncomingResponse {
  const headers = new Headers()
  for (const [name, values = []] of Object.entries(rawHeaders))
    for (const value of [values].flat()) headers.append(name, value)
  // An error is thrown by the next read. Without a listener, it would end the process if the body is never read.
  body.on('error', () => {})
  const decodedBody = decompressBody(body, headers.get('content-encoding') ?? '')
  if (decodedBody) headers.delete('content-encoding')
  const chunks = (decodedBody ?? body)[Symbol.asyncIterator]()
  const reader = { read: () => chunks.next(), releaseLock: () => {} }
  return { status, headers, body: { getReader: () => reader, cancel: async () => void body.destroy() } }
}

/** Keeps one pool from `createPool` for each origin and set of IP addresses. */
export function createNodeTransport(createPool: typeof createDirectPool = createDirectPool): Network['send'] {
  const pools = new LRUCache<string, ConnectionPool>({ max: MAX_CONNECTION_POOLS })
  return async (rawUrl, request, ipAddresses) => {
    const url = new URL(rawUrl)
    const key = `${url.origin} ${ipAddresses.toSorted()}`
    const pool = pools.get(key) ?? createPool(url, ipAddresses)
    pools.set(key, pool)
    const headers = {
      ...(request.cache && NO_CACHE_HEADERS),
      ...request.headers,
      'accept-encoding': ACCEPT_ENCODING,
      // Node sends the body of a DELETE without a length, and a server would read it as another request.
      ...(request.body && { 'content-length': String(request.body.length) }),
    }
    return toIncomingResponse(await pool(url, { ...request, headers }))
  }
}

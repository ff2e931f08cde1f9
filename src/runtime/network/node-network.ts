import { lookup } from 'node:dns/promises'
import type { Dispatcher, EnvHttpProxyAgent } from 'undici'
import { type Environment, SettingError } from '../../core/settings.ts'
import type { Network } from '../../fetch/send.ts'
import {
  type ConnectionPool,
  createDirectPool,
  createNodeTransport,
  createPinnedLookup,
  MAX_HEADER_BYTES,
} from './node-transport.ts'

async function resolveHostname(hostname: string): Promise<string[]> {
  try {
    return (await lookup(hostname, { all: true })).map(({ address }) => address)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTFOUND') return []
    throw error
  }
}

type Proxies = Pick<EnvHttpProxyAgent.Options, 'httpProxy' | 'httpsProxy' | 'noProxy'>

/** Returns undefined if `env` sets no proxy. The variables are interpreted as in curl. */
function parseProxies(env: Environment): Proxies | undefined {
  const readVariable = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim()
  const [httpProxy, httpsProxy] = ['HTTP_PROXY', 'HTTPS_PROXY'].map((name) => {
    const url = readVariable(name).replace(/^(?!\w+:\/\/)(?=.)/, 'http://')
    if (url && !(/^(?:https?|socks5):/i.test(url) && URL.canParse(url)))
      throw new SettingError(`${name} must be the URL of a proxy, such as http://proxy.example:3128.`)
    return url
  })
  return httpProxy || httpsProxy ? { httpProxy, httpsProxy, noProxy: readVariable('NO_PROXY') } : undefined
}

/**
 * Uses undici, because the proxy support in Node's client lacks SOCKS. A proxy does its own lookup, so `ipAddresses`
 * apply only to the hosts in NO_PROXY.
 */
function createProxyPool(ipAddresses: string[], proxies: Proxies): ConnectionPool {
  const connect = { autoSelectFamily: true, lookup: createPinnedLookup(ipAddresses) }
  // Over HTTP/2, undici would not apply the header limit, and callers would share one connection and its stalls.
  const options = { ...proxies, connect, allowH2: false, maxHeaderSize: MAX_HEADER_BYTES, proxyTunnel: false }
  let agent: Dispatcher | undefined
  return async ({ origin, pathname, search }, { method, headers, body, signal }) => {
    const undici = await import('undici')
    agent ??= new undici.EnvHttpProxyAgent(options)
    const response = await agent.request({ origin, path: pathname + search, method, headers, body, signal })
    return { status: response.statusCode, headers: response.headers, body: response.body }
  }
}

/** Uses the proxies set in `env`. A shared server passes none, since IP addresses cannot be pinned through a proxy. */
export function createNodeNetwork(env: Environment = {}): Network {
  const proxies = parseProxies(env)
  return {
    resolve: resolveHostname,
    hasProxy: proxies !== undefined,
    send: createNodeTransport((url, ipAddresses) => {
      // Loopback bypasses the proxy, which would connect to its own host.
      const isLoopback = ipAddresses.some((address) => /^127\.|^::1$/.test(address))
      return proxies && !isLoopback ? createProxyPool(ipAddresses, proxies) : createDirectPool(url, ipAddresses)
    }),
  }
}

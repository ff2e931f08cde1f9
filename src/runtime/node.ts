import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { RequestContext } from '../core/request-context.ts'
import { MAX_RESERVATION_MS } from '../core/reservations.ts'
import { SettingError } from '../core/settings.ts'
import { startInterval, startTimeout } from '../core/timers.ts'
import { assertServable, createHttpApp } from '../http/app.ts'
import { getClientKey, getForwardedAddress, parseIpAddress } from '../http/client-address.ts'
import { createLegacyElicitation } from '../http/legacy-elicitation.ts'
import type { Services } from '../operations/services.ts'
import { createMemoryGrantStore } from '../store/grant-store.ts'
import { trackUnsentResponse } from './response-backpressure.ts'
import { waitForStopSignal } from './stop-signal.ts'
import { setServerFlags } from './threads/v8-flags.ts'
import { warmUpThreadPool } from './threads/warm-up.ts'

export interface RunningServer {
  origin: string
  /** Stops accepting requests, waits for those in progress, and closes the services. */
  close(): Promise<void>
}

/** Longer than a call's default timeout, and shorter than the 30 seconds that orchestrators usually wait. */
const SHUTDOWN_GRACE_MS = 20_000
/** Longer than the 60 seconds that proxies usually keep an idle connection, or they would reuse a closed one. */
const KEEP_ALIVE_MS = 65_000
const IDLE_CHECK_INTERVAL_MS = 50

export async function startHttpServer(services: Services): Promise<RunningServer> {
  // Also checked here, so that a failed start does not leave the port open.
  assertServable(services)
  const { host, port, trustProxy } = services.settings
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: MAX_RESERVATION_MS }).listen(
    port,
    host,
  )
  await once(server, 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new SettingError(`Cannot listen on ${host}:${port} (${code}). Set another HOST or PORT.`)
  })
  const boundAddress = server.address() as AddressInfo
  const getClientAddress = ({ headers, socket }: IncomingMessage): string | undefined =>
    getForwardedAddress(headers['x-forwarded-for']?.toString(), trustProxy) ?? socket.remoteAddress
  const app = createHttpApp(services, {
    loopback: parseIpAddress(boundAddress.address)?.range() === 'loopback',
    clientAddress: (c) => getClientAddress(c.env.incoming),
    elicitation: createLegacyElicitation(),
    grantStore: createMemoryGrantStore(services.now),
  })
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))))
  function closeIdleSockets(): void {
    server.closeIdleConnections()
    // Browsers preconnect, and Node does not count those sockets as idle.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy()
  }
  async function drainConnections(): Promise<void> {
    using _idleCheckTimer = startInterval(closeIdleSockets, IDLE_CHECK_INTERVAL_MS)
    using _forceCloseTimer = startTimeout(() => server.closeAllConnections(), SHUTDOWN_GRACE_MS)
    await new Promise((resolve) => server.close(resolve))
  }
  const handleRequest = getRequestListener(app.fetch)
  server.on('request', (request, response) => {
    const createContext = (): RequestContext =>
      new RequestContext({ now: services.now, clientId: getClientKey(parseIpAddress(getClientAddress(request))) })
    trackUnsentResponse(response, services.bytesInFlight, createContext)
    void handleRequest(request, response)
  })
  return {
    origin: `http://${boundAddress.family === 'IPv6' ? `[${boundAddress.address}]` : boundAddress.address}:${boundAddress.port}`,
    async close() {
      await drainConnections()
      await services.close()
    },
  }
}

/** Serves until SIGINT or SIGTERM. */
export async function serveHttp(services: Services): Promise<void> {
  const stopPromise = waitForStopSignal()
  const server = await startHttpServer(services)
  const homePageLabel = services.settings.site ? 'a search page' : 'a playground'
  process.stderr.write(`plainpage is serving MCP at ${server.origin}/mcp and ${homePageLabel} at ${server.origin}/\n`)
  setServerFlags()
  warmUpThreadPool(services)
  await stopPromise
  await server.close()
}

import { waitUntil } from '@vercel/functions'
import { createHttpApp } from '../http/app.ts'
import { createNodeServices } from './node-services.ts'
import { allowV8Flags, setServerFlags } from './threads/v8-flags.ts'
import { warmUpThreadPool } from './threads/warm-up.ts'

/** Leaves time to convert and respond within the `maxDuration` of vercel.json. */
const TIMEOUT_MS = 52_000

allowV8Flags()
const services = createNodeServices(process.env, { limits: { timeoutMs: TIMEOUT_MS } })
setServerFlags()
warmUpThreadPool(services)
const app = createHttpApp(services, {
  // Vercel overwrites this header, so a client cannot choose it.
  clientAddress: (c) => c.req.header('x-real-ip'),
  isHostTrusted: true,
  keepAlive: (_c, task) => waitUntil(task),
})

export default { fetch: async (request: Request): Promise<Response> => app.fetch(request) }

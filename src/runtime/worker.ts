import type { ExecutionContext, Hono } from 'hono'
import { setMaxNodeCount } from '../core/heap-limit.ts'
import { type Environment, parseSettings, SettingError } from '../core/settings.ts'
import { createHttpApp } from '../http/app.ts'
import type { Executor } from '../page/converter.ts'
import { inlineExecutors } from '../page/inline-executor.ts'
import { clearDerivedValues } from '../read/page-memo.ts'
import { createServices } from './create-services.ts'
import { type BrowserBinding, createWorkerBrowser, createWorkerNetwork } from './network/worker-network.ts'

/** An isolate has 128 MB, and a page can take 30 times its size. A request can take two more subrequests for DNS, and one for Redis. */
const LIMITS = {
  memoryCacheBytes: 12_000_000,
  bytesInFlight: 26_000_000,
  heavyConversions: 1,
  textBytes: 3_000_000,
  requestBytes: 5_000_000,
  subrequestsPerRequest: 4,
}

/**
 * About 30 MB of heap. With `memoryCacheBytes`, `bytesInFlight` and one WASM memory of MAX_WASM_BYTES, the total is 116
 * MB. `bytesInFlight` cannot be lower: one client's quota must fit a download of MAX_DOWNLOAD_BYTES.
 */
const MAX_NODE_COUNT = 200_000

/**
 * Cached page indexes take as much heap as a parse, and only one of the two fits, so they are cleared before each
 * conversion.
 */
function limitExecutorHeap(executor: Executor): Executor {
  return {
    ...executor,
    convert(body, options, context) {
      clearDerivedValues()
      return executor.convert(body, options, context)
    },
  }
}

function buildApp(env: Environment): Hono {
  setMaxNodeCount(MAX_NODE_COUNT)
  const settings = parseSettings(env)
  const binding = typeof env.BROWSER === 'object' ? (env.BROWSER as BrowserBinding) : undefined
  const services = createServices(settings, {
    executors: {
      ...inlineExecutors,
      light: limitExecutorHeap(inlineExecutors.light),
      heavy: limitExecutorHeap(inlineExecutors.heavy),
    },
    network: createWorkerNetwork(),
    browser: createWorkerBrowser(settings, binding),
    limits: { ...LIMITS, subrequests: settings.subrequests },
    log: (entry) => console.log(JSON.stringify(entry)),
  })
  return createHttpApp(services, {
    clientAddress: (c) => c.req.header('cf-connecting-ip'),
    isHostTrusted: true,
    keepAlive: (c, task) => c.executionCtx.waitUntil(task),
  })
}

let app: Hono | undefined

export default {
  async fetch(request: Request, env: Environment, context: ExecutionContext): Promise<Response> {
    try {
      app ??= buildApp(env)
    } catch (error) {
      // A Worker has no startup phase that can fail, so every response names the invalid setting.
      if (error instanceof SettingError) return new Response(error.message, { status: 500 })
      throw error
    }
    return app.fetch(request, env, context)
  },
}

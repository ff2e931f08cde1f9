import { existsSync } from 'node:fs'
import { type Environment, parseSettings } from '../core/settings.ts'
import type { Services } from '../operations/services.ts'
import { inlineExecutors } from '../page/inline-executor.ts'
import { createServices, type Platform } from './create-services.ts'
import { createNodeNetwork } from './network/node-network.ts'
import { createNodeBrowser } from './node-browser.ts'
import { createRedisSocket } from './redis-socket.ts'
import { logToStderr } from './stderr-log.ts'
import { createWorkerPools } from './threads/worker-pools.ts'

const THREAD_ENTRY_URL = new URL('./thread.js', import.meta.url)

export interface NodePlatform extends Partial<Platform> {
  /**
   * Obeys HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Unsafe for a shared server, because a proxy does its own DNS
   * resolution.
   */
  usesProxy?: boolean
  /** Uses an installed browser if PLAINPAGE_BROWSER is unset. For the user's own machine only. */
  discoversBrowser?: boolean
}

/** Creates the services of any Node process: server, Vercel, stdio, CLI or library. */
export function createNodeServices(env: Environment = process.env, platform: NodePlatform = {}): Services {
  // A process that uses the proxy variables runs in a user's shell, where REDIS_URL belongs to another application.
  const settings = parseSettings(platform.usesProxy ? { ...env, REDIS_URL: undefined } : env)
  return createServices(settings, {
    network: createNodeNetwork(platform.usesProxy ? env : {}),
    browser: createNodeBrowser(settings, platform, env),
    // The thread entry file does not exist when running from source, or when another bundler has inlined the library.
    executors: existsSync(THREAD_ENTRY_URL) ? createWorkerPools(THREAD_ENTRY_URL.href) : inlineExecutors,
    createRedisSocket,
    log: logToStderr,
    ...platform,
  })
}

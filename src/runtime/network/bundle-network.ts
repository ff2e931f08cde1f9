import type { Network } from '../../fetch/send.ts'
import { createNodeTransport } from './node-transport.ts'
import { createWorkerNetwork } from './worker-network.ts'

/** A bundle runs on workerd or on Node. */
export function createBundleNetwork(): Network {
  const network = createWorkerNetwork()
  return globalThis.navigator?.userAgent.startsWith('Node.js/') ? { ...network, send: createNodeTransport() } : network
}

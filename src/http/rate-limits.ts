import type { Call } from '../core/call.ts'
import { PageError } from '../core/errors.ts'
import type { Services } from '../operations/services.ts'
import { getClientKey, parseIpAddress } from './client-address.ts'
import { createConnectorDetector } from './connectors.ts'

const CRAWL_FETCHES_PER_CALL = 10

/** Returns a factory that takes a client's IP address and returns its `consumeRateLimit` function. */
export function createRateLimits(services: Services): (rawAddress: string | undefined) => Call['consumeRateLimit'] {
  const { settings, limiter } = services
  const isConnector = createConnectorDetector(services)

  return (rawAddress) => {
    const ipAddress = parseIpAddress(rawAddress)

    async function consumeRateLimit(kind: 'calls' | 'crawl', cost = 1): Promise<void> {
      const isConnectorAddress = ipAddress && (await isConnector(ipAddress, false))
      const limit = (isConnectorAddress ? settings.connectorRateLimit : undefined) ?? settings.rateLimit
      if (settings.rateLimit === 0 || limit === 0) return
      const perMinute = kind === 'crawl' ? limit * CRAWL_FETCHES_PER_CALL : limit
      const key = `${kind}:${services.pseudonymize(getClientKey(ipAddress))}`
      const retryAfterSeconds = await limiter.consumeTokens({
        key,
        perMinute,
        cost: Math.min(cost, perMinute),
        isBatched: kind === 'crawl',
      })
      if (retryAfterSeconds === 0) return
      // The published lists matter only to a caller who is over the default limit, so most servers never fetch them.
      if (ipAddress && !isConnectorAddress && (await isConnector(ipAddress, true))) return consumeRateLimit(kind, cost)
      const unit = kind === 'crawl' ? 'crawl fetches' : 'calls'
      throw new PageError('rate_limited', `Rate limit reached: ${perMinute} ${unit} a minute.`, {
        nextStep: `Try again in ${retryAfterSeconds} seconds.`,
        retryAfterSeconds,
      })
    }
    return consumeRateLimit
  }
}

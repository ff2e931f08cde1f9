import type { Redis } from '@upstash/redis'
import { LRUCache } from 'lru-cache'
import type { Clock } from '../core/clock.ts'
import type { Limiter, MemoryLimiter, TokenRequest } from './limiter.ts'
import type { RedisConnection } from './redis-connection.ts'
import { createWindowCounter } from './window-counter.ts'

const MINUTE_MS = 60_000
const MAX_KEYS = 10_000
/** Enough for a page and its robots.txt. */
const INITIAL_BATCH_SIZE = 2
/** The maximum fraction of a limit that one instance may prefetch. */
const MAX_BATCH_FRACTION = 0.1

/**
 * Prefetches tokens from the shared limit in growing batches, so that a crawl needs few Redis commands. It uses a fixed
 * one-minute window.
 */
function createBatchLimiter(now: Clock): (client: Redis, request: TokenRequest) => Promise<number> {
  const incrementCounter = createWindowCounter(MINUTE_MS, now)
  const batches = new LRUCache<string, { acquiredCount: number; remainingCount: number }>({ max: MAX_KEYS })
  return async (client, { key, perMinute, cost }) => {
    const windowKey = `${key} ${Math.floor(now() / MINUTE_MS)}`
    const batch = batches.get(windowKey) ?? { acquiredCount: 0, remainingCount: 0 }
    batches.set(windowKey, batch)
    if (batch.remainingCount < cost) {
      const requestedCount = Math.max(
        cost,
        Math.min(Math.max(INITIAL_BATCH_SIZE, batch.acquiredCount), Math.ceil(perMinute * MAX_BATCH_FRACTION)),
      )
      const windowCount = await incrementCounter(client, key, requestedCount)
      const excess = Math.min(requestedCount, Math.max(0, windowCount - perMinute))
      // A crawl that is rejected at its lower limit must not consume the remaining tokens.
      if (excess > 0) await incrementCounter(client, key, -excess)
      batch.acquiredCount += requestedCount - excess
      batch.remainingCount += requestedCount - excess
    }
    if (batch.remainingCount < cost) return Math.ceil((MINUTE_MS - (now() % MINUTE_MS)) / 1000)
    batch.remainingCount -= cost
    return 0
  }
}

/**
 * A rate limit shared by all instances. `localLimiter` always counts too: it rejects over-limit calls without a Redis
 * command, and has each caller's usage when Redis fails.
 */
export function createRedisLimiter(redis: RedisConnection, localLimiter: MemoryLimiter, now: Clock): Limiter {
  const consumeBatched = createBatchLimiter(now)

  async function consumeShared(client: Redis, { key, perMinute, cost }: TokenRequest): Promise<number> {
    const { Ratelimit } = await import('@upstash/ratelimit')
    const { success, reset } = await new Ratelimit({
      redis: client,
      limiter: Ratelimit.slidingWindow(perMinute, '60 s'),
      prefix: 'plainpage:limit',
      // The library's own timeout allows the call. The connection's timeout throws instead.
      timeout: 0,
      ephemeralCache: false,
    }).limit(key, { rate: cost })
    // At `reset` itself, the window that has just ended still counts in full.
    return success ? 0 : Math.max(0, Math.ceil((reset - now()) / 1000)) + 1
  }

  return {
    async consumeTokens(request) {
      const localWaitSeconds = await localLimiter.consumeTokens(request)
      if (localWaitSeconds > 0) return localWaitSeconds
      const waitSeconds = await redis.runWithFallback(
        ({ commandClient }) => (request.isBatched ? consumeBatched : consumeShared)(commandClient, request),
        () => 0,
      )
      if (waitSeconds > 0) localLimiter.refundTokens(request)
      return waitSeconds
    },
  }
}

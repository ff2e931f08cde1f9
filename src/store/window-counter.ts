import type { Redis } from '@upstash/redis'
import { LRUCache } from 'lru-cache'
import type { Clock } from '../core/clock.ts'

/** Adds `amount` to the shared counter for `key` in the current time window, and returns the new count. */
export type WindowCounter = (redis: Redis, key: string, amount: number) => Promise<number>

const MAX_KEYS = 10_000

/** Uses one Redis command, or two if another instance created the window's key. Upstash bills per command. */
export function createWindowCounter(windowMs: number, now: Clock): WindowCounter {
  const createdKeys = new LRUCache<string, true>({ max: MAX_KEYS })
  return async (redis, key, amount) => {
    const redisKey = `plainpage:count:${key}:${Math.floor(now() / windowMs)}`
    // INCRBY alone would create a key that never expires.
    const isNew =
      !createdKeys.has(redisKey) && (await redis.set(redisKey, amount, { nx: true, px: 2 * windowMs })) !== null
    createdKeys.set(redisKey, true)
    return isNew ? amount : redis.incrby(redisKey, amount)
  }
}

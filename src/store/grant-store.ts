import { LRUCache } from 'lru-cache'
import type { Clock } from '../core/clock.ts'
import type { RedisClients, RedisConnection } from './redis-connection.ts'

/**
 * OAuth's state. A grant is one sign-in, and its generation counts the credentials that it has redeemed: the code is
 * generation 0, and the first refresh token is 1. A lost entry ends its grant, so it never permits a replay.
 */
export interface GrantStore {
  createGrant(grantId: string, ttlSeconds: number): Promise<void>
  /** Atomic. Increments the generation if it equals `generation`. Otherwise revokes the grant and returns false. */
  advanceGrant(grantId: string, generation: number, ttlSeconds: number): Promise<boolean>
  /** Atomic. Returns the number of attempts, this one included, in the window that the first one started. */
  countAttempt(key: string, windowSeconds: number): Promise<number>
}

export class GrantStoreUnavailableError extends Error {
  override readonly name: string = 'GrantStoreUnavailableError'
}

const MAX_ENTRIES = 10_000

const ADVANCE_SCRIPT = `
if redis.call('GET', KEYS[1]) ~= ARGV[1] then redis.call('DEL', KEYS[1]) return 0 end
redis.call('SET', KEYS[1], ARGV[1] + 1, 'EX', ARGV[2])
return 1`

const COUNT_SCRIPT = `
local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
return count`

/** Has no fallback: with state of its own, each instance would accept the same code once. */
export function createRedisGrantStore({ runWithFallback }: RedisConnection): GrantStore {
  const runOrThrow = <T>(command: (clients: RedisClients) => Promise<T>): Promise<T> =>
    runWithFallback(command, () => {
      throw new GrantStoreUnavailableError(
        "Sign-in is unavailable because the server's Redis is down. Try again later.",
      )
    })
  const getGrantKey = (grantId: string): string => `plainpage:grant:${grantId}`
  return {
    async createGrant(grantId, ttlSeconds) {
      await runOrThrow(({ valueClient }) => valueClient.set(getGrantKey(grantId), 0, { ex: ttlSeconds }))
    },
    async advanceGrant(grantId, generation, ttlSeconds) {
      const args = [String(generation), String(ttlSeconds)]
      return (
        (await runOrThrow(({ valueClient }) => valueClient.eval(ADVANCE_SCRIPT, [getGrantKey(grantId)], args))) === 1
      )
    },
    countAttempt: (key, windowSeconds) =>
      runOrThrow(({ valueClient }) =>
        valueClient.eval<number[], number>(COUNT_SCRIPT, [`plainpage:attempts:${key}`], [windowSeconds]),
      ),
  }
}

/** For a server that is a single process. Grants and attempts are separate, so that attempts cannot evict a grant. */
export function createMemoryGrantStore(now: Clock): GrantStore {
  const options = { maxSize: MAX_ENTRIES, sizeCalculation: () => 1, perf: { now }, ttlResolution: 0 }
  const generations = new LRUCache<string, number>(options)
  const attemptCounts = new LRUCache<string, number>({ ...options, noUpdateTTL: true })
  return {
    async createGrant(grantId, ttlSeconds) {
      generations.set(grantId, 0, { ttl: ttlSeconds * 1000 })
    },
    async advanceGrant(grantId, generation, ttlSeconds) {
      const isCurrent = generations.get(grantId) === generation
      if (isCurrent) generations.set(grantId, generation + 1, { ttl: ttlSeconds * 1000 })
      else generations.delete(grantId)
      return isCurrent
    },
    async countAttempt(key, windowSeconds) {
      const attemptCount = (attemptCounts.get(key) ?? 0) + 1
      attemptCounts.set(key, attemptCount, { ttl: windowSeconds * 1000 })
      return attemptCount
    },
  }
}

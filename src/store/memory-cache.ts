import { LRUCache } from 'lru-cache'
import type { Clock } from '../core/clock.ts'
import { sha256 } from './digest.ts'
import type { Store } from './store.ts'

/** The single size-bounded cache of a process. Each consumer stores its values in its own namespace. */
export interface MemoryCache {
  readonly maxBytes: number
  getNamespace<T extends object>(name: string): CacheNamespace<T>
}

export interface CacheNamespace<T> {
  /** Returns the same object that was set, so that derived data can be cached in a WeakMap. */
  get(key: string): T | undefined
  set(key: string, value: T, limits: { bytes: number; ttlMs: number }): boolean
  delete(key: string): void
}

const ENTRY_OVERHEAD_BYTES = 200
const MAX_LEASES = 10_000

/** At any other resolution lru-cache resets its time with a timer, which a Worker drops when a request ends. */
const getClockOptions = (now: Clock): { perf: { now: Clock }; ttlResolution: 0 } => ({
  perf: { now },
  ttlResolution: 0,
})

export function createMemoryCache(maxBytes: number, now: Clock): MemoryCache {
  const entries = new LRUCache<string, object>({ maxSize: maxBytes, ...getClockOptions(now) })
  return {
    maxBytes,
    getNamespace: <T extends object>(name: string): CacheNamespace<T> => ({
      get: (key) => entries.get(`${name}:${key}`) as T | undefined,
      set(key, value, { bytes, ttlMs }) {
        const size = Math.ceil(bytes) + key.length + ENTRY_OVERHEAD_BYTES
        // In lru-cache, a `ttl` of 0 disables expiry.
        entries.set(`${name}:${key}`, value, { size, ttl: Math.max(1, Math.ceil(ttlMs)) })
        return size <= maxBytes
      },
      delete: (key) => void entries.delete(`${name}:${key}`),
    }),
  }
}

export function createMemoryStore(memory: MemoryCache, now: Clock): Store {
  const values = memory.getNamespace<Uint8Array>('store')
  const leases = new LRUCache<string, true>({ max: MAX_LEASES, ...getClockOptions(now) })
  return {
    isShared: false,
    maxValueBytes: Math.floor(memory.maxBytes / 2),
    get: async (key) => values.get(key),
    set: async (key, value, ttlSeconds) => values.set(key, value, { bytes: value.length, ttlMs: ttlSeconds * 1000 }),
    async acquireLease(key, ttlSeconds) {
      // Hashed, because a key can contain an 8 kB URL.
      const keyHash = await sha256(key)
      if (leases.has(keyHash)) return false
      leases.set(keyHash, true, { ttl: Math.ceil(ttlSeconds * 1000) })
      return true
    },
    async delete(key) {
      values.delete(key)
      leases.delete(await sha256(key))
    },
  }
}

import type { Clock } from '../core/clock.ts'
import type { Hashers } from './digest.ts'
import type { RedisClients, RedisConnection } from './redis-connection.ts'
import type { Store } from './store.ts'
import { createWindowCounter } from './window-counter.ts'

/** Measured after compression and base64 encoding. Upstash accepts at most 10 MB per request. */
const MAX_ENTRY_BYTES = 4_000_000
/** Counted for each entry, so that the ledger stays short. */
const ENTRY_OVERHEAD_BYTES = 4000
/** Values with at most this TTL, such as downloads, are limited by the bytes written per window of this length. */
const SHORT_TTL_MS = 600_000
/** A short-lived value up to this size is no larger than a lease, and is always written. */
const ALWAYS_WRITE_BYTES = 300
/** The fraction of an entry's limit that a value can use: base64 adds a third, and gzip expands incompressible data. */
const VALUE_RATIO = 0.74
const BASE64_EXPANSION = 4 / 3
const LEDGER_KEY = 'plainpage:cache:ledger'

/**
 * Writes a long-lived entry and keeps their total within bounds, in one atomic step. The ledger is a hash from each key
 * to its size and expiry. Entries that would expire soonest are evicted first.
 */
const WRITE_SCRIPT = `
local ledger, key = KEYS[1], KEYS[2]
local value, ttl, now, size, limit = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local fields, entries, total, maxTtl = redis.call('HGETALL', ledger), {}, size, ttl
for i = 1, #fields, 2 do
  local bytes, expiry = string.match(fields[i + 1], '(%d+) (%d+)')
  if fields[i] ~= key then
    table.insert(entries, { key = fields[i], bytes = tonumber(bytes), remainingMs = expiry - now })
    total, maxTtl = total + bytes, math.max(maxTtl, expiry - now)
  end
end
table.sort(entries, function(a, b) return a.remainingMs < b.remainingMs end)
local evictedKeys = {}
for _, entry in ipairs(entries) do
  if (entry.remainingMs > 0 and total <= limit) or #evictedKeys == 5000 then break end
  table.insert(evictedKeys, entry.key)
  total = total - entry.bytes
end
if #evictedKeys > 0 then
  redis.call('HDEL', ledger, unpack(evictedKeys))
  redis.call('DEL', unpack(evictedKeys))
end
redis.call('SET', key, value, 'PX', ttl)
redis.call('HSET', ledger, key, string.format('%d %d', size, now + ttl))
redis.call('PEXPIRE', ledger, maxTtl)`

const DELETE_SCRIPT = `redis.call('HDEL', KEYS[1], KEYS[2]) redis.call('DEL', KEYS[2])`

async function transformBytes(
  bytes: Uint8Array,
  transform: CompressionStream | DecompressionStream,
): Promise<Uint8Array> {
  return new Uint8Array(await new Response(new Blob([bytes as BlobPart]).stream().pipeThrough(transform)).arrayBuffer())
}

/** gzip's checksum turns a damaged entry into a miss. */
const decodeEntry = async (stored: string): Promise<Uint8Array> =>
  transformBytes(Uint8Array.fromBase64(stored), new DecompressionStream('gzip'))

export interface RedisStoreOptions {
  maxBytes: number
  now: Clock
  hashBytes: Hashers['hashBytes']
  /** Used while Redis is unavailable. */
  fallback: Store
}

export function createRedisStore(
  redis: RedisConnection,
  { maxBytes, now, hashBytes, fallback }: RedisStoreOptions,
): Store {
  const maxEntryBytes = Math.min(MAX_ENTRY_BYTES, maxBytes / 4)
  // Hashed, because keys contain URLs, which would appear in Redis's command log.
  const getRedisKey = (key: string): string => `plainpage:cache:${hashBytes(new TextEncoder().encode(key))}`

  const addWrittenBytes = createWindowCounter(SHORT_TTL_MS, now)

  // Half of `maxBytes` is for long-lived values. The other half is for the short-lived values of two windows.
  const maxLongLivedBytes = maxBytes / 2
  const maxWindowBytes = maxBytes / 4

  async function writeEntry(
    { commandClient, valueClient }: RedisClients,
    redisKey: string,
    encodedValue: string,
    ttlMs: number,
  ): Promise<boolean> {
    const size = encodedValue.length + ENTRY_OVERHEAD_BYTES
    if (ttlMs > SHORT_TTL_MS) {
      await valueClient.eval(
        WRITE_SCRIPT,
        [LEDGER_KEY, redisKey],
        [encodedValue, ttlMs, now(), size, maxLongLivedBytes],
      )
      return true
    }
    if (encodedValue.length > ALWAYS_WRITE_BYTES) {
      const windowBytes = await addWrittenBytes(commandClient, 'written', encodedValue.length)
      if (windowBytes > maxWindowBytes) return false
    }
    await valueClient.set(redisKey, encodedValue, { px: ttlMs })
    return true
  }

  const deleteEntry = ({ commandClient }: RedisClients, redisKey: string): Promise<unknown> =>
    commandClient.eval(DELETE_SCRIPT, [LEDGER_KEY, redisKey], [])

  return {
    isShared: true,
    maxValueBytes: Math.floor(maxEntryBytes * VALUE_RATIO),
    get: (key) =>
      redis.runWithFallback(
        async ({ valueClient }) => {
          const stored = await valueClient.get<string>(getRedisKey(key))
          return stored ? decodeEntry(stored).catch(() => undefined) : undefined
        },
        () => fallback.get(key),
      ),
    set: (key, value, ttlSeconds) =>
      redis.runWithFallback(
        async (clients) => {
          const compressed = await transformBytes(value, new CompressionStream('gzip'))
          const redisKey = getRedisKey(key)
          const isWithinLimit = compressed.length * BASE64_EXPANSION <= maxEntryBytes
          const isWritten =
            isWithinLimit && (await writeEntry(clients, redisKey, compressed.toBase64(), Math.ceil(ttlSeconds * 1000)))
          if (isWritten) return true
          // The previous value is deleted even if the new one does not fit.
          await deleteEntry(clients, redisKey)
          return false
        },
        () => fallback.set(key, value, ttlSeconds),
      ),
    acquireLease: (key, ttlSeconds) =>
      redis.runWithFallback(
        async ({ commandClient }) =>
          (await commandClient.set(getRedisKey(key), 1, { nx: true, px: Math.ceil(ttlSeconds * 1000) })) !== null,
        () => fallback.acquireLease(key, ttlSeconds),
      ),
    async delete(key) {
      await fallback.delete(key)
      await redis.runWithFallback(
        (clients) => deleteEntry(clients, getRedisKey(key)),
        () => undefined,
      )
    },
  }
}

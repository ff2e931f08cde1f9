import type { Redis, Requester } from '@upstash/redis'
import type { Clock } from '../core/clock.ts'
import { type RedisSettings, SettingError } from '../core/settings.ts'

/** A TCP connection to stock Redis, which only Node provides. */
export interface RedisSocket {
  sendCommand(args: string[], timeoutMs: number): Promise<unknown>
  close(): void
}

export interface RedisClients {
  /** For small commands that block the start of a call. */
  commandClient: Redis
  /** For cache values. */
  valueClient: Redis
}

export interface RedisConnection {
  /** Runs `command`, or `fallback` if it fails or Redis has failed within FAILURE_BACKOFF_MS. */
  runWithFallback<T>(command: (clients: RedisClients) => Promise<T>, fallback: () => T | Promise<T>): Promise<T>
  close(): void
}

const COMMAND_TIMEOUT_MS = 800
const VALUE_TIMEOUT_MS = 2000
const FAILURE_BACKOFF_MS = 5000

/** Lets Upstash's client, and so its rate limiter, send commands over `socket`. */
const createSocketRequester = (socket: RedisSocket, timeoutMs: number): Requester => ({
  request: async <Result>({ body }: { body?: unknown }) => ({
    result: (await socket.sendCommand((body as unknown[]).map(String), timeoutMs)) as Result,
  }),
})

export function connectRedis(
  { transport, url, token }: RedisSettings,
  now: Clock,
  onFailure: () => void,
  createSocket?: (url: string) => RedisSocket,
): RedisConnection {
  const socket = transport === 'socket' ? createSocket?.(url) : undefined
  if (transport === 'socket' && !socket)
    throw new SettingError('REDIS_URL works only on Node. Set UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN.')
  async function createClient(timeoutMs: number): Promise<Redis> {
    // Imported on demand, so that a process without Redis starts faster.
    const { Redis } = await import('@upstash/redis')
    if (socket) return new Redis(createSocketRequester(socket, timeoutMs))
    return new Redis({
      url,
      token,
      retry: false,
      signal: () => AbortSignal.timeout(timeoutMs),
      enableTelemetry: false,
      // A pipeline would mix the commands of several requests, which a Worker may not do.
      enableAutoPipelining: false,
      automaticDeserialization: false,
    })
  }
  let clients: RedisClients | undefined
  let backoffUntilMs = 0
  return {
    close: () => socket?.close(),
    async runWithFallback(command, fallback) {
      if (now() < backoffUntilMs) return fallback()
      try {
        clients ??= {
          commandClient: await createClient(COMMAND_TIMEOUT_MS),
          valueClient: await createClient(VALUE_TIMEOUT_MS),
        }
        return await command(clients)
      } catch {
        // The error is dropped because it quotes the command, cached text included.
        if (now() >= backoffUntilMs) onFailure()
        backoffUntilMs = now() + FAILURE_BACKOFF_MS
        return fallback()
      }
    },
  }
}

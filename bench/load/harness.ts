import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { Agent, request } from 'node:http'
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'

export interface ServerProcess {
  child: ChildProcess
  /** The first URL that the process wrote to stderr. */
  url: string
}

export async function startProcess([program = '', ...args]: string[], env = {}): Promise<ServerProcess> {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] })
  process.on('exit', () => child.kill('SIGKILL'))
  const lines = createInterface(child.stderr as Readable)
  const [firstLine] = await once(lines, 'line')
  lines.close()
  child.stderr?.resume()
  return { child, url: /http:\S+/.exec(firstLine)?.[0] as string }
}

export const startOrigin = (): Promise<ServerProcess> => startProcess([process.execPath, 'bench/load/origin.ts'])

/** Starts the built server without a rate limit. `wrapper` is a command prefix, such as taskset. */
export const startServer = (origin: string, wrapper: string[] = [], env = {}): Promise<ServerProcess> =>
  startProcess([...wrapper, process.execPath, 'dist/cli.js', 'serve'], {
    PORT: '0',
    PLAINPAGE_RATE_LIMIT: '0',
    PLAINPAGE_ALLOW_HOSTS: new URL(origin).host,
    ...env,
  })

export const getResidentMb = ({ child }: ServerProcess): number =>
  Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1000)

export const createCallBody = (args: object): string =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'page_to_markdown', arguments: args } })

const agent = new Agent({ keepAlive: true })

/**
 * Resolves to true for a successful tool result. Uses node:http, because `fetch` would use as much CPU time as the
 * server. A Buffer `body` gets a dedicated connection, because the server may reject it and close the connection during
 * the upload.
 */
export function sendPost(url: string, body: string | Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
    request(url, { method: 'POST', headers, agent: typeof body === 'string' && agent }, async (response) => {
      const responseBody = await buffer(response).catch(() => undefined)
      resolve(response.statusCode === 200 && responseBody !== undefined && !responseBody.includes('"isError":true'))
    })
      .on('error', () => resolve(false))
      .on('socket', (socket) => typeof body === 'string' || socket.on('error', () => {}))
      .end(body)
  })
}

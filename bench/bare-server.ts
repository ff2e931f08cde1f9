// The cheapest server around a converter, with no MCP SDK, guard, cache or threads: `bare-server.ts CONVERTER`.
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { CONVERTERS } from './converters.ts'

const convert = await CONVERTERS[process.argv[2] as string]?.()
const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
  const { id, params } = (await json(request)) as { id: number; params: { arguments: { url: string } } }
  const html = await (await fetch(params.arguments.url)).text()
  const text = await Promise.try(() => convert?.(html)).catch(() => '')
  response.end(JSON.stringify({ jsonrpc: '2.0', id, result: { content: [{ type: 'text', text }] } }))
}).listen(0, '127.0.0.1', () => console.error(`http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`))

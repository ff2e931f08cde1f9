import { StdioServerTransport, serveStdio as serveSdkStdio } from '@modelcontextprotocol/server/stdio'
import { createLocalCall } from '../core/call.ts'
import { createMcpServer, type ToolRunner } from '../mcp/server.ts'
import { runTool } from '../operations/run-tool.ts'
import type { Services } from '../operations/services.ts'
import type { Tool } from '../operations/tool.ts'
import { waitForStopSignal } from './stop-signal.ts'
import { setServerFlags } from './threads/v8-flags.ts'

/** Local clients put an entire result into the model's context, or truncate it silently. */
const STDIO_MAX_LENGTH = 30_000
/** Claude Desktop rejects a result over 1 MB. As base64, this leaves room for the text. */
const STDIO_MAX_IMAGE_BYTES = 700_000
/**
 * A longer line closes the connection. The limit is high enough that oversized `html` gets an error response instead.
 */
const MAX_MESSAGE_BYTES = 64_000_000

/**
 * Serves any protocol version on stdin and stdout until the client disconnects or a signal arrives, then closes the
 * services.
 */
export async function serveStdio(services: Services, tools: Tool[]): Promise<void> {
  const defaultMaxLength = services.settings.maxLength ?? STDIO_MAX_LENGTH
  const runLocalTool: ToolRunner = (tool, args, signal, client) =>
    runTool(tool, args, {
      services,
      client,
      call: { ...createLocalCall({ signal, defaultMaxLength }), maxImageBytes: STDIO_MAX_IMAGE_BYTES },
    })
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES })
  const connection = serveSdkStdio(() => createMcpServer(tools, runLocalTool), {
    transport,
    // The message is not logged, because it can contain client input.
    onerror: ({ name }) => services.log({ event: 'protocol_error', name }),
  })
  setServerFlags()
  const closed = new Promise<void>((resolve) => {
    const { onclose } = transport
    transport.onclose = () => {
      onclose?.()
      resolve()
    }
  })
  await Promise.race([closed, waitForStopSignal()])
  await connection.close()
  await services.close()
}

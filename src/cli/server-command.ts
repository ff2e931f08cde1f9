import { getTools, loadToolSet } from '../mcp/tool-sets.ts'
import { createNodeServices } from '../runtime/node-services.ts'
import type { Flags } from './commands.ts'
import { UsageError } from './terminal/usage-error.ts'

export async function runServerCommand(command: 'serve' | 'stdio', operands: string[], flags: Flags): Promise<void> {
  if (operands[0])
    throw new UsageError(
      `${command} takes no arguments, but got "${operands[0]}". Its settings are environment variables.`,
    )
  const { host: HOST = process.env.HOST, port = process.env.PORT, signed_in: signedIn } = flags
  // Uses the disk store because editors restart the stdio server each session. Content read with the user's cookies is
  // never persisted.
  const store =
    command === 'stdio' && !signedIn
      ? (await import('../site-builder/disk-store.ts')).createCrawlStore(process.env)
      : undefined
  const services = createNodeServices(
    { ...process.env, HOST, PORT: port?.toString() },
    { signedIn, usesProxy: command === 'stdio', discoversBrowser: command === 'stdio', crawl: { store } },
  )
  if (command === 'serve') return (await import('../runtime/node.ts')).serveHttp(services)
  if (process.stdin.isTTY)
    process.stderr.write('plainpage is waiting for an MCP client on stdin. Press Ctrl-C to exit.\n')
  await (await import('../runtime/stdio.ts')).serveStdio(
    services,
    flags.tools ? await loadToolSet(services, flags.tools) : getTools(services),
  )
}

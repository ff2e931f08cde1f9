import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type InputRequiredResult,
  inputRequired,
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from '@modelcontextprotocol/server'
import { formatNotes } from '../core/suggestions.ts'
import { NAME } from '../core/version.ts'
import type { Outcome } from '../operations/run-tool.ts'
import type { Consent, McpClient, Tool } from '../operations/tool.ts'
import { sha256 } from '../store/digest.ts'
import { createConsentForm, type Elicitor, parseConsent, requestConsent, supportsFormElicitation } from './consent.ts'
import { getInstructions, SERVER_INFO } from './server-info.ts'

type Arguments = Record<string, unknown>

/** Usually `runTool` with the transport's Call. `signal` aborts when the client cancels. */
export type ToolRunner = (tool: Tool, args: Arguments, signal: AbortSignal, client: McpClient) => Promise<Outcome>

export interface ServerOptions {
  progress?: boolean
  /** Sends elicitation requests to a stateless 2025 client, whose capabilities the SDK does not have. */
  elicit?: Elicitor
}

const PROGRESS_INTERVAL_SECONDS = 2
const DEFAULT_ANNOTATIONS = { readOnlyHint: true, destructiveHint: false, openWorldHint: true }
/** Without it, Claude Code moves a result of over 50,000 characters to a file. 500,000 is its maximum. */
const TOOL_META = { 'anthropic/maxResultSizeChars': 500_000 }
/** These results change only with a deployment. They are private, because a token can be required to get them. */
const CACHE_HINT = { ttlMs: 3_600_000, cacheScope: 'private' } as const
const CACHE_HINTS = { 'server/discover': CACHE_HINT, 'tools/list': CACHE_HINT, 'resources/list': CACHE_HINT }

/** Wraps the precomputed JSON Schema for the SDK. Validation is a no-op, because the tool validates its arguments. */
const toStandardSchema = ({ inputSchema }: Tool): StandardSchemaWithJSON<Arguments, Arguments> => ({
  '~standard': {
    version: 1,
    vendor: NAME,
    validate: (value) => ({ value: value as Arguments }),
    jsonSchema: { input: () => inputSchema, output: () => inputSchema },
  },
})

function toCallResult(outcome: Outcome): CallToolResult {
  if (!outcome.ok) return { content: [{ type: 'text', text: outcome.text }], isError: true }
  const { text, blocks = [], structured, failure } = outcome.result
  const notes = formatNotes(outcome.result)
  const noteBlocks = notes.length > 0 ? [{ type: 'text' as const, text: notes.join('\n\n') }] : []
  return {
    content: [{ type: 'text', text }, ...blocks, ...noteBlocks],
    ...(failure?.isTotal && { isError: true }),
    ...(structured && { structuredContent: structured }),
  }
}

/**
 * Sends progress notifications until the result is disposed, so that the client can extend its timeout. Returns
 * undefined if the request has no `progressToken`.
 */
function reportProgress({ _meta, notify }: ServerContext['mcpReq']): Disposable | undefined {
  const progressToken = _meta?.progressToken
  if (progressToken === undefined) return undefined
  let progress = 0
  const timer = setInterval(() => {
    progress += PROGRESS_INTERVAL_SECONDS
    const params = { progressToken, progress, message: `Still working after ${progress} seconds` }
    // This fails if the client has disconnected, which also cancels the call.
    notify({ method: 'notifications/progress', params }).catch(() => {})
  }, PROGRESS_INTERVAL_SECONDS * 1000)
  return { [Symbol.dispose]: () => clearInterval(timer) }
}

/** Cheap enough to create per request, for any protocol version. */
export function createMcpServer(
  tools: Tool[],
  run: ToolRunner,
  { progress = true, elicit }: ServerOptions = {},
): McpServer {
  const resources = new Set(tools.flatMap((tool) => tool.resources ?? []))
  // With listChanged, a subscription would hold a stream open.
  const staticList = { listChanged: false }
  const serverCapabilities = { tools: staticList, ...(resources.size > 0 && { resources: staticList }) }
  const server = new McpServer(SERVER_INFO, {
    capabilities: serverCapabilities,
    instructions: getInstructions(tools),
    cacheHints: CACHE_HINTS,
  })

  async function callTool(
    tool: Tool,
    args: Arguments,
    { mcpReq }: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    // A 2026 client sends its name and capabilities in each request, and an older one in `initialize`.
    const envelope = Object(mcpReq.envelope)
    const name: string | undefined = (envelope[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion())?.name
    const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities()
    const runWithConsent = (consent?: Consent): Promise<Outcome> => run(tool, args, mcpReq.signal, { name, consent })
    const supportsElicitation = elicit !== undefined || supportsFormElicitation(capabilities)
    const outcome = await runWithConsent(supportsElicitation ? 'unasked' : undefined)
    if (!outcome.ok || !outcome.result.question) return toCallResult(outcome)
    const form = createConsentForm(outcome.result.question)
    const runWithResponse = async (elicitationResult: unknown): Promise<CallToolResult> =>
      toCallResult(await runWithConsent(parseConsent(elicitationResult)))
    if (elicit) return runWithResponse(await elicit(form, mcpReq.id))
    // The SDK could ask an older client on stdio itself, but would send no progress while it waits.
    if (!envelope[CLIENT_CAPABILITIES_META_KEY]) return runWithResponse(await requestConsent(mcpReq, form))
    // A 2026 client calls again with the answer and `requestState`, which binds the answer to one question. The digest
    // has no key, so any instance can verify it. A client that forged it could equally forge the answer.
    const requestState = await sha256(`${tool.name}\n${form.message}`)
    const elicitationResult = mcpReq.inputResponses?.consent
    if (elicitationResult && mcpReq.requestState() === requestState) return runWithResponse(elicitationResult)
    return inputRequired({ inputRequests: { consent: inputRequired.elicit(form) }, requestState })
  }

  for (const tool of tools) {
    const { title, description, output: outputSchema } = tool
    const annotations = { ...DEFAULT_ANNOTATIONS, ...tool.annotations }
    const config = {
      title,
      description,
      inputSchema: toStandardSchema(tool),
      outputSchema,
      annotations,
      _meta: TOOL_META,
    }
    server.registerTool(tool.name, config, async (args, context) => {
      using _progressTimer = progress ? reportProgress(context.mcpReq) : undefined
      return await callTool(tool, args, context)
    })
  }
  for (const { uri, title, description, text } of resources) {
    const mimeType = 'text/markdown'
    server.registerResource(title, uri, { description, mimeType }, () => ({ contents: [{ uri, mimeType, text }] }))
  }
  return server
}

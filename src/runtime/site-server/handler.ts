import type { Hono } from 'hono'
import { type Environment, isRedisVariable, parseSettings, SettingError } from '../../core/settings.ts'
import { createHttpApp } from '../../http/app.ts'
import { createActionTool } from '../../operations/action.ts'
import type { Services } from '../../operations/services.ts'
import type { Executor, Executors } from '../../page/converter.ts'
import { loadActions } from '../../site/actions/action.ts'
import { actionSchema } from '../../site/actions/action-config.ts'
import { createSiteFromIndex, parseIndex } from '../../site/index-format.ts'
import { getScope } from '../../site/pages/scope.ts'
import { attachSearchSnapshots, type SearchSnapshots } from '../../site/search-snapshots.ts'
import { createSiteViews, type SiteViews } from '../../site/site-provider.ts'
import { createMemoryGrantStore, createRedisGrantStore, type GrantStore } from '../../store/grant-store.ts'
import { connectRedis } from '../../store/redis-connection.ts'
import { createServices } from '../create-services.ts'
import { createBundleNetwork } from '../network/bundle-network.ts'

export interface HandlerOptions {
  /** Tokens that grant access to the index's private pages. Default: PLAINPAGE_SITE_TOKENS. */
  tokens?: string[]
  /** Rejects requests without a valid token. */
  requireAuth?: boolean
  /** A path that MCP is served at, besides /mcp and /api/mcp. */
  path?: string
  /** The client's IP address. Without it, there is no rate limit unless PLAINPAGE_RATE_LIMIT sets one for all. */
  clientAddress?: (request: Request) => string | null | undefined
  /** One long-lived process serves every request, so OAuth sign-in needs no Redis. */
  singleProcess?: boolean
  /** As in the config. Their variables are read from the settings. */
  actions?: object[]
  allowedActionOrigins?: string[]
  /** The prebuilt search indexes that `site bundle` writes. Valid only for the handler that it writes with them. */
  searchSnapshots?: SearchSnapshots
  /** The settings. By default, a Worker's variables and `process.env`. */
  env?: Readonly<Record<string, string | undefined>>
}

export type FetchHandler = (request: Request, bindings?: unknown) => Promise<Response>

/** The handler uses no browser and no shared cache or rate limit, even if the platform sets these variables. */
const isIgnoredVariable = (name: string): boolean =>
  isRedisVariable(name) || ['PLAINPAGE_BROWSER', 'HOST', 'PORT'].includes(name)

/** The handler serves only its index, so it bundles no converter. */
const rejectingExecutor: Executor = {
  concurrency: 1,
  convert: () => Promise.reject(new Error('The site handler has no converter.')),
}
const executors: Executors = {
  light: rejectingExecutor,
  heavy: rejectingExecutor,
  detectFormat: () => ({ name: 'html' }),
  close: async () => {},
}

const UPSTASH_VARIABLES = /^(?:UPSTASH_|KV_)/

/** The requests that were rewritten from `options.path` to /mcp. */
const rewrittenRequests = new WeakSet<Request>()

/** OAuth's state is all that the handler keeps in Redis. */
function createGrantStore(
  { settings, now, log }: Services,
  options: HandlerOptions,
  variables: Environment,
): GrantStore | undefined {
  if (settings.tokens.length + settings.siteTokens.length === 0) return undefined
  const { redis } = parseSettings(
    Object.fromEntries(Object.entries(variables).filter(([name]) => UPSTASH_VARIABLES.test(name))),
  )
  if (redis) return createRedisGrantStore(connectRedis(redis, now, () => log({ event: 'redis_unavailable' })))
  return options.singleProcess ? createMemoryGrantStore(now) : undefined
}

function buildApp(rawIndex: string | Uint8Array | object, options: HandlerOptions, variables: Environment): Hono {
  const { requireAuth, clientAddress } = options
  const index = parseIndex(rawIndex)
  const env = Object.fromEntries(Object.entries(variables).filter(([name]) => !isIgnoredVariable(name)))
  const tokens = options.tokens?.join() || env.PLAINPAGE_SITE_TOKENS
  if (requireAuth && !tokens) throw new SettingError('This server needs PLAINPAGE_SITE_TOKENS to be set.')
  const settings = parseSettings({
    PLAINPAGE_RATE_LIMIT: clientAddress ? undefined : '0',
    ...env,
    PLAINPAGE_SITE: getScope(new URL(index.url)),
    PLAINPAGE_SITE_TOKENS: tokens,
    PLAINPAGE_TOKENS: env.PLAINPAGE_TOKENS || (requireAuth ? tokens : undefined),
  })
  const { data: actionConfigs, error } = actionSchema.array().safeParse(options.actions ?? [])
  if (!actionConfigs) throw new SettingError(`actions.${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}.`)
  const actions = loadActions({ ...options, actions: actionConfigs }, index.url, env).map(createActionTool)
  let views: Promise<SiteViews> | undefined
  function siteProvider(): Promise<SiteViews> {
    views ??= createSiteFromIndex(index)
      .then((site) => attachSearchSnapshots(createSiteViews(site), options.searchSnapshots))
      .finally(() => index.pages.splice(0))
    return views
  }
  const services = createServices(settings, {
    network: createBundleNetwork(),
    executors,
    siteProvider,
    extendSiteTools: (tools) => [...tools, ...actions],
    log: (entry) => console.log(JSON.stringify(entry)),
  })
  return createHttpApp(services, {
    clientAddress: (honoContext) => clientAddress?.(honoContext.req.raw) ?? undefined,
    grantStore: createGrantStore(services, options, variables),
    isHostTrusted: Boolean(env.VERCEL) || globalThis.navigator?.userAgent === 'Cloudflare-Workers',
    mcpAlias: options.path
      ? { path: options.path, isRewritten: (request) => rewrittenRequests.has(request) }
      : undefined,
  })
}

/** A server for one site, from its saved index: the file's text, its bytes or its parsed JSON. It is read at the first request. */
export function createFetchHandler(index: string | Uint8Array | object, options: HandlerOptions = {}): FetchHandler {
  let app: Hono | undefined
  return async (request, bindings) => {
    try {
      app ??= buildApp(index, options, options.env ?? { ...globalThis.process?.env, ...Object(bindings) })
    } catch (error) {
      // A serverless function has no startup phase to abort, so every response reports the invalid setting.
      if (error instanceof SettingError) return new Response(error.message, { status: 500 })
      throw error
    }
    const url = new URL(request.url)
    if (url.pathname !== options.path) return app.fetch(request)
    const mcpRequest = new Request(new URL(`/mcp${url.search}`, url), request)
    rewrittenRequests.add(mcpRequest)
    return app.fetch(mcpRequest)
  }
}

import { PageError } from '../../core/errors.ts'
import type { Page } from '../../core/page.ts'
import { truncateLine } from '../../core/text.ts'
import { assertNotEmpty, createBotChallengeError, isPubliclyCacheable } from '../../fetch/status.ts'
import { hasRoute } from '../../fetch/url.ts'
import { runSync } from '../../search/incremental.ts'
import { addWarning, MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH, type Task } from '../crawl-state.ts'
import { getPageKey, getScope, isWithinScope, normalizePageUrl } from '../pages/scope.ts'
import { toSitePage } from '../pages/site-page.ts'
import { getSkipReason } from '../site.ts'
import { type CrawlContext, runIncremental } from './context.ts'
import { recordNovelty } from './crawler-traps.ts'
import { createPublishedIndexTasks, importRequestedIndex } from './discover.ts'
import { getValidators, NOT_MODIFIED } from './requests.ts'

interface CrawledPage {
  page: Page
  url: URL
  headers: Headers
  rendered: boolean
}

/** A page that adds at least this many words to the lexicon counts as new content for crawler-trap detection. */
const MIN_NEW_WORDS = 3
const MAX_ROBOTS_TAG_LENGTH = 1000

const hasNote = (page: Page, expectedCode: string): boolean => page.notes.some(({ code }) => code === expectedCode)

/** X-Robots-Tag, without the rules that follow the name of another crawler. */
function getRobotsDirectives(headers: Headers): string {
  const otherAgentRules = /\b(?!plainpage|unavailable_after|max-)(?<![\w-])[\w-]+\s*:.*?(?=\bplainpage\s*:|$)/gi
  return (headers.get('x-robots-tag') ?? '').slice(0, MAX_ROBOTS_TAG_LENGTH).replace(otherAgentRules, '')
}

const convertResponse = (
  { services, call }: CrawlContext,
  url: string,
  headers: Headers,
  body: Uint8Array | string,
): Promise<Page> => services.convert({ body, url, contentType: headers.get('content-type') ?? undefined }, call.context)

async function renderPage(crawl: CrawlContext, url: URL): Promise<CrawledPage | undefined> {
  const { render: renderer } = crawl.services
  if (!renderer) return undefined
  const options = {
    purpose: 'crawl',
    credentials: crawl.services.crawl.credentials,
    onRequest: crawl.subrequests.countRequest,
  } as const
  const { body, headers, ...rendered } = await crawl.runExclusive(() => renderer(url, options, crawl.call))
  const page = await convertResponse(crawl, rendered.url, headers, body)
  if (rendered.partial) page.partial = true
  return { page, headers, url: normalizePageUrl(new URL(rendered.url), { routes: true }), rendered: true }
}

/** Returns undefined if the page is not modified or was an index file. */
async function fetchPage(crawl: CrawlContext, task: Task): Promise<CrawledPage | undefined> {
  const { site } = crawl
  const requestedUrl = new URL(task.url)
  const renderedRoute = hasRoute(requestedUrl) && (await renderPage(crawl, requestedUrl))
  if (renderedRoute) return renderedRoute
  const response = await crawl.get(requestedUrl, site.pages.get(getPageKey(requestedUrl))?.validators)
  if (response.status === NOT_MODIFIED) return undefined
  assertNotEmpty(response)
  const url = normalizePageUrl(new URL(response.url), { routes: false })
  const page = await convertResponse(crawl, response.url, response.headers, response.body)
  if (page.kind === 'image') throw new PageError('unsupported', 'This is an image, not a page.', { nextStep: [] })
  if (task.kind === 'start' && page.kind === 'json') return void (await importRequestedIndex(crawl, response))
  const isInScope = task.kind === 'start' || isWithinScope(site.crawlState.scope, url)
  const rendered = isInScope && hasNote(page, 'shell') && (await renderPage(crawl, url))
  return rendered || { page, url, headers: response.headers, rendered: false }
}

/** Updates the scope to the start page's final URL, which may differ in host, protocol or path. */
function applyStartPage({ site, frontier }: CrawlContext, { page, url }: CrawledPage): void {
  const { crawlState } = site
  if (hasNote(page, 'sign_in')) {
    throw new PageError('refused', 'The site requires authentication.', {
      nextStep: 'Only public pages can be indexed.',
    })
  }
  const previousScope = new URL(crawlState.scope)
  const samePathScope = url.origin + previousScope.pathname
  crawlState.scope = isWithinScope(samePathScope, url) ? samePathScope : getScope(new URL('.', url))
  if (crawlState.scope !== previousScope.href)
    for (const task of createPublishedIndexTasks(crawlState.scope)) frontier.add(task)
  if (page.metadata.private) return
  const { siteName, title, description } = page.metadata
  crawlState.name = structuredClone(truncateLine(siteName ?? title ?? '', MAX_NAME_LENGTH))
  crawlState.description = description && structuredClone(truncateLine(description, MAX_DESCRIPTION_LENGTH))
}

/** Fetches one page, adds it to the site, and adds its links to the frontier. */
export async function crawlPage(crawl: CrawlContext, task: Task): Promise<void> {
  const { site, frontier } = crawl
  const { crawlState } = site
  const requestedUrl = new URL(task.url)
  const crawledPage = await fetchPage(crawl, task)
  if (task.kind === 'start') frontier.markDone(getPageKey(requestedUrl))
  if (!crawledPage) return
  const { page, url, headers, rendered } = crawledPage
  const challenge = page.notes.find(({ code }) => code === 'challenge')
  if (challenge) throw createBotChallengeError(challenge.text)
  if (page.partial && !task.failures) {
    // The request may have started near the batch's deadline, so it is retried once.
    throw new PageError('timeout', 'Reading the page timed out.', { nextStep: 'Call again.' })
  }
  if (task.kind === 'start') applyStartPage(crawl, crawledPage)

  const key = getPageKey(url)
  const isInScope = isWithinScope(crawlState.scope, url)
  if (!isInScope || key !== getPageKey(requestedUrl)) {
    site.pages.delete(getPageKey(requestedUrl))
    site.recordSkip(requestedUrl, 'redirected', url.href)
    if (!isInScope || (crawlState.done.has(key) && !crawlState.skipped.has(key))) return
    frontier.markDone(key)
  }
  crawlState.skipped.delete(key)

  const directives = getRobotsDirectives(headers)
  const canFollowLinks = !page.metadata.nofollow && !page.metadata.private && !/\b(?:nofollow|none)\b/i.test(directives)
  const depth = task.depth + 1
  const translations = page.metadata.alternates?.map((alternate) => ({ url: alternate.url, text: '' })) ?? []
  const links = canFollowLinks ? [...page.links, ...translations] : []
  const countWords = async (): Promise<number> =>
    (await crawl.call.context.run(({ signal }) => site.updateIndex(signal))).lexicon.wordCount
  let newLinkCount: number
  let previousWordCount: number
  try {
    newLinkCount = await runIncremental(crawl, frontier.addLinks(links, url, { depth, routes: rendered }))
    // Also needed without a `urlPattern`: `site.add` compares the size of the updated index with the site's limits.
    previousWordCount = await countWords()
  } catch (error) {
    // The retry of a redirect would otherwise skip its target as already read.
    crawlState.done.delete(key)
    throw error
  }
  // Sites mark Markdown alternates noindex to avoid duplicates in search engines, but list them in llms.txt for LLM
  // clients.
  const reason = /\b(?:noindex|none)\b/i.test(directives) && !task.isListedSource ? 'noindex' : getSkipReason(page)
  if (reason) {
    site.pages.delete(key)
    site.recordSkip(url, rendered && reason === 'needs_browser' ? 'empty' : reason)
  } else {
    const canonical = site.getCanonicalUrl(page, url)
    if (canonical) runSync(frontier.addLinks([{ url: canonical.href, text: '' }], url, { depth, routes: false }))
    // An app's shell keeps its ETag while its content changes, so a rendered page is always fetched again.
    const validators = rendered || page.partial ? undefined : getValidators(headers)
    const lastModified = new Date(validators?.lastModified ?? Number.NaN).toJSON() ?? undefined
    const extraFields = { validators, lastModified, canonical: canonical && getPageKey(canonical) }
    site.add({ ...(await toSitePage(page, url, extraFields)), unshared: !isPubliclyCacheable(headers) })
    if (page.partial) addWarning(crawlState, `${url.href} was only partially read before the timeout.`)
  }
  if (task.urlPattern)
    recordNovelty(
      crawlState,
      task.urlPattern,
      newLinkCount > 0 || (await countWords()) - previousWordCount >= MIN_NEW_WORDS,
    )
}

import type { Call } from '../../core/call.ts'
import type { Link } from '../../core/page.ts'
import { withoutFragment } from '../../core/url.ts'
import { findApiRoute } from '../../page/apis/api-routes.ts'
import type { PageLoader } from '../../page/page-request.ts'
import { ENTRY_COST, type Incremental, runInSlices } from '../../search/incremental.ts'
import { getCachedSite } from '../crawl/open-site.ts'
import type { SiteDeps } from '../site-deps.ts'
import { LinkCollector } from './link-collector.ts'
import { rankUrls } from './rank-urls.ts'

const MAX_SUGGESTIONS = 5
const MAX_SUGGESTION_LENGTH = 300
/** Ranking has the rest of the caller's timeout. */
const FETCH_TIMEOUT_MS = 2200
const MAX_SITEMAPS = 4
const MAX_DIRECTORY_DEPTH = 8
const MAX_CANDIDATES = 60_000

/** The directories that contain `url`, innermost first. The last one is the root. */
function listAncestors({ origin, pathname }: URL): URL[] {
  const segments = pathname
    .replace(/\/index\.\w+$/, '')
    .split('/')
    .filter(Boolean)
    .slice(0, -1)
    .slice(0, MAX_DIRECTORY_DEPTH)
  const directories = segments.map((_, index) => `/${segments.slice(0, index + 1).join('/')}/`)
  return ['/', ...directories].map((path) => new URL(origin + path)).reverse()
}

/** Reads sitemaps and sitemap indexes, those whose URL resembles `url` first. Returns whether any lists a page. */
async function addSitemaps(collector: LinkCollector, url: URL, rootSitemaps: string[]): Promise<boolean> {
  const directories = url.pathname.toLowerCase().split('/').slice(1, -1).slice(0, MAX_DIRECTORY_DEPTH)
  const countMatches = (sitemap: string): number =>
    directories.filter((name) => sitemap.toLowerCase().includes(name)).length
  let pendingSitemaps = rootSitemaps
  let hasPages = false
  for (let sitemapCount = 0; sitemapCount < MAX_SITEMAPS; sitemapCount++) {
    const groups = Map.groupBy(pendingSitemaps, countMatches)
    const sitemap = groups.get(Math.max(...groups.keys()))?.[0]
    const sitemapUrl = sitemap && URL.parse(sitemap)
    if (!sitemapUrl) break
    const { links, sitemaps } = await collector.addList(sitemapUrl, 'sitemap')
    hasPages ||= links.length > 0
    pendingSitemaps = [...sitemaps, ...pendingSitemaps].filter((pending) => pending !== sitemap)
  }
  return hasPages
}

async function collectSiteLinks(services: SiteDeps, url: URL, call: Call): Promise<Link[]> {
  const ancestors = listAncestors(url)
  const sites = await Promise.all(
    ancestors.map(({ href }) => getCachedSite({ ...services, siteProvider: undefined }, href, call)),
  )
  const indexedLinks = sites
    .flatMap((site) => site?.pages.getAll() ?? [])
    .map((page) => ({ url: page.url, text: page.title }))
  if (
    sites.some((site) => site?.isComplete) &&
    (await runInSlices(rankUrls(url.href, indexedLinks), call.context.signal)).length > 0
  )
    return indexedLinks

  const collector = new LinkCollector(services, call.context)
  const { sitemaps } = await services.fetcher.getRobots(url, call.context)
  const [parent = url, ...outerDirectories] = ancestors
  const topDirectory = ancestors.at(-2)
  const [hasSitemap, parentList] = await Promise.all([
    addSitemaps(collector, url, sitemaps.length > 0 ? sitemaps : [`${url.origin}/sitemap.xml`]),
    collector.addList(parent, 'page'),
    collector.addList(new URL('/llms.txt', url), 'page'),
  ])
  // A manual in a directory often has its own sitemap, which robots.txt does not list.
  if (!hasSitemap && topDirectory) await collector.addList(new URL('sitemap.xml', topDirectory), 'sitemap')
  for (const directory of hasSitemap && parentList.links.length > 0 ? [] : outerDirectories)
    if ((await collector.addList(directory, 'page')).links.length > 0) break
  return [...indexedLinks, ...collector.links]
}

/** Returns one link for each other URL of the site of `url`, with the text of all links to it. */
function* mergeSiteLinks(url: URL, links: Link[]): Incremental<Link[]> {
  const getSiteHost = ({ host }: URL): string => host.replace(/^www\./, '')
  const textByUrl = new Map<string, string>()
  for (const link of links.slice(0, MAX_CANDIDATES)) {
    yield ENTRY_COST
    const target = link.url.length <= MAX_SUGGESTION_LENGTH && /^https?:/i.test(link.url) ? URL.parse(link.url) : null
    if (!target || target.username || getSiteHost(target) !== getSiteHost(url) || target.pathname === url.pathname)
      continue
    const href = withoutFragment(target)
    textByUrl.set(href, `${textByUrl.get(href) ?? ''} ${link.text}`.slice(0, MAX_SUGGESTION_LENGTH))
  }
  return Array.from(textByUrl, ([href, text]) => ({ url: href, text }))
}

/** Returns up to MAX_SUGGESTIONS URLs that the site lists and that resemble `url`, which is missing. */
export async function findSimilarUrls(
  services: SiteDeps,
  loadPage: PageLoader,
  url: URL,
  call: Call,
): Promise<string[]> {
  const fetchCall = { ...call, context: call.context.withTimeout(FETCH_TIMEOUT_MS) }
  // A GitHub file's siblings are listed through the API. The other services with an API have no list to search.
  const directoryUrl = new URL(listAncestors(url)[0]?.href.replace('/blob/', '/tree/') ?? url)
  const isInRepository = findApiRoute(directoryUrl)?.reader === 'readDirectory'
  if (!isInRepository && findApiRoute(url)) return []
  const links = isInRepository
    ? (await loadPage({ url: directoryUrl.href, render: false }, fetchCall)).page.links
    : await collectSiteLinks(services, url, fetchCall)
  const { signal } = call.context
  const siteLinks = await runInSlices(mergeSiteLinks(url, links), signal)
  return (await runInSlices(rankUrls(url.href, siteLinks), signal)).slice(0, MAX_SUGGESTIONS)
}

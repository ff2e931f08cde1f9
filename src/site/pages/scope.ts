import { withoutFragment } from '../../core/url.ts'
import { stripTrackingParameters } from '../../core/url-parameters.ts'
import { hasRoute, parseUrl } from '../../fetch/url.ts'
import { hasDocumentExtension } from '../../formats/formats.ts'

/** Fallback for a directory with no configured or detected base URL. Nothing listens there. */
export const LOCAL_BASE_URL = 'http://localhost/'

export const WELL_KNOWN_PATH = '/.well-known/website2mcp.json'

const SERVED_FILE = /\.(?:shtml?|php|aspx?|jsp|gz)$/i
const INDEX_FILE = /\/index\.(?:html?|php)$/i
const SESSION_PARAMETER = /^(?:phpsessid|jsessionid|sessionid|cfid|cftoken)$/i

const isFilePath = (path: string): boolean => hasDocumentExtension(path) || SERVED_FILE.test(path)

/** Removes tracking parameters and the fragment. With `routes`, a hash route is preserved. */
export function normalizePageUrl(url: URL, { routes }: { routes: boolean }): URL {
  const cleanedUrl = url.search ? new URL(stripTrackingParameters(url.href)) : url
  if (!routes || !hasRoute(cleanedUrl)) return new URL(withoutFragment(cleanedUrl))
  // A single-page app links to a heading within a route as `#/guide#usage` or `#/guide?id=usage`.
  return new URL(
    withoutFragment(cleanedUrl) + cleanedUrl.hash.replace(/(?!^)#.*|(?<=^#[/!].*[^\d/])\?id=[^\d&][^&]*$/, ''),
  )
}

/** Normalizes `rawUrl` to the site's cache key. All forms of a directory URL give the same result. */
export function normalizeSiteUrl(rawUrl: string): string {
  const url = normalizePageUrl(parseUrl(rawUrl), { routes: true })
  const isDirectory = !url.search && !url.hash && (!isFilePath(url.pathname) || url.pathname.endsWith('/index.html'))
  return isDirectory ? getScope(url) : url.href
}

/** The URL prefix of a site's pages, with a trailing slash: `/docs` and `/docs/index.html` give `/docs/`. */
export function getScope({ origin, pathname }: URL): string {
  if (pathname.endsWith(WELL_KNOWN_PATH)) return `${origin}${pathname.slice(0, -WELL_KNOWN_PATH.length)}/`
  return `${origin}${pathname.replace(isFilePath(pathname) ? /\/[^/]*$/ : /\/$/, '')}/`
}

export const isWithinScope = (scope: string, { origin, pathname }: URL): boolean =>
  `${origin}${pathname}/`.startsWith(scope)

export function decodePath(path: string): string {
  try {
    return decodeURI(path)
  } catch {
    return path
  }
}

export const getRelativeUrl = ({ pathname, search, hash }: URL): string => pathname + search + hash

/** A key that is equal for equivalent URLs of a page. It omits the origin, since a site has only one. */
export function getPageKey(url: URL): string {
  const parameters = url.search ? [...url.searchParams].filter(([name]) => !SESSION_PARAMETER.test(name)) : []
  const query = parameters.length > 0 ? `?${new URLSearchParams(parameters.sort())}` : ''
  const path = decodePath(url.pathname.replace(/;jsessionid=.*/i, '').replace(INDEX_FILE, '/'))
  return path + query + (hasRoute(url) ? url.hash : '')
}

/** The same for a page and its source: `/guide/`, `/guide.html`, `/guide.md` and `/guide.html.md`. */
export const getBasePath = (key: string): string =>
  key.replace(/(?:\/index|\/)?(?:\.html?)?(?:\.(?:mdx?|markdown|txt))?$/i, '')

export const isSourceFile = (key: string): boolean => /\.(?:mdx?|markdown|txt)$/i.test(key)

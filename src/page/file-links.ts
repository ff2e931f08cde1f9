import { DEFAULT_TIMEOUT_MS } from '../core/deadline.ts'
import { PageError, type PageErrorCode } from '../core/errors.ts'
import type { Note } from '../core/page.ts'
import { withoutFragment } from '../core/url.ts'
import { parseUrl } from '../fetch/url.ts'
import type { PageLoader } from './page-request.ts'

/** Maps the URL of a service's file viewer to the URL of the raw file. */
interface RewriteRule {
  /** Matches the host and the path. */
  pattern: RegExp
  /** The file's host and path, with the pattern's groups. */
  target: string
  /** The query parameters that grant access. The others only configure the viewer. */
  preservedParams?: string[]
}

const createGoogleDocsRule = (app: string, format: string): RewriteRule => ({
  pattern: new RegExp(`^docs\\.google\\.com/${app}(?:/u/\\d+)?/d/([\\w-]{10,})(?:/(?:edit|view|preview|present)?)?$`),
  target: `docs.google.com/${app}/d/$1/export?format=${format}`,
  preservedParams: ['resourcekey'],
})

const REWRITES: RewriteRule[] = [
  {
    pattern: /^(?:www\.)?github\.com\/([^/]+\/[^/]+)\/(?:blob|raw)\/([^/]+\/.+)$/,
    target: 'raw.githubusercontent.com/$1/$2',
  },
  // GitLab runs on many hosts, and `/-/` marks its routes on all of them.
  { pattern: /^([^/]+\/.+?)\/-\/blob\/([^/]+\/.+)$/, target: '$1/-/raw/$2', preservedParams: ['ref_type'] },
  {
    pattern: /^(?:huggingface|hf)\.co\/((?:datasets\/|spaces\/)?[^/]+(?:\/[^/]+)??)\/blob\/([^/]+\/.+)$/,
    target: 'huggingface.co/$1/resolve/$2',
  },
  createGoogleDocsRule('document', 'docx'),
  // CSV would contain only one of the sheets.
  createGoogleDocsRule('spreadsheets', 'xlsx'),
  createGoogleDocsRule('presentation', 'pptx'),
]

/** Returns the raw file's URL if `link` matches a known viewer. */
function resolveFileUrl(link: URL): URL | undefined {
  const hostAndPath = link.host + link.pathname
  const rewrite = REWRITES.find(({ pattern }) => pattern.test(hostAndPath))
  if (!rewrite) return undefined
  const url = new URL(`${link.protocol}//${hostAndPath.replace(rewrite.pattern, rewrite.target)}`)
  for (const [name, value] of link.searchParams)
    if (rewrite.preservedParams?.includes(name)) url.searchParams.set(name, value)
  return url
}

/** Errors that mean the raw file is unavailable, unlike a timeout or a limit of the call. */
const FALLBACK_ERROR_CODES = new Set<PageErrorCode>(['robots', 'not_found', 'refused', 'site_error', 'unreachable'])

/** Loads the raw file for a viewer URL. A request with `selector` or `render` loads the viewer page itself. */
export function withFileLinkResolution(loadPage: PageLoader, maxTimeoutMs: number): PageLoader {
  return async (request, originalCall) => {
    const { url: rawUrl, html, selector, render, timeoutMs = DEFAULT_TIMEOUT_MS } = request
    const link = rawUrl === undefined || html !== undefined || selector || render ? undefined : parseUrl(rawUrl)
    const fileUrl = link && resolveFileUrl(link)
    if (!fileUrl) return loadPage(request, originalCall)
    const call = { ...originalCall, context: originalCall.context.withTimeout(timeoutMs, maxTimeoutMs) }
    try {
      const loaded = await loadPage({ ...request, url: fileUrl.href + link.hash }, call)
      const provenance = [`the file behind ${withoutFragment(link)}`, loaded.provenance].filter(Boolean).join(', ')
      // A redirect to the service's storage host is expected, and the front matter has the final URL.
      const notes = loaded.notes.filter(({ code }) => code !== 'redirected')
      const redirectNote: Note = { code: 'redirected', text: `Read the file behind the link, from ${fileUrl.href}` }
      return { ...loaded, provenance, notes: [redirectNote, ...notes] }
    } catch (error) {
      if (!(error instanceof PageError && FALLBACK_ERROR_CODES.has(error.code))) throw error
      const loaded = await loadPage(request, call)
      const text = `This is the service's viewer page, which may lack the file's content. The file was not read: ${error.message}`
      return { ...loaded, notes: [{ text, warning: true }, ...loaded.notes] }
    } finally {
      originalCall.cacheHit = call.cacheHit
    }
  }
}

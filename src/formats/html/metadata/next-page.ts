import type { Link } from '../../../core/page.ts'
import { withoutFragment } from '../../../core/url.ts'
import type { ReadonlyDocument } from '../parse/parsed-document.ts'
import type { UrlResolver } from '../parse/urls.ts'

/** Matches the page number, offset or cursor in a URL. */
const PAGINATION_PATTERN =
  /[?&;](?:[\w%-]*(?:page|paged|pg|pagina|seite)(?:[_-]?(?:no|num|number|index))?|p|pn|_?pgn|start|st|offset|from|skip)=(\d{1,15})(?![\w-])|[/_.-](?:page|pagina|seite|p)[/_-]?(\d{1,4})(?=[/.?#]|$)|[?&](?:after|cursor|pagefrom|next)=/i
/** Matches every unresolved URL that may be a next page: a page number or cursor in its query, or a number in its path. */
export const NEXT_PAGE_PREFILTER = /=\d|(?:after|cursor|from|next)=|(?<!\d)\d{1,4}(?:[/.?#\s]|$)/i
const NEXT_LABEL =
  /^\W*(?:(?:go to )?(?:the )?next|older|(?:load|show|view|see) more|more$|weiter|nächste|suivant|page suivante|siguiente|successiv|próxim|volgende|след|далее|次|下一|다음)|^[›»>→]$/i
/** WordPress uses URLs of this form for individual posts. */
const POST_ID = /\/\?p=\d{3,}$/
const MAX_URL_CHARACTERS = 2000
const MAX_LABEL_LENGTH = 40
const MAX_PAGE_NUMBER = 100

const extractPageNumber = (url: string): number => Number(PAGINATION_PATTERN.exec(url)?.slice(1).find(Boolean))
const getUnpaginatedPath = (url: string): string =>
  url
    .replace(/\?.*/s, '')
    .replace(PAGINATION_PATTERN, '')
    .replace(/(?:\/index)?\.\w{3,4}$|\/$/, '')

/**
 * Returns the URL of the next page of a paginated thread, listing or article. `rel="next"` is not sufficient, because
 * blogs and manuals use it for the next post or chapter: the URL must be `pageUrl` with a page number or offset.
 */
export function findNextPageUrl(
  document: ReadonlyDocument,
  links: Link[],
  resolve: UrlResolver,
  pageUrl = '',
): string | undefined {
  const currentUrl = withoutFragment(pageUrl)
  const path = getUnpaginatedPath(currentUrl)
  const currentPageNumber = extractPageNumber(currentUrl)
  const isLaterPageUrl = (url: string): boolean =>
    /^https?:/.test(url) &&
    url.length < MAX_URL_CHARACTERS &&
    withoutFragment(url) !== currentUrl &&
    !(extractPageNumber(url) <= currentPageNumber) &&
    !POST_ID.test(url)
  const relNextLink = document.getElementsByTag('link').find((link) => /^next$/i.test(link.getAttribute('rel') ?? ''))
  const nextPageNumber = String((currentPageNumber || 1) + 1)
  const hasNextLabel = ({ text }: Link): boolean =>
    text.length < MAX_LABEL_LENGTH &&
    (text.endsWith(nextPageNumber) ? text.replace(/^(?:go to )?page /i, '') === nextPageNumber : NEXT_LABEL.test(text))
  const candidates = [{ text: 'next', url: resolve(relNextLink?.getAttribute('href')) ?? '' }].concat(
    links.filter(hasNextLabel),
  )
  const validCandidates = candidates.filter(({ url }) => isLaterPageUrl(url))
  const hasSameBasePath = ({ url }: Link): boolean =>
    PAGINATION_PATTERN.test(url)
      ? !currentUrl || getUnpaginatedPath(url) === path
      : url.startsWith(path) && /^[/-]\d{1,2}(?:\/|\.\w+)?$/.test(url.slice(path.length))
  // Later pages may have a different path from the first, such as the redirect target of a short URL.
  const isNumberedNextLink = ({ url, text }: Link): boolean =>
    /^\W*next(?: page)?\W*$/i.test(text) && extractPageNumber(url) < MAX_PAGE_NUMBER
  const nextLink = validCandidates.find(hasSameBasePath) ?? validCandidates.find(isNumberedNextLink)
  return nextLink && withoutFragment(nextLink.url)
}

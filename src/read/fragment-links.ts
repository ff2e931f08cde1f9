import type { Page } from '../core/page.ts'
import { findIndexAtOffset, type Span } from '../core/text.ts'
import { getScrollAnchors, isNearAnchor } from '../search/anchors.ts'
import type { Passage } from '../search/passages.ts'
import { createFragmentUrl, createTextDirective, parseTextDirective } from '../search/text-fragment.ts'
import { memoizePerPage } from './page-memo.ts'
import { findPdfPageNumber } from './pdf-pages.ts'
import { findSourceSpan } from './source-lines.ts'
import { findTextMatches } from './text-matches.ts'
import { getVisibleText } from './visible-text.ts'

/** A quote of 1,000 characters, each percent-encoded as up to 9. */
const MAX_FRAGMENT_LENGTH = 9000
/** Extra characters, such as whitespace, allowed between a quote and its prefix or suffix. */
const CONTEXT_TOLERANCE = 8
/** Lower than `MAX_CANDIDATES`, because each candidate of a range scans the remaining text for its end. */
const MAX_RANGE_CANDIDATES = 20
const MAX_LEADING_LENGTH = 200
const MAX_QUOTED_BLOCK_LENGTH = 2000
const MAX_CANDIDATES = 1000

const getLowerCaseText = memoizePerPage((page) => getVisibleText(page).text.toLowerCase())
const getSortedAnchors = memoizePerPage(getScrollAnchors)

/** Returns the Markdown offset of the block that contains `textOffset` of the visible text. */
export function toMarkdownOffset(page: Page, textOffset: number): number {
  const { runs } = getVisibleText(page)
  return runs[findIndexAtOffset(runs, textOffset)]?.offset ?? 0
}

/** Returns a link to the PDF page or the anchor near `offset` of the Markdown, if there is one. */
function createAnchorLink(page: Page, offset: number): string | undefined {
  const url = page.url ?? ''
  const pdfPage = findPdfPageNumber(page, offset)
  if (pdfPage) return createFragmentUrl(url, `page=${pdfPage}`)
  const anchors = getSortedAnchors(page)
  const anchor = anchors[findIndexAtOffset(anchors, offset)]
  return anchor && isNearAnchor(anchor, offset) ? createFragmentUrl(url, anchor.id) : undefined
}

const createQuoteLink = (page: Page, textSpan: Span): string =>
  createFragmentUrl(
    page.url ?? '',
    '',
    createTextDirective(getVisibleText(page).text, textSpan, getLowerCaseText(page)),
  )

/** Returns a link to `textSpan` of the visible text, or only a fragment if the page has no URL. */
export const createTextLink = (page: Page, textSpan: Span): string =>
  createAnchorLink(page, toMarkdownOffset(page, textSpan.start)) ?? createQuoteLink(page, textSpan)

export const createPassageLink = (page: Page, passage: Passage): string =>
  createAnchorLink(page, passage.start) ?? createQuoteLink(page, findPassageStart(page, passage))

/** Returns the empty span of the visible text at which a passage starts. */
function findPassageStart(page: Page, { body, start }: Passage): Span {
  const { text, runs } = getVisibleText(page)
  const [firstExcerpt] = body
  const runStart = runs.findLast(({ offset }) => offset <= start)?.start ?? 0
  const leadingText = firstExcerpt?.text.trim().split('\n', 1)[0]?.slice(0, 60) ?? ''
  // A browser does not match text fragments against an image's alt text.
  const label = /^[\s>*+\-\d.[]*!\[([^\]]*)/.exec(firstExcerpt?.markdown ?? '')?.[1] ?? ''
  const textOffset = Math.max(runStart, text.indexOf(leadingText, runStart)) + label.length
  return { start: textOffset, end: textOffset }
}

/**
 * Returns the span of the blocks that contain the match of the text directive in `fragment`, with their visible text.
 */
export function findQuotedSpan(page: Page, fragment: string): (Span & { text: string }) | undefined {
  const quote = fragment.length > MAX_FRAGMENT_LENGTH ? undefined : parseTextDirective(fragment)
  if (!quote?.start) return undefined
  const { text, runs } = getVisibleText(page)
  const findFirstMatch = (searchText: string, haystack: string): Span | undefined =>
    findTextMatches(haystack, searchText).next().value
  const occursInRange = (searchText: string, startOffset: number, endOffset: number): boolean =>
    !searchText || findFirstMatch(searchText, text.slice(Math.max(0, startOffset), endOffset)) !== undefined
  let bestMatch: Span | undefined
  let attemptCount = 0
  for (const { start, end: startEnd } of findTextMatches(text, quote.start)) {
    const end = startEnd + ((quote.end && findFirstMatch(quote.end, text.slice(startEnd))?.end) || 0)
    const matchesContext =
      occursInRange(quote.prefix, start - quote.prefix.length - CONTEXT_TOLERANCE, start) &&
      occursInRange(quote.suffix, end, end + quote.suffix.length + CONTEXT_TOLERANCE)
    // The prefix or suffix may be removed boilerplate, so the first match is used unless another matches both.
    if (matchesContext || !bestMatch) bestMatch = { start, end }
    attemptCount++
    if (matchesContext || attemptCount > (quote.end ? MAX_RANGE_CANDIDATES : MAX_CANDIDATES)) break
  }
  if (!bestMatch) return undefined
  // A table, code or text file can be one block, so a long block is narrowed to the quoted rows or lines.
  const [firstSpan, lastSpan] = [bestMatch.start, bestMatch.end - 1].map((textOffset): Span => {
    const { leaf, ...lineSpan } = findSourceSpan(page, textOffset)
    return leaf && leaf.end - leaf.start <= MAX_QUOTED_BLOCK_LENGTH ? leaf : lineSpan
  })
  const lineStart = Math.max(
    text.lastIndexOf('\n', bestMatch.start) + 1,
    bestMatch.start - MAX_LEADING_LENGTH,
    runs[findIndexAtOffset(runs, bestMatch.start)]?.start ?? 0,
  )
  const lineEnd = text.indexOf('\n', bestMatch.end)
  return {
    start: firstSpan?.start ?? 0,
    end: lastSpan?.end ?? 0,
    text: text.slice(lineStart, lineEnd < 0 ? undefined : lineEnd),
  }
}

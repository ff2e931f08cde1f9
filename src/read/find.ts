import { PageError } from '../core/errors.ts'
import type { Page } from '../core/page.ts'
import { createStep, requestUserInput } from '../core/suggestions.ts'
import { alignToCodePoint, findIndexAtOffset, formatCount, type Span, truncateLine } from '../core/text.ts'
import { isVerbatim } from '../markdown/read/block-index.ts'
import type { PageQueryResult } from './answer.ts'
import { createTextLink, toMarkdownOffset } from './fragment-links.ts'
import { NON_MAIN_LABEL } from './omitted-regions.ts'
import { getBlockIndex } from './page-memo.ts'
import { findRegexMatches } from './pattern-matches.ts'
import { findPdfPageNumber } from './pdf-pages.ts'
import { findSectionAtOffset, formatSectionPath } from './sections.ts'
import { findSourceSpan, toSourceOffset } from './source-lines.ts'
import { formatColumns, getTables } from './tables.ts'
import { findTextMatches } from './text-matches.ts'
import { getVisibleText } from './visible-text.ts'

export interface FindOptions {
  text: string
  regex?: boolean
  limit?: number
  /** The text outside the main content. */
  omittedPage?: Page
}

/** Formats the record at `offset` of the Markdown. `context` is the match with the text around it. */
type RecordFormatter = (offset: number, context: string) => string

const MAX_ROW_LENGTH = 1500
const DEFAULT_LIMIT = 20
const MAX_LIMIT = 500
const MAX_TEXT_LENGTH = 1000
const CONTEXT_LENGTH = 80

/** Counts matches in the visible text, and lists the first `limit` with their context and section. */
export function findInPage(
  page: Page,
  { text, regex = false, limit = DEFAULT_LIMIT, omittedPage }: FindOptions,
  formatRecord?: RecordFormatter,
): PageQueryResult {
  const searchText = regex ? text : text.trim()
  if (!searchText || searchText.length > MAX_TEXT_LENGTH) {
    throw new PageError(
      'bad_argument',
      `The search text must have 1 to ${formatCount(MAX_TEXT_LENGTH, 'character')}, but has ${searchText.length}.`,
      {
        nextStep: 'Pass a word, a phrase or a regular expression.',
      },
    )
  }
  const listedMatches: { sourcePage: Page; match: Span }[] = []
  const maxMatches = Math.min(limit, MAX_LIMIT)
  let matchCount = 0
  let nonMainCount = 0
  for (const sourcePage of omittedPage ? [page, omittedPage] : [page]) {
    for (const match of (regex ? findRegexMatches : findTextMatches)(getVisibleText(sourcePage).text, searchText)) {
      if (matchCount < maxMatches) listedMatches.push({ sourcePage, match })
      matchCount++
      if (sourcePage !== page) nonMainCount++
    }
  }
  const searchLabel = regex ? `/${truncateLine(searchText)}/` : `"${truncateLine(searchText)}"`
  if (matchCount === 0) {
    const next = [createStep('find other forms of a word too', { query: requestUserInput('it') }, 'page_to_markdown')]
    return { text: `0 matches for ${searchLabel}.`, notes: [{ text: 'Try a shorter text.', next }] }
  }

  const omittedText =
    matchCount > listedMatches.length
      ? `; ${listedMatches.length} shown, ${matchCount - listedMatches.length} left out`
      : ''
  const nonMainText = nonMainCount > 0 ? ` (${nonMainCount} ${NON_MAIN_LABEL.toLowerCase()})` : ''
  const lines = [`${formatCount(matchCount, 'match', 'matches')} for ${searchLabel}${nonMainText}${omittedText}.`]
  const listedSpans = listedMatches.map(({ match }) => match)
  const records = formatRecord ? listRecords(page, listedSpans, formatRecord) : listCsvRows(page, listedSpans)
  if (records) return { text: [...lines, ...records].join(formatRecord ? '\n\n' : '\n'), notes: [] }
  const links: string[] = []
  let lastLocation: string | undefined
  let lastTable: Span | undefined
  for (const { sourcePage, match } of listedMatches) {
    const location =
      sourcePage === page ? formatLocation(page, toMarkdownOffset(page, match.start)) : `${NON_MAIN_LABEL}:`
    if (location !== lastLocation) lines.push(location ? `\n${location}` : '')
    lastLocation = location
    const table = findTableAtMatch(sourcePage, match)
    const columns = table && table !== lastTable && formatColumns(sourcePage, table, MAX_ROW_LENGTH)
    if (columns) lines.push(`Columns: ${columns}`)
    lastTable = table
    const { text: visibleText } = getVisibleText(sourcePage)
    const context = (table && formatMatchRow(visibleText, match)) ?? formatMatchContext(visibleText, match)
    const fragment = page.url ? createTextLink(sourcePage, match).slice(page.url.length) : ''
    links.push(fragment)
    lines.push(`- ${context}${fragment && ` (${fragment})`}`)
  }
  const note = `To link to a match, add its fragment to the URL, as in ${page.url}${links[0]}`
  return { text: lines.join('\n'), notes: links[0] ? [{ text: note }] : [] }
}

function listRecords(page: Page, matches: Span[], formatRecord: RecordFormatter): string[] {
  const { text } = getVisibleText(page)
  const records = matches.map((match) =>
    formatRecord(toSourceOffset(page, match.start).offset, formatMatchContext(text, match)),
  )
  return [...new Set(records)]
}

/** Returns the header and the row of each match. Undefined unless `page` is a CSV file. */
function listCsvRows(page: Page, matches: Span[]): string[] | undefined {
  const [table] = isVerbatim(page) ? getTables(page) : []
  if (!table) return undefined
  const matchByRowStart = new Map(matches.map((match) => [findSourceSpan(page, match.start).start, match]))
  const rows = [...matchByRowStart.values()].flatMap((match) => {
    const { start, end } = findSourceSpan(page, match.start)
    if (start === table.start) return []
    return end - start <= MAX_ROW_LENGTH
      ? page.markdown.slice(start, end).trimEnd()
      : formatMatchContext(getVisibleText(page).text, match)
  })
  return [`\n${formatColumns(page, table, MAX_ROW_LENGTH)}`, ...rows]
}

function findTableAtMatch(page: Page, match: Span): Span | undefined {
  const { leaves } = getBlockIndex(page)
  const leaf = leaves[findIndexAtOffset(leaves, toMarkdownOffset(page, match.start))]
  return leaf?.kind === 'table' ? leaf : undefined
}

/**
 * Returns the table row of a match with all its cells, each shortened separately, so that they align with the columns.
 * Undefined if the match spans rows, or the row extends more than `MAX_ROW_LENGTH` from it.
 */
function formatMatchRow(text: string, { start, end }: Span): string | undefined {
  const matchText = text.slice(start, end)
  const rowBefore =
    text
      .slice(Math.max(0, start - MAX_ROW_LENGTH), start)
      .split('\n')
      .at(-1) ?? ''
  const rowAfter = text.slice(end, end + MAX_ROW_LENGTH).split('\n', 1)[0] ?? ''
  if (matchText.includes('\n') || Math.max(rowBefore.length, rowAfter.length) === MAX_ROW_LENGTH) return undefined
  const splitCells = (row: string): string[] => row.replaceAll('|', '\\|').split('\t')
  const cellsBefore = splitCells(rowBefore)
  const prefix = cellsBefore.pop() ?? ''
  const [suffix = '', ...cellsAfter] = splitCells(rowAfter)
  const matchedCells = splitCells(matchText).join(' | ')
  const matchSpan = { start: prefix.length, end: prefix.length + matchedCells.length }
  const shortenCell = (cell: string): string => truncateLine(cell, CONTEXT_LENGTH)
  const cells = [
    ...cellsBefore.map(shortenCell),
    formatMatchContext(prefix + matchedCells + suffix, matchSpan),
    ...cellsAfter.map(shortenCell),
  ]
  return `| ${cells.join(' | ')} |`
}

function formatLocation(page: Page, offset: number): string {
  const section = findSectionAtOffset(page, offset)
  const pdfPage = findPdfPageNumber(page, offset)
  const locations = [
    section && `${formatSectionPath(page, section)} (${section.id})`,
    pdfPage && `page ${pdfPage}`,
  ].filter(Boolean)
  return locations.length > 0 ? `In ${locations.join(', ')}:` : ''
}

function formatMatchContext(text: string, { start, end }: Span): string {
  const contextStart = alignToCodePoint(text, Math.max(0, start - CONTEXT_LENGTH))
  const contextEnd = alignToCodePoint(text, Math.min(text.length, end + CONTEXT_LENGTH))
  const before =
    contextStart > 0 ? `…${text.slice(contextStart, start).replace(/^\S{1,20}\s/, '')}` : text.slice(0, start)
  const after =
    contextEnd < text.length ? `${text.slice(end, contextEnd).replace(/\s\S{1,20}$/, '')}…` : text.slice(end)
  return truncateLine(`${before}«${truncateLine(text.slice(start, end), 200)}»${after}`, Infinity)
}

import type { Page } from '../../core/page.ts'
import { alignToCodePoint, findIndexAtOffset } from '../../core/text.ts'
import type { References } from './inline.ts'
import { type LeafBlock, parseLeafBlocks } from './leaf-blocks.ts'
import { getLinkReferences } from './plain-text.ts'
import { isCsvSubheader, isHeaderContinuation } from './table-rows.ts'

type PageBody = Pick<Page, 'kind' | 'markdown'>

/** A page's text with its leaf blocks. */
export interface BlockIndex extends PageBody {
  leaves: LeafBlock[]
  references: References
}

/** The text that must enclose a fragment of a code block or table to keep it valid Markdown. */
export interface BlockDelimiters {
  /** The opening fence or the table's header rows, with its line break. */
  opening: string
  /** The closing fence, after its line break. */
  closing: string
  /** Where the first line of code or the first row starts. */
  bodyStart: number
}

const CSV_ROW = /^(?:(?<![^,;\t])"[^"]*(?:""[^"]*)*"|[^\n])*/
const MAX_HEADER_ROWS = 5
const MAX_CSV_ROW_LENGTH = 10_000

/** True for text and JSON pages, whose content must not be parsed as Markdown. */
export const isVerbatim = (page: PageBody): boolean => page.kind === 'text' || page.kind === 'json'

export function buildBlockIndex({ kind, markdown, blocks = [], headings = [] }: PageBody & Partial<Page>): BlockIndex {
  if (!isVerbatim({ kind, markdown })) {
    const leaves = parseLeafBlocks(markdown, { frontMatter: kind === 'markdown' })
    return { kind, markdown, leaves, references: getLinkReferences(leaves) }
  }
  const leaves = blocks.map(({ kind, start, end }): LeafBlock => {
    const level = kind === 'heading' ? headings[findIndexAtOffset(headings, start)]?.level : undefined
    return {
      kind: kind === 'heading' || kind === 'table' ? kind : 'code',
      start,
      end,
      level,
      lines: [],
      containers: [],
    }
  })
  return { kind, markdown, leaves, references: undefined }
}

const BLANK_CSV_ROWS = /[\s,;|]*\n/y

function findBodyStart(page: PageBody, leaf: LeafBlock): number {
  const skipRow = (start: number): number => Math.min(findRowEnd(page, start) + 1, leaf.end)
  if (!leaf.fence && leaf.kind !== 'table') return leaf.start
  const headerEnd = skipRow(leaf.start)
  if (leaf.fence) return headerEnd
  const header = page.markdown.slice(leaf.start, headerEnd)
  if (isVerbatim(page)) {
    const readFilledRow = (offset: number): { text: string; end: number } => {
      BLANK_CSV_ROWS.lastIndex = offset
      const start = Math.min(BLANK_CSV_ROWS.test(page.markdown) ? BLANK_CSV_ROWS.lastIndex : offset, leaf.end)
      return { text: page.markdown.slice(start, skipRow(start)), end: skipRow(start) }
    }
    const secondRow = readFilledRow(headerEnd)
    return isCsvSubheader(header, secondRow.text, readFilledRow(secondRow.end).text) ? secondRow.end : headerEnd
  }
  // The second line is the delimiter row.
  let bodyStart = skipRow(headerEnd)
  for (let rowCount = 1; rowCount < MAX_HEADER_ROWS; rowCount++) {
    const rowEnd = skipRow(bodyStart)
    if (rowEnd === leaf.end || !isHeaderContinuation(header, page.markdown.slice(bodyStart, rowEnd))) break
    bodyStart = rowEnd
  }
  return bodyStart
}

/** Every row of a table needs its delimiters, and finding them parses the first rows. */
const bodyStarts = new WeakMap<LeafBlock, number>()

export function getBlockDelimiters(page: PageBody, leaf: LeafBlock): BlockDelimiters {
  const bodyStart =
    leaf.kind === 'table'
      ? bodyStarts.getOrInsertComputed(leaf, () => findBodyStart(page, leaf))
      : findBodyStart(page, leaf)
  const opening = page.markdown.slice(leaf.start, bodyStart)
  if (!leaf.fence) return { opening, closing: '', bodyStart }
  const linePrefix = opening.slice(0, opening.indexOf(leaf.fence)).replace(/[^>\t]/g, ' ')
  return { opening, closing: `\n${linePrefix}${leaf.fence}`, bodyStart }
}

/** An actdown block describes one form or button, so a partial block would be misleading. */
export function isAtomicBlock(page: PageBody, leaf: LeafBlock): boolean {
  const mayContainActdown = page.kind === 'html' || page.kind === 'actdown'
  return (
    mayContainActdown && leaf.fence !== undefined && getBlockDelimiters(page, leaf).opening.includes(`${leaf.fence}ad-`)
  )
}

export function findLineEnd(text: string, offset: number): number {
  const newlineOffset = text.indexOf('\n', offset)
  return newlineOffset < 0 ? text.length : newlineOffset
}

/** Returns the end offset of the row at `start`. In CSV, a quoted cell may contain line breaks. */
export function findRowEnd(page: PageBody, start: number): number {
  const end = findLineEnd(page.markdown, start)
  if (!isVerbatim(page) || !page.markdown.slice(start, end).includes('"')) return end
  const row = CSV_ROW.exec(page.markdown.slice(start, start + MAX_CSV_ROW_LENGTH))?.[0] ?? ''
  return Math.max(end, findLineEnd(page.markdown, start + row.length))
}

/**
 * Returns the best split offset in (`start`, `limit`]: a line boundary, or else a sentence, word or character boundary.
 */
export function findSplitOffset(text: string, start: number, limit: number): number {
  const window = text.slice(start, limit + 1)
  const newlineOffset = window.lastIndexOf('\n')
  if (newlineOffset > 0) return start + newlineOffset
  const sentenceEndOffset = Math.max(
    ...['. ', '? ', '! ', '。'].map((terminator) => window.lastIndexOf(terminator, window.length - 2)),
  )
  const minSplitOffset = window.length / 3
  if (sentenceEndOffset > minSplitOffset) return start + sentenceEndOffset + 1
  const spaceOffset = window.lastIndexOf(' ')
  if (spaceOffset > minSplitOffset) return start + spaceOffset
  const splitOffset = alignToCodePoint(text, limit)
  return splitOffset > start ? splitOffset : alignToCodePoint(text, start + 2)
}

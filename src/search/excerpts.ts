import type { Link } from '../core/page.ts'
import type { Span } from '../core/text.ts'
import {
  type BlockIndex,
  findRowEnd,
  findSplitOffset,
  getBlockDelimiters,
  isAtomicBlock,
  isVerbatim,
} from '../markdown/read/block-index.ts'
import { parseInline, type References, stripLinkTargets } from '../markdown/read/inline.ts'
import { type LeafBlock, splitTableCells } from '../markdown/read/leaf-blocks.ts'

/** The smallest unit of a query result: a short leaf block, a table row, or a segment of a long leaf block. */
export interface Excerpt extends Span {
  /** Its position among the page's excerpts. */
  order: number
  leaf: LeafBlock
  /** Excludes fences and the table header. Link destinations are removed only for output or for splitting. */
  markdown: string
  /** Plain text. The cells of a row are tab-separated. */
  text: string
  links: Link[]
  /** For a later segment of a paragraph or row: the placeholder for the preceding segments when they are omitted. */
  elisionPrefix?: string
}

type ExcerptContent = Omit<Excerpt, 'order' | 'leaf'>

const MAX_PROSE_LENGTH = 500
/** Maximum fraction of the remaining text in one span, so that the last span is not very short. */
const MAX_SPLIT_RATIO = 0.65
const MAX_CODE_LENGTH = 700
const MAX_ROW_LENGTH = 1500
/** The segments of a paragraph or row share its span, so a very long one is first split into spans of this length. */
const MAX_SPAN_LENGTH = 20_000
const PAGE_MARKER = /^<!-- page \d+ -->(?: <!-- printed: .* -->)?$/

const SPLITTERS: Partial<Record<LeafBlock['kind'], typeof splitProse>> = { table: splitRows, code: splitCode }

export function* generateExcerpts(blockIndex: BlockIndex): Generator<Excerpt> {
  let order = 0
  for (const leaf of blockIndex.leaves) {
    if (leaf.kind === 'rule' || (leaf.kind === 'html' && PAGE_MARKER.test(leaf.lines[0] ?? ''))) continue
    const splitBlock = SPLITTERS[leaf.kind] ?? splitProse
    for (const { start, end, markdown, text, links, elisionPrefix } of splitBlock(blockIndex, leaf)) {
      if (text.trim()) yield { start, end, markdown, text, links, elisionPrefix, leaf, order: order++ }
    }
  }
}

function splitProse(blockIndex: BlockIndex, leaf: LeafBlock): Iterable<ExcerptContent> {
  const { start, end } = leaf
  const source = blockIndex.markdown.slice(start, end)
  if (isVerbatim(blockIndex)) return [{ start, end, markdown: source, text: source, links: [] }]
  const { text, links } = parseInline(leaf.lines.join('\n'), blockIndex.references)
  if (text.length <= MAX_PROSE_LENGTH || leaf.kind === 'heading') {
    return [{ start, end, markdown: source, text: text.trim(), links }]
  }
  return splitIntoSpans(source, MAX_SPAN_LENGTH)
    .values()
    .flatMap((span) => {
      const strippedMarkdown = stripLinkTargets(source.slice(span.start, span.end), blockIndex.references)
      // Replace newlines with spaces, so that hard-wrapped text is also split at sentence boundaries.
      return splitIntoSpans(strippedMarkdown.replaceAll('\n', ' '), MAX_PROSE_LENGTH).map((subspan) => {
        const markdown = strippedMarkdown.slice(subspan.start, subspan.end)
        const isFirst = span.start + subspan.start === 0
        const location = { start: start + span.start, end: start + span.end, elisionPrefix: isFirst ? '' : '…' }
        return { ...location, markdown, text: parseInline(markdown).text, links: isFirst ? links : [] }
      })
    })
}

function splitCode(blockIndex: BlockIndex, leaf: LeafBlock): ExcerptContent[] {
  const { bodyStart } = getBlockDelimiters(blockIndex, leaf)
  const body = blockIndex.markdown.slice(bodyStart, leaf.end)
  const lastNewlineOffset = body.lastIndexOf('\n')
  const isClosed =
    leaf.fence &&
    body
      .slice(lastNewlineOffset + 1)
      .replace(/^[\s>]*/, '')
      .startsWith(leaf.fence)
  const code = isClosed ? body.slice(0, Math.max(0, lastNewlineOffset)) : body
  return splitIntoSpans(code, isAtomicBlock(blockIndex, leaf) ? Infinity : MAX_CODE_LENGTH).map(({ start, end }) => {
    const text = code.slice(start, end)
    return { start: bodyStart + start, end: bodyStart + end, markdown: text, text, links: [] }
  })
}

function* splitRows(blockIndex: BlockIndex, leaf: LeafBlock): Generator<ExcerptContent> {
  const { bodyStart } = getBlockDelimiters(blockIndex, leaf)
  for (let start = bodyStart < leaf.end ? bodyStart : leaf.start; start < leaf.end;) {
    const end = Math.min(findRowEnd(blockIndex, start), leaf.end)
    const source = blockIndex.markdown.slice(start, end).trimEnd()
    const row = parseTableRow(blockIndex, source)
    const strippedMarkdown =
      isVerbatim(blockIndex) || source.length <= MAX_ROW_LENGTH ? source : compactRow(source, blockIndex.references)
    for (const span of splitIntoSpans(strippedMarkdown, MAX_ROW_LENGTH)) {
      const markdown = strippedMarkdown.slice(span.start, span.end)
      const { text } = markdown === strippedMarkdown ? row : parseTableRow(blockIndex, markdown)
      yield {
        start,
        end,
        markdown,
        text,
        links: span.start > 0 ? [] : row.links,
        elisionPrefix: createRowPrefix(strippedMarkdown, span.start),
      }
    }
    start = end + 1
  }
}

/** An excerpt is measured before it is written, and stripping parses it. */
const strippedMarkdownByExcerpt = new WeakMap<Excerpt, string>()

/** The Markdown to show for an excerpt. */
export function getExcerptMarkdown(blockIndex: BlockIndex, excerpt: Excerpt): string {
  const { leaf, markdown } = excerpt
  if (isVerbatim(blockIndex) || leaf.kind === 'code') return markdown
  const stripMarkdown = leaf.kind === 'table' ? compactRow : stripLinkTargets
  return strippedMarkdownByExcerpt.getOrInsertComputed(excerpt, () => stripMarkdown(markdown, blockIndex.references))
}

export function parseTableRow(blockIndex: BlockIndex, row: string): Pick<Excerpt, 'text' | 'links'> {
  if (isVerbatim(blockIndex)) return { text: row, links: [] }
  const cells = splitTableCells(row.replace(/^[ >]+/, '')).map((cell) => parseInline(cell, blockIndex.references))
  return { text: cells.map(({ text }) => text).join('\t'), links: cells.flatMap(({ links }) => links) }
}

/** Returns placeholder cells that keep the part of `row` from `offset` in the correct columns. */
export function createRowPrefix(row: string, offset: number): string {
  if (offset === 0) return ''
  const cellCount = offset < MAX_SPAN_LENGTH ? (row.slice(0, offset).match(/(?<!\\)\|/g)?.length ?? 0) : 0
  return cellCount > 0 ? '| … '.repeat(cellCount) : '…'
}

/** Removes link destinations and column alignment padding from `row`. */
export function compactRow(row: string, references: References): string {
  return stripLinkTargets(row, references).replace(/(?<=\S) {2,}(?=\|)/g, ' ')
}

/** Splits `text` into spans of similar length, each at most `maxLength`. */
function splitIntoSpans(text: string, maxLength: number): Span[] {
  const spans: Span[] = []
  let start = 0
  while (text.length - start > maxLength) {
    const balancedLength = Math.ceil((text.length - start) * MAX_SPLIT_RATIO)
    const end = findSplitOffset(text, start, start + Math.min(maxLength, balancedLength))
    spans.push({ start, end })
    start = end
  }
  return [...spans, { start, end: text.length }]
}

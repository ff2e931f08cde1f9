import { findIndexAtOffset } from '../../core/text.ts'
import { convertText } from '../../formats/convert-text.ts'
import { buildBlockIndex } from '../../markdown/read/block-index.ts'
import type { Incremental } from '../../search/incremental.ts'
import type { Lexicon } from '../../search/lexicon.ts'
import { computeLinkRatio, indexPassagesIncrementally } from '../../search/passage-index.ts'
import { type Passage, splitPassagesIncrementally } from '../../search/passages.ts'
import { collectLeafValues } from '../pages/items.ts'
import { type PageVariant, parsePageVariant } from '../pages/page-variant.ts'
import { getPageText, type SitePage } from '../pages/site-page.ts'
import { type PackedPassages, type PassageArrays, packPassages, unpackPassages } from './packed-passages.ts'

/** A page in the site search index. Its last passage is synthetic and contains the description and the items. */
export interface IndexedPage extends PassageArrays {
  page: SitePage
  variant: PageVariant
  title: number[]
  pathTerms: number[]
  /** Whether the page is release notes or a changelog. */
  isChangelog: boolean
  /** Term ids of the title, the description and the first sentences. */
  summary: number[]
  /** Fraction of the text that is link text. */
  linkRatio: number
}

/** An `IndexedPage` as JSON, without its page. */
export interface PageSnapshot extends Omit<IndexedPage, keyof PassageArrays | 'page'> {
  passages: PackedPassages
}

export const CHANGELOG_PATTERN = /what.?s.?new|release.?(?:notes|log|history|\d)|relnotes|change.?log/i
/** Text with a higher fraction of link text is treated as navigation. */
export const NAVIGATION_LINK_RATIO = 0.5
const SUMMARY_TERMS = 50
const MAX_ITEMS_LENGTH = 5000

export function* indexPage(page: SitePage, lexicon: Lexicon): Incremental<{ entry: IndexedPage; passages: Passage[] }> {
  const markdown = getPageText(page)
  const body = page.kind === 'text' ? convertText(markdown, { shape: 'prose' }) : { kind: page.kind, markdown }
  const passages = yield* splitPassagesIncrementally(buildBlockIndex(body))
  const text = `${page.description ?? ''}\n${getItemsText(page)}`
  const index = yield* indexPassagesIncrementally(
    [...passages, { kind: 'prose', start: 0, end: 0, body: [], text, parent: -1, leadIn: -1, isContext: false }],
    lexicon,
  )

  const summary = lexicon.encodeText(page.description ?? '')
  let totalLength = 0
  let linkLength = 0
  for (const [passageIndex, passage] of passages.entries()) {
    const passageLinkRatio = computeLinkRatio(passage)
    totalLength += passage.text.length
    linkLength += passageLinkRatio * passage.text.length
    if (
      summary.length >= SUMMARY_TERMS ||
      passageLinkRatio > NAVIGATION_LINK_RATIO ||
      passage.kind === 'code' ||
      passage.body[0]?.leaf.level === 1
    )
      continue
    summary.push(
      ...index.terms
        .subarray(index.starts[passageIndex], index.starts[passageIndex + 1])
        .subarray(0, SUMMARY_TERMS - summary.length),
    )
  }
  const title = lexicon.encodeText(page.title)
  const entry = {
    ...index,
    page,
    variant: { ...parsePageVariant(page.key), ...(page.original && { page: parsePageVariant(page.original).page }) },
    anchorPassageIndexes: Uint32Array.from(page.anchors ?? [], ([offset]) =>
      Math.max(0, findIndexAtOffset(passages, offset)),
    ),
    byteOffsets: computeByteSpans(passages, markdown, page.body),
    title,
    pathTerms: lexicon.encodeText(page.key.replace(/\.\w+$/, '').replace(/[/?=&#-]/g, ' ')),
    isChangelog: CHANGELOG_PATTERN.test(`${page.key} ${page.title}`),
    summary: [...title, ...summary],
    linkRatio: linkLength / (totalLength || 1),
  }
  return { entry, passages }
}

export function createPageSnapshot(entry: IndexedPage): PageSnapshot {
  const { variant, title, pathTerms, isChangelog, summary, linkRatio } = entry
  return { variant, title, pathTerms, isChangelog, summary, linkRatio, passages: packPassages(entry) }
}

export const restoreIndexedPage = (page: SitePage, { passages, ...fields }: PageSnapshot): IndexedPage => ({
  ...unpackPassages(passages),
  ...fields,
  page,
})

function getUtf8SequenceLength(leadByte: number): number {
  if (leadByte < 0x80) return 1
  if (leadByte < 0xe0) return 2
  return leadByte < 0xf0 ? 3 : 4
}

function computeByteSpans(passages: Passage[], text: string, utf8: Uint8Array): Uint32Array {
  let characterOffset = 0
  let byteOffset = 0
  const toByteOffset = (offset: number): number => {
    if (text.length === utf8.length) return offset
    while (characterOffset < offset) {
      const byteCount = getUtf8SequenceLength(utf8[byteOffset] ?? 0)
      byteOffset += byteCount
      // A four-byte sequence is a surrogate pair in UTF-16.
      characterOffset += byteCount === 4 ? 2 : 1
    }
    return byteOffset
  }
  const spans = new Uint32Array(2 * passages.length)
  for (const [passageIndex, { start, end }] of passages.entries()) {
    // Passages split from one long paragraph share its span, and `toByteOffset` only moves forward.
    spans[2 * passageIndex] =
      start < (passages[passageIndex - 1]?.end ?? 0) ? (spans[2 * passageIndex - 2] ?? 0) : toByteOffset(start)
    spans[2 * passageIndex + 1] = toByteOffset(end)
  }
  return spans
}

function getItemsText({ items = [] }: SitePage): string {
  const values = collectLeafValues(items.filter(({ source }) => source !== 'table').map(({ data }) => data))
  return values
    .filter((value) => !/^https?:/.test(value))
    .join(' ')
    .slice(0, MAX_ITEMS_LENGTH)
}

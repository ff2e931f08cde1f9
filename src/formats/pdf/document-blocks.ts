import { groupConsecutive } from '../../core/group-consecutive.ts'
import type { Link } from '../../core/page.ts'
import type { DocumentBlock, StyledText } from '../../markdown/write/document.ts'
import type { PageBlocks } from './layout/layout.ts'
import { BULLET, LIST_NUMBER, type Paragraph, type PdfBlock } from './layout/paragraphs.ts'
import type { Word } from './model/pdf-page.ts'
import { DOT_LEADER, joinWords } from './text/fragments.ts'

type List = Extract<DocumentBlock, { kind: 'list' }>

type InlineSpan = string | StyledText

/** Dot leaders in a table of contents, and fill-in blanks. */
const FILLER = new RegExp(`${DOT_LEADER.source}|_{4,}`, 'g')
/** TeX has no degree sign, and raises a ring operator. */
const RAISED_RING = /^[◦∘]$/
/** Before one of these, a raised letter o is a degree sign too. */
const TEMPERATURE_SCALE = /^[CF]\b/
const MAX_LABEL_LENGTH = 30
/** In characters. */
const MAX_LINK_OVERHANG = 3
const MIN_LIST_INDENT_EM = 0.75
const MAX_LIST_INDENT_EM = 4
const MAX_NESTING_INDENT_EM = 10

/**
 * Converts a page's blocks to Markdown writer input, preceded by the page marker. Appends the page's links to `links`.
 */
export function toDocumentBlocks(page: PageBlocks, includeLinks: boolean, links: Link[]): DocumentBlock[] {
  const { number, label, joinLines } = page
  const printedLabel = label
    ?.replace(/[^\p{L}\p{N}.-]+/gu, ' ')
    .replace(/-+/g, '-')
    .trim()
    .slice(0, MAX_LABEL_LENGTH)
  const markdown = `<!-- page ${number} -->${printedLabel ? ` <!-- printed: ${printedLabel} -->` : ''}`
  const outputBlocks: DocumentBlock[] = [{ kind: 'verbatim', id: `page=${number}`, markdown }]
  /** Stack of open lists, outermost first, each with the x coordinate of its markers. */
  let openLists: { list: List; left: number }[] = []

  /** Returns the blocks of the innermost open list item, or else those of the page. */
  const getCurrentContainer = (): DocumentBlock[] => openLists.at(-1)?.list.items.at(-1) ?? outputBlocks

  function convertInline(words: Word[]): InlineSpan[] {
    const hasLinks = words.some(({ url }) => url)
    const runs = hasLinks ? groupConsecutive(words, (word, previous) => word.url === previous.url) : []
    for (const run of runs) {
      if (run[0]?.url) links.push({ text: joinWords(run), url: run[0].url })
    }
    return toStyledSpans(words, includeLinks)
  }

  function addListItem({ words, left, size }: Paragraph, marker: string): void {
    const startNumber = /^\d+[.)]/.test(marker) ? Number.parseInt(marker, 10) : undefined
    // Markdown has no alphabetic lists, so such an item retains its letter.
    const keepsMarker = startNumber === undefined && !BULLET.test(`${marker}X`)
    const item: DocumentBlock[] = [
      { kind: 'paragraph', content: convertInline(keepsMarker ? words : stripMarker(words, marker.trim())) },
    ]
    openLists = openLists.filter((openList) => openList.left < left + MIN_LIST_INDENT_EM * size)
    // An item that is this far to the right starts another column or panel.
    if (left - (openLists.at(-1)?.left ?? left) > MAX_NESTING_INDENT_EM * size) openLists = []
    const innermostList = openLists.at(-1)
    if (innermostList && innermostList.left > left - MIN_LIST_INDENT_EM * size) {
      const { list } = innermostList
      const expectedNumber = list.start === undefined ? undefined : list.start + list.items.length
      if (startNumber === expectedNumber) {
        list.items.push(item)
        return
      }
      openLists.pop()
    }
    const list: List = { kind: 'list', start: startNumber, items: [item] }
    getCurrentContainer().push(list)
    openLists.push({ list, left })
  }

  function convertBlock(block: PdfBlock): DocumentBlock {
    if (block.kind === 'code') return block
    if (block.kind === 'paragraph') return { kind: 'paragraph', content: convertInline(block.words) }
    if (block.kind === 'heading')
      return {
        kind: 'heading',
        level: block.level,
        content: convertInline(block.words).map((span) => (typeof span === 'string' ? span : { ...span, code: false })),
      }
    const { rows = [], hasHeader } = block.table
    const cellWords = rows.map((row) => row.map((cell) => joinLines(cell.map(({ words }) => words))))
    const cells = withPlainRowHeaders(cellWords).map((row) => row.map(convertInline))
    return { kind: 'table', rows: hasHeader ? cells : [[], ...cells] }
  }

  for (const block of page.blocks) {
    const leadingText =
      block.kind === 'paragraph' && !block.words[0]?.isFormula ? joinWords(block.words.slice(0, 4)) : ''
    const isReferenceNumber = /^\[|^\(\d/.test(leadingText)
    const marker = (BULLET.exec(leadingText) ?? (isReferenceNumber ? null : LIST_NUMBER.exec(leadingText)))?.[0]
    if (block.kind === 'paragraph' && marker) addListItem(block, marker)
    else {
      const isInListItem = ({ left }: { left: number }): boolean =>
        block.kind === 'paragraph' &&
        block.minLeft > left + MIN_LIST_INDENT_EM * block.size &&
        block.minLeft < left + MAX_LIST_INDENT_EM * block.size
      openLists = openLists.slice(0, openLists.findLastIndex(isInListItem) + 1)
      getCurrentContainer().push(convertBlock(block))
    }
  }
  return outputBlocks
}

/** If the whole first column is bold, that marks it as the row headers and emphasizes no row. */
function withPlainRowHeaders(rows: Word[][][]): Word[][][] {
  const bodyRows = rows.slice(1)
  if (bodyRows.length < 2 || !bodyRows.every(([header = []]) => header.every(({ style }) => style.isBold))) return rows
  return rows.map(([header = [], ...cells]) => [
    header.map((word) => ({ ...word, style: { ...word.style, isBold: false } })),
    ...cells,
  ])
}

function stripMarker(words: Word[], marker: string): Word[] {
  let remainingLength = marker.length
  return words.filter((word) => {
    const { length } = word.text
    word.text = word.text.slice(Math.max(0, remainingLength))
    remainingLength -= length
    return word.text !== ''
  })
}

const hasSameFormatting = (a: Word, b: Word): boolean =>
  a.url === b.url &&
  !a.isFormula &&
  !b.isFormula &&
  a.verticalAlign === b.verticalAlign &&
  (a.style === b.style ||
    (a.style.isStruck === b.style.isStruck &&
      a.style.isBold === b.style.isBold &&
      a.style.isItalic === b.style.isItalic &&
      a.style.font.isMonospace === b.style.font.isMonospace))

function toStyledSpans(words: Word[], includeLinks: boolean): InlineSpan[] {
  const spans: InlineSpan[] = []
  let endIndex = 0
  for (const run of groupConsecutive(words, hasSameFormatting)) {
    endIndex += run.length
    const nextText = words[endIndex]?.text ?? ''
    const { leadingSpace, style, url, verticalAlign, isFormula } = run[0] as Word
    const strikethrough = style.isStruck
    const text = joinWords(run).replace(FILLER, (filler) => (filler.includes('_') ? '___' : ' … '))
    const code = style.font.isMonospace && !url
    // Separate a leading footnote marker from the first word.
    const trailingSpace = verticalAlign && spans.length === 0 && /^\p{L}{2}/u.test(nextText) ? ' ' : ''
    if (isFormula) spans.push(leadingSpace, { text: joinWords(run).replaceAll('−', '-'), math: true, strikethrough })
    else if (verticalAlign === 'sup' && (RAISED_RING.test(text) || (text === 'o' && TEMPERATURE_SCALE.test(nextText))))
      spans.push(`${leadingSpace}°`)
    else if (verticalAlign) spans.push(leadingSpace, { text, verticalAlign, strikethrough }, trailingSpace)
    else if (!code && !url && !strikethrough && !style.isBold && !style.isItalic) spans.push(leadingSpace + text)
    else if (
      url &&
      includeLinks &&
      text !== url &&
      text.includes(url) &&
      text.length - url.length <= MAX_LINK_OVERHANG
    ) {
      // The area of a link often covers the punctuation around its printed URL.
      const offset = text.indexOf(url)
      spans.push(
        leadingSpace + text.slice(0, offset),
        { text: url, url, strikethrough },
        text.slice(offset + url.length),
      )
    } else {
      // A single italic letter is a variable, and styled punctuation is unintentional, so neither is emphasized.
      const isEmphasizable = !code && /[\p{L}\p{N}]\S{0,3}[\p{L}\p{N}]/u.test(text)
      spans.push({
        text: leadingSpace + text,
        url: includeLinks ? url : undefined,
        code,
        strikethrough,
        bold: isEmphasizable && style.isBold,
        italic: isEmphasizable && style.isItalic,
      })
    }
  }
  return spans
}

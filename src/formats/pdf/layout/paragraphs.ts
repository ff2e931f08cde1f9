import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { type ScriptPosition, toUnicodeScript } from '../../../markdown/write/super-subscript.ts'
import { findWeightedMode } from '../model/frequency.ts'
import { getWidth } from '../model/geometry.ts'
import type { Word } from '../model/pdf-page.ts'
import { CAPTION, DOT_LEADER, type Fragment, isPlaceholder, type Table } from '../text/fragments.ts'
import type { JoinLines } from '../text/join-lines.ts'

export interface Paragraph {
  kind: 'paragraph'
  words: Word[]
  size: number
  /** `left` is the x coordinate of the first line; `minLeft` is the minimum over all lines. */
  left: number
  minLeft: number
  /** Whether this is the first paragraph of a page or a column. */
  isAtTop: boolean
}

export type PdfBlock =
  | Paragraph
  | { kind: 'heading'; words: Word[]; level: number }
  | { kind: 'code'; text: string }
  | { kind: 'table'; table: Table }

export interface Typesetting {
  /** Returns the most common baseline distance for a font size, in em. */
  getLeading: (size: number) => number
  joinLines: JoinLines
}

export const BULLET =
  /^(?:[•◦▪▫■□●○‣⁃∙·►▶▸➢➤❖◆◇♦✓✔\ue000-\uf8ff]\s*|[-–*\ufffd]\s+|o\s+(?=\p{Lu}))(?=\S)(?![.·…] ?[.·…] ?[.·…] ?[.·…])/u
export const LIST_NUMBER = /^(?:(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|[A-Z]\)|\[\d{1,3}\]|\([a-z\d]{1,3}\))\s/
export const SENTENCE_END = /[.!?:。！？：]["'”’)\]]?$/
const MIN_LEADING = 1.2
const MAX_INDENT = 120
/** A line ends its paragraph if more than this width would remain after appending the next line's first word. */
const SENTENCE_END_SLACK_EM = 1.5
const LOWERCASE_SLACK_EM = 12
const MID_SENTENCE_SLACK_EM = 5
const LIST_ITEM_SLACK_EM = 1
const MIN_PAGE_NUMBER_GAP_EM = 1.5
const MIN_LINE_GAP_EM = 0.5
const MAX_CODE_GAP_LEADINGS = 2.3
const MAX_LINE_GAP_LEADINGS = 1.2
const MAX_RIGHT_OFFSET_EM = 2
const MAX_LEFT_OFFSET_EM = 4
const MAX_SIZE_DIFFERENCE_RATIO = 0.15
const AVERAGE_CHARACTER_WIDTH_EM = 0.55
const MIN_INDENT_EM = 0.7
/** Narrows the character grid for proportional fonts, so that text fits before the next column. */
const PROPORTIONAL_WIDTH_RATIO = 0.85
const MIN_SPACE_CHARACTERS = 0.55
const MIN_PADDED_GAP_CHARACTERS = 1.5
const BLANK_LINE_GAP_EM = 1.9
const MIN_WRAPPED_LINE_LENGTH = 25
const MIN_SAMPLED_LEADING = 0.9
const MAX_SAMPLED_LEADING = 2.8
/** `findWeightedMode` rounds to 0.5, so this scale gives a resolution of 0.05 em. */
const LEADING_SCALE = 10

/** Detects a line that ends in a page number after a dot leader or a gap. */
export function isContentsEntry({ text, words, size }: Fragment): boolean {
  const [previousWord, last] = [words.at(-2), words.at(-1)]
  if (!last || !/(?:\d|\b[ivxl]+)$/.test(last.text)) return false
  return (
    DOT_LEADER.test(text) ||
    (previousWord !== undefined &&
      last.left - previousWord.right > MIN_PAGE_NUMBER_GAP_EM * size &&
      /^(?:\d{1,4}|[ivxl]+)$/.test(last.text))
  )
}

/** Groups the lines of a page into headings, paragraphs, code blocks and tables. */
export function buildPdfBlocks(lines: Fragment[], { getLeading, joinLines }: Typesetting): PdfBlock[] {
  const columnTopLines = new Set(lines.filter((line, index) => line.y < (lines[index - 1]?.y ?? Infinity) - line.size))
  const lineGroups = groupConsecutive(lines, (line, previous, [first = previous]) =>
    continuesLineGroup(line, previous, first, getLeading(line.size)),
  )
  return lineGroups.flatMap(splitParagraphs).map((paragraph): PdfBlock => {
    const first = paragraph[0] as Fragment
    const { table, heading, size, left } = first
    if (table) return table.rows ? { kind: 'table', table } : { kind: 'code', text: formatAlignedText(table.lines) }
    if (!heading && isCode(paragraph)) return { kind: 'code', text: formatAlignedText(paragraph.map((line) => [line])) }
    const words = joinLines(paragraph.map((line) => line.words))
    if (heading) return { kind: 'heading', words, level: heading.level }
    const minLeft = paragraph.reduce((minimum, line) => Math.min(minimum, line.left), left)
    return { kind: 'paragraph', words, size, left, minLeft, isAtTop: columnTopLines.has(first) }
  })
}

const isCode = (lines: Fragment[]): boolean =>
  lines.every(({ isMonospace }) => isMonospace) && !(lines.length === 1 && lines[0]?.words.every(({ url }) => url))

function continuesLineGroup(line: Fragment, previous: Fragment, first: Fragment, leading: number): boolean {
  if (line.heading || previous.heading) return line.heading === previous.heading
  const baselineGap = (line.y - previous.y) / Math.max(line.size, previous.size)
  if (
    isPlaceholder(line) ||
    isPlaceholder(previous) ||
    line.style.angle !== previous.style.angle ||
    baselineGap < MIN_LINE_GAP_EM
  )
    return false
  if (line.isMonospace && first.isMonospace && previous.isMonospace)
    return baselineGap < leading * MAX_CODE_GAP_LEADINGS
  const overlaps =
    line.left < previous.right + MAX_RIGHT_OFFSET_EM * line.size &&
    line.right > previous.left - MAX_LEFT_OFFSET_EM * line.size
  return (
    overlaps &&
    baselineGap < leading * MAX_LINE_GAP_LEADINGS &&
    Math.abs(line.size - previous.size) < MAX_SIZE_DIFFERENCE_RATIO * previous.size
  )
}

function splitParagraphs(lineGroup: Fragment[]): Fragment[][] {
  if (lineGroup[0]?.heading || isCode(lineGroup)) return [lineGroup]
  const maxRight = lineGroup.reduce((maximum, { right }) => Math.max(maximum, right), -Infinity)
  return groupConsecutive(
    lineGroup,
    (line, previous, paragraph) => !startsParagraph(line, previous, paragraph, maxRight),
  )
}

function startsParagraph(line: Fragment, previous: Fragment, paragraph: Fragment[], maxRight: number): boolean {
  const [first = line] = paragraph
  if (first.isMonospace && previous.isMonospace && line.isMonospace) return false
  if (/\p{L}-$/u.test(previous.text.slice(-2)) && /^\p{Ll}/u.test(line.text)) return false
  const isAfterSentenceEnd =
    SENTENCE_END.test(previous.text.slice(-2)) || previous.words.at(-1)?.verticalAlign === 'sup'
  const firstWordLength = /^\S{0,30}/.exec(line.text)?.[0].length ?? 0
  const remainingWidthEm = (maxRight - previous.right) / line.size - firstWordLength * AVERAGE_CHARACTER_WIDTH_EM
  const isListItem = BULLET.test(first.text) || LIST_NUMBER.test(first.text)
  if (BULLET.test(line.text))
    return !/^[-–]/.test(line.text) || isAfterSentenceEnd || isListItem || remainingWidthEm > LIST_ITEM_SLACK_EM
  if (LIST_NUMBER.test(line.text) && (isAfterSentenceEnd || isListItem || remainingWidthEm > LIST_ITEM_SLACK_EM))
    return true
  if (
    isAfterSentenceEnd &&
    (line.words[0]?.verticalAlign === 'sup' || (CAPTION.test(line.text) && line.words[0]?.style !== previous.style))
  )
    return true
  if (paragraph.length === 1 && isBoldLeadIn(previous, line)) return true
  const maxMidSentenceWidthEm = /^\p{Ll}/u.test(line.text) ? LOWERCASE_SLACK_EM : MID_SENTENCE_SLACK_EM
  const maxRemainingWidthEm = isAfterSentenceEnd ? SENTENCE_END_SLACK_EM : maxMidSentenceWidthEm
  if (isContentsEntry(previous) || remainingWidthEm > maxRemainingWidthEm) return true
  const indent = (line.left - previous.left) / line.size
  return (
    isAfterSentenceEnd &&
    (paragraph.length > 1 ? Math.abs(indent) > MIN_INDENT_EM : indent > MIN_INDENT_EM && !isListItem)
  )
}

/** Detects a bold line that is not the start of the sentence on the next line. */
const isBoldLeadIn = (line: Fragment, next: Fragment): boolean =>
  line.words.every(({ style }) => style.isBold) && !next.words[0]?.style.isBold && /^\p{Lu}\p{Ll}/u.test(next.text)

/** Keeps a superscript or subscript with digits distinct from its base in plain text. */
function formatScript(verticalAlign: ScriptPosition, text: string): string {
  const notation = `${verticalAlign === 'sup' ? '^' : '_'}(${text})`
  return toUnicodeScript(verticalAlign, text) ?? (/\d/.test(text) ? notation : text)
}

/** Formats `lines` as plain text, padding each word to its printed column. */
function formatAlignedText(lines: Fragment[][]): string {
  const fragments = lines.flat()
  const minLeft = fragments.reduce((minimum, { left }) => Math.min(minimum, left), Infinity)
  const widths = fragments
    .flatMap(({ words }) => words.slice(0, 3).map((word) => getWidth(word) / word.text.length))
    .sort((a, b) => a - b)
  const isAllMonospace = fragments.every(({ isMonospace }) => isMonospace)
  const characterWidth = Math.max(
    1,
    (widths[widths.length >> 1] ?? 1) * (isAllMonospace ? 1 : PROPORTIONAL_WIDTH_RATIO),
  )
  return lines
    .map((line, index) => {
      const { y = 0, size = 0 } = line[0] ?? {}
      let text = ''
      for (const { words } of line) {
        for (const [wordIndex, word] of words.entries()) {
          const gap = wordIndex > 0 ? word.left - (words[wordIndex - 1]?.right ?? 0) : Infinity
          const column = Math.min(Math.round((word.left - minLeft) / characterWidth), text.length + MAX_INDENT)
          const isAdjacent = isAllMonospace && gap < MIN_SPACE_CHARACTERS * characterWidth
          if (text && !isAdjacent) text += word.leadingSpace
          if (gap > MIN_PADDED_GAP_CHARACTERS * characterWidth) text = text.padEnd(column)
          text += word.verticalAlign ? formatScript(word.verticalAlign, word.text) : word.text
        }
      }
      const baselineGap = y - (lines[index - 1]?.[0]?.y ?? y)
      return isAllMonospace && baselineGap > BLANK_LINE_GAP_EM * size ? `\n${text}` : text
    })
    .join('\n')
}

/** Samples only wrapped lines: between single-line paragraphs, the baseline distance is the paragraph spacing. */
export function createLeadingLookup(lines: Fragment[]): Typesetting['getLeading'] {
  const samplesBySize = new Map<number, [number, number][]>()
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1]
    if (
      !above ||
      above.text.length < MIN_WRAPPED_LINE_LENGTH ||
      SENTENCE_END.test(above.text.slice(-2)) ||
      /^[\p{Lu}\d]/u.test(line.text)
    )
      continue
    const baselineGap = (line.y - above.y) / line.size
    if (
      baselineGap < MIN_SAMPLED_LEADING ||
      baselineGap > MAX_SAMPLED_LEADING ||
      line.isMonospace ||
      BULLET.test(line.text)
    )
      continue
    samplesBySize.getOrInsert(Math.round(line.size), []).push([baselineGap * LEADING_SCALE, 1])
  }
  const leadings = new Map(
    [...samplesBySize].map(([size, samples]) => [size, (findWeightedMode(samples) ?? 0) / LEADING_SCALE]),
  )
  return (size) => Math.max(MIN_LEADING, leadings.get(Math.round(size)) ?? 0)
}

import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { type Box, containsPoint, getCenterX, getHorizontalOverlap, getWidth } from '../model/geometry.ts'
import type { Style } from '../model/pdf-page.ts'
import { CAPTION, DOT_LEADER, type Fragment, isPlaceholder } from '../text/fragments.ts'
import { getStyleKey, TITLE_FONT_SIZE } from './body-style.ts'
import { OUTER_MARGIN_RATIO } from './headers-footers.ts'
import { BULLET, isContentsEntry, type Typesetting } from './paragraphs.ts'

export interface LaidOutPage {
  box: Box
  lines: Fragment[]
  figures: Box[]
}

/** A run of consecutive lines in one style, with the lines before and after it. */
export interface HeadingCandidate {
  run: Fragment[]
  first: Fragment
  last: Fragment
  text: string
  above: Fragment | undefined
  below: Fragment | undefined
  page: LaidOutPage
}

export const MIN_HEADING_SIZE_RATIO = 1.12
export const LARGE_HEADING_SIZE_RATIO = 1.35
export const FONT_SIZE_TOLERANCE = 0.6
export const NUMBERED_HEADING =
  /^(\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})+\.?|[IVX]{1,4}\.|[A-Z]\.)\s+[\p{Lu}\p{Lo}]/u
const MAX_LINES = 3
const MAX_LENGTH = 160
const LABELLED_HEADING = /^\p{Lu}\p{L}+ (?:\d+|[IVX]+|[A-Z])[.:] /u
const DATE = /^(?:\d\d? )?\p{L}+ (?:\d\d?, )?(?:19|20)\d\d$/u
const MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i
/** Lines of one heading are within the larger of these two baseline distances. */
const MAX_LINE_GAP_EM = 1.55
const MAX_LINE_GAP_LEADINGS = 1.15
const EXTRA_TITLE_LINES = 2
/** Maximum word counts of a heading that ends in a period. The more its style stands out, the longer it can be. */
const MAX_SENTENCE_WORDS = { large: 18, emphasized: 10, plain: 4 }
const MAX_WORD_GAP_EM = 2.5
const MAX_NUMBER_GAP_EM = 5
/** In a narrower column, even a short heading wraps. */
const MAX_PANEL_WIDTH_EM = 20
const MIN_PAGE_HEADER_GAP_EM = 2.6
const MAX_CAPTION_LABEL_LENGTH = 14
const MAX_CAPTION_GAP_EM = 2

export function findHeadingCandidates(page: LaidOutPage, { getLeading }: Typesetting): HeadingCandidate[] {
  const runs = groupConsecutive(page.lines, (line, previous) => {
    const baselineGap = (line.y - previous.y) / line.size
    const isSameStyle =
      getStyleKey(line.style) === getStyleKey(previous.style) && !isPlaceholder(line) && !isPlaceholder(previous)
    const startsNewHeading = /^\d+\.\d/.test(line.text) && NUMBERED_HEADING.test(previous.text)
    return (
      isSameStyle &&
      baselineGap > 0 &&
      baselineGap < Math.max(MAX_LINE_GAP_EM, MAX_LINE_GAP_LEADINGS * getLeading(line.size)) &&
      getHorizontalOverlap(line, previous) > 0 &&
      !startsNewHeading
    )
  })
  return runs.flatMap((run, index) => {
    const [first, last] = [run[0], run.at(-1)]
    if (
      !first ||
      !last ||
      run.some(({ heading }) => heading) ||
      run.length > MAX_LINES + (first.size > TITLE_FONT_SIZE ? EXTRA_TITLE_LINES : 0)
    )
      return []
    const text = run.map((line) => line.text).join(' ')
    return { run, first, last, text, above: runs[index - 1]?.at(-1), below: runs[index + 1]?.[0], page }
  })
}

export function isTitleText({ run, first, text }: HeadingCandidate): boolean {
  if (first.style.angle !== 0 || text.length > MAX_LENGTH || !/\p{L}{3}|\p{Lo}{2}/u.test(text)) return false
  if (CAPTION.test(text) || BULLET.test(text) || DOT_LEADER.test(text) || run.some(isContentsEntry)) return false
  if (DATE.test(text) && MONTH.test(text)) return false
  if (/[,;。]$|^\p{Ll}.*\.$|[=→≤≥∑]|@\w|https?:|^\(.*\)$/u.test(text)) return false
  if (run.some(({ words }) => words[0]?.isFormula)) return false
  // A wide gap separates table cells, unless it follows the heading's number.
  return run.every(({ words, size }) =>
    words.every(
      (word, index) =>
        index < (/\d|^[A-Z]\.?$|^[IVX]+\.?$/.test(words[0]?.text ?? '') ? 2 : 1) ||
        word.left - (words[index - 1]?.right ?? 0) < MAX_WORD_GAP_EM * size,
    ),
  )
}

/** Detects text that ends in a period, and is too long for a heading in its style or is followed by no text. */
export function isSentence({ run, first, text, below }: HeadingCandidate, bodyStyle: Style): boolean {
  const wordCount = text.split(' ').length
  if (!text.endsWith('.') || wordCount <= MAX_SENTENCE_WORDS.plain) return false
  if (NUMBERED_HEADING.test(text) || LABELLED_HEADING.test(text)) return wordCount > MAX_SENTENCE_WORDS.emphasized
  if (!below || below.size > first.size || /\p{Ll}{2}[.!?] \p{Lu}/u.test(text) || first.style.isItalic) return true
  if (first.size >= bodyStyle.size * LARGE_HEADING_SIZE_RATIO) return wordCount > MAX_SENTENCE_WORDS.large
  const isLarger = !below.table && first.size > bodyStyle.size + FONT_SIZE_TOLERANCE
  return (
    wordCount > MAX_SENTENCE_WORDS.emphasized ||
    !(isLarger || (first.style.isBold && (run.length === 1 || getWidth(first) < MAX_PANEL_WIDTH_EM * first.size)))
  )
}

/** Detects a page header, a footer, a figure label or a caption's continuation. */
export function isPeripheralText({ first, last, above, below, page }: HeadingCandidate, bodyStyle: Style): boolean {
  const { top, bottom } = page.box
  const isLarge = first.size >= bodyStyle.size * LARGE_HEADING_SIZE_RATIO
  if (
    !isLarge &&
    (last.y < top + OUTER_MARGIN_RATIO * (bottom - top) || first.y > bottom - OUTER_MARGIN_RATIO * (bottom - top)) &&
    !NUMBERED_HEADING.test(first.text)
  ) {
    if (!below || below.y - last.y > MIN_PAGE_HEADER_GAP_EM * first.size) return true
  }
  // Only a header has a number and then a wide gap at the top of the page.
  const [number, word] = first.words
  if (
    !above &&
    !isLarge &&
    number &&
    word &&
    /^\d+$/.test(number.text) &&
    word.left - number.right > first.size * (number.text.length > 1 ? 1 : MAX_NUMBER_GAP_EM)
  )
    return true
  if (above && below && isContentsEntry(above) && isContentsEntry(below)) return true
  if (
    above &&
    CAPTION.test(above.text) &&
    above.text.length < MAX_CAPTION_LABEL_LENGTH &&
    Math.abs(first.y - above.y) < MAX_CAPTION_GAP_EM * first.size
  )
    return true
  return !isLarge && page.figures.some((figure) => containsPoint(figure, getCenterX(first), first.y))
}

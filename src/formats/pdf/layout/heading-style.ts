import { hasChineseOrJapanese } from '../../../core/writing-systems.ts'
import { DESCENT_EM } from '../model/font-metrics.ts'
import { getWidth } from '../model/geometry.ts'
import type { Style } from '../model/pdf-page.ts'
import {
  FONT_SIZE_TOLERANCE,
  type HeadingCandidate,
  LARGE_HEADING_SIZE_RATIO,
  MIN_HEADING_SIZE_RATIO,
  NUMBERED_HEADING,
} from './heading-candidates.ts'
import { LIST_NUMBER, SENTENCE_END, type Typesetting } from './paragraphs.ts'

const PARAGRAPH_GAP_LEADINGS = 1.2
const MIN_BOLD_SIZE_RATIO = 0.85
const MIN_SIDEBAR_SIZE_RATIO = 0.7
const MIN_PLAIN_SIZE_RATIO = 0.95
const MAX_BODY_SIZE_LINES = 2
const SHORT_LINE_WIDTH_RATIO = 0.8
const MIN_PROSE_LENGTH = 30
const FULL_LINE_LENGTH = 60
const MAX_PLAIN_HEADING_LENGTH = 70
/** Relative to the gap above the heading. */
const MAX_GAP_BELOW_RATIO = 1.05

const isUppercase = (text: string): boolean => /\p{Lu}{3}/u.test(text) && !/\p{Ll}/u.test(text)

/** Whether the font, color and spacing of `candidate` set it apart from text in `bodyStyle`. */
export function isVisuallyDistinct(
  candidate: HeadingCandidate,
  bodyStyle: Style,
  { getLeading }: Typesetting,
): boolean {
  const { run, first, last, text, above, below } = candidate
  const { style, size } = first
  const isNumbered = NUMBERED_HEADING.test(text)
  const leading = getLeading(bodyStyle.size) * bodyStyle.size
  const gapAbove = above && above.y < first.y ? first.y - above.bottom + DESCENT_EM * size : Infinity
  const continuesOnNextLine =
    below !== undefined &&
    /^\p{Ll}/u.test(below.text) &&
    !below.isMonospace &&
    !LIST_NUMBER.test(below.text) &&
    below.y - last.y < PARAGRAPH_GAP_LEADINGS * leading
  if (size >= bodyStyle.size * MIN_HEADING_SIZE_RATIO)
    return (
      size >= bodyStyle.size * LARGE_HEADING_SIZE_RATIO ||
      (!/^\p{Ll}/u.test(text) && !continuesOnNextLine && !first.isMonospace && below !== undefined)
    )
  // A sidebar is set in a smaller font than the page's body, and so are its headings.
  const isInSidebar =
    style.isBold &&
    below !== undefined &&
    !below.table &&
    !below.style.isBold &&
    style.color !== bodyStyle.color &&
    size > MIN_SIDEBAR_SIZE_RATIO * bodyStyle.size
  const localBodySize = isInSidebar ? Math.min(size, bodyStyle.size) : bodyStyle.size
  if (
    first.isMonospace ||
    size < localBodySize * (style.isBold || isNumbered ? MIN_BOLD_SIZE_RATIO : MIN_PLAIN_SIZE_RATIO) ||
    !below ||
    continuesOnNextLine ||
    run.length > MAX_BODY_SIZE_LINES
  )
    return false
  if (!/^[\p{Lu}\p{Lo}\d“"]/u.test(text) || run.some(({ words }) => words.some(({ url }) => url))) return false
  const words = run.flatMap((line) => line.words).filter((word) => /\p{L}{2}/u.test(word.text))
  const matchesAllWords = (predicate: (wordStyle: Style) => boolean): boolean =>
    words.every((word) => predicate(word.style))
  const isBold = !bodyStyle.isBold && matchesAllWords((wordStyle) => wordStyle.isBold)
  const isColored = matchesAllWords(({ color }) => color !== bodyStyle.color && color !== 0)
  const isOtherFont = matchesAllWords(({ font }) => font.name !== bodyStyle.font.name)
  const hasSpaceAbove = gapAbove > PARAGRAPH_GAP_LEADINGS * leading
  const precedesText =
    below.size <= Math.max(size, bodyStyle.size) + FONT_SIZE_TOLERANCE || NUMBERED_HEADING.test(below.text)
  const isAfterParagraphEnd =
    !above || SENTENCE_END.test(above.text) || getWidth(above) < SHORT_LINE_WIDTH_RATIO * getWidth(below)
  if (isBold || (isColored && isOtherFont))
    return (
      precedesText &&
      (hasSpaceAbove ||
        (isAfterParagraphEnd && run.length === 1 && getWidth(first) < SHORT_LINE_WIDTH_RATIO * getWidth(below)))
    )
  const isListItem = isNumbered && size < bodyStyle.size + FONT_SIZE_TOLERANCE
  const precedesProse =
    hasSpaceAbove &&
    (below.text.length > MIN_PROSE_LENGTH ||
      isColored ||
      hasChineseOrJapanese(below.text) ||
      NUMBERED_HEADING.test(below.text)) &&
    below.y > last.y
  if (!precedesProse || (/[.:]$/.test(text) && (!isColored || isListItem))) return false
  if (isNumbered)
    return (
      isOtherFont ||
      isColored ||
      isUppercase(text) ||
      (/^\d+\.\d/.test(text) && run.length === 1 && text.length < MAX_PLAIN_HEADING_LENGTH)
    )
  const isTitle =
    /^(?:(?:\p{Lu}\S*|\p{Ll}{1,3}\.?) ){1,6}\p{Lu}\p{L}+$/u.test(text) &&
    below.text.length > FULL_LINE_LENGTH &&
    below.y - last.y > PARAGRAPH_GAP_LEADINGS * leading
  const isCloserToNextLine = below.y - last.y < gapAbove * MAX_GAP_BELOW_RATIO
  return (
    run.length === 1 &&
    text.length < MAX_PLAIN_HEADING_LENGTH &&
    isCloserToNextLine &&
    precedesText &&
    (isOtherFont || isColored || isUppercase(text) || isTitle)
  )
}

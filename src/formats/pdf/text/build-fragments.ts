import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { hasChineseOrJapanese } from '../../../core/writing-systems.ts'
import { type Box, getHeight, getWidth } from '../model/geometry.ts'
import { type PdfPage, RIGHT_TO_LEFT, type Word } from '../model/pdf-page.ts'
import { toLogicalOrder, toVisualOrder } from './bidi.ts'
import { createFragment, type Fragment, joinWords } from './fragments.ts'

/** Wider than a space in justified text, and narrower than the gutter between columns. */
const WIDE_GAP_EM = 0.85
const MIN_SPACE_EM = 0.15
const MAX_DASHES = 200
/** Maximum baseline distances between a footnote reference and its text, and between other words. */
const FOOTNOTE_REF_TOLERANCE_EM = 0.85
const SAME_BASELINE_TOLERANCE_EM = 0.6
const MAX_FOOTNOTE_REF_SIZE_RATIO = 0.85
const FOOTNOTE_REF_LENGTH_LIMIT = 4
/** In points. */
const MAX_DASH_WIDTH = 8
const MIN_DROP_CAP_SIZE_RATIO = 2.2
const MIN_CJK_SPACE_EM = 0.5
const MIN_UNDERSCORE_WIDTH_EM = 0.2
const OVERPRINT_TOLERANCE_EM = 0.15
const OVERPRINT_LOOKBACK_WORDS = 30
const MIN_SPACED_LETTERS = 4
const MIN_SPACED_LETTER_RATIO = 0.7

/** Groups the words of a page into fragments, in drawing order. */
export function buildFragments({ words, shapes, isMirrored }: PdfPage): Fragment[] {
  const dashes = shapes
    .filter((shape) => shape.kind === 'rule' && getWidth(shape) < MAX_DASH_WIDTH && getWidth(shape) > getHeight(shape))
    .slice(0, MAX_DASHES)
  const isBidirectional = isMirrored || words.some(({ text }) => text >= '\u0590' && RIGHT_TO_LEFT.test(text))
  const orderedWords = isBidirectional ? groupConsecutive(words, isOnSameBaseline).flatMap(toVisualOrder) : words
  const groups: Word[][] = []
  orderedWords.forEach((word) => {
    if (!tryAppendWord(groups[groups.length - 1] ?? [], word, dashes)) groups.push([word])
  })
  return groups.map((group, order) =>
    createFragment(
      isBidirectional && (isMirrored || RIGHT_TO_LEFT.test(joinWords(group)))
        ? toLogicalOrder(group, isMirrored)
        : collapseLetterSpacing(group),
      order,
    ),
  )
}

/**
 * Sets the leading space of `word` and appends it to `group` if it is adjacent. Returns false if it starts a new group.
 */
function tryAppendWord(group: Word[], word: Word, dashes: Box[]): boolean {
  const previous = group[group.length - 1]
  const { size } = word.style
  if (previous && previous.style.size > MIN_DROP_CAP_SIZE_RATIO * size) normalizeDropCap(previous, word)
  const em = Math.max(size, previous?.style.size ?? 0)
  const gap = previous ? Math.max(word.left - previous.right, previous.left - word.right) / em : Infinity
  const isWideGap = gap > WIDE_GAP_EM && !(gap < 2 * WIDE_GAP_EM && isLetterSpaced(group, word))
  if (!previous || isWideGap || previous.tag !== word.tag || !isOnSameBaseline(previous, word)) {
    word.leadingSpace = ' '
    return false
  }
  if (gap < -MIN_SPACE_EM && isOverprint(group, word)) return true
  if (gap > MIN_SPACE_EM && !(gap < MIN_CJK_SPACE_EM && word.text >= '\u3000' && isUnspacedPair(previous, word)))
    word.leadingSpace = ' '
  if (dashes.length > 0) addUnderscore(dashes, previous, word)
  group.push(word)
  return true
}

const isUnspacedPair = (a: Word, b: Word): boolean =>
  hasChineseOrJapanese(a.text.slice(-1)) && hasChineseOrJapanese(b.text.charAt(0))

const isLetterSpaced = (group: Word[], { text, leadingSpace, style }: Word): boolean =>
  leadingSpace !== '' &&
  text.length === 1 &&
  !style.isItalic &&
  group.slice(-3).filter((word) => /^[\p{Lu}\p{Ll}]$/u.test(word.text)).length === 3

function isOnSameBaseline(a: Word, b: Word): boolean {
  if (a.y === b.y) return a.style.angle === b.style.angle
  const smallerWord = a.style.size < b.style.size ? a : b
  const largerWord = smallerWord === a ? b : a
  const isFootnoteRef =
    smallerWord.style.size < MAX_FOOTNOTE_REF_SIZE_RATIO * largerWord.style.size &&
    smallerWord.y < largerWord.y &&
    smallerWord.text.length < FOOTNOTE_REF_LENGTH_LIMIT
  return (
    a.style.angle === b.style.angle &&
    Math.abs(a.y - b.y) <
      (isFootnoteRef ? FOOTNOTE_REF_TOLERANCE_EM : SAME_BASELINE_TOLERANCE_EM) * largerWord.style.size
  )
}

/** TeX draws an underscore as a short rule. */
function addUnderscore(dashes: Box[], previousWord: Word, word: Word): void {
  const isBetween = (dash: Box): boolean =>
    Math.abs(dash.top - word.y) < 1 &&
    Math.abs(word.left - dash.right) < 1 &&
    Math.abs(dash.left - previousWord.right) < 2 &&
    getWidth(dash) > MIN_UNDERSCORE_WIDTH_EM * word.style.size
  if (dashes.some(isBetween)) Object.assign(word, { leadingSpace: '', text: `_${word.text}` })
}

/** A drop cap spans several lines and belongs to the first of them. */
function normalizeDropCap(letter: Word, next: Word): void {
  const isAdjacent =
    Math.abs(next.left - letter.right) < next.style.size && letter.y > next.y && letter.y - next.y < letter.style.size
  if (isAdjacent && /^[“"‘]?\p{Lu}$/u.test(letter.text))
    Object.assign(letter, { y: next.y, style: next.style, right: next.left })
}

/** Some PDF generators simulate bold type or a shadow by drawing the text twice. */
function isOverprint(group: Word[], next: Word): boolean {
  const tolerance = OVERPRINT_TOLERANCE_EM * next.style.size
  return group
    .slice(-OVERPRINT_LOOKBACK_WORDS)
    .some((word) => word.text === next.text && Math.abs(word.left - next.left) < tolerance && word.left !== next.left)
}

/** Joins the letters of letter-spaced words. Gaps between words are wider than the median gap. */
function collapseLetterSpacing(words: Word[]): Word[] {
  if (words.length < MIN_SPACED_LETTERS || (words[1]?.text.length ?? 0) + (words[2]?.text.length ?? 0) > 3) return words
  const letters = words.filter(({ text, style }) => text.length === 1 && !style.isItalic && /\p{L}/u.test(text))
  if (
    letters.length < MIN_SPACED_LETTERS ||
    letters.length < MIN_SPACED_LETTER_RATIO * words.length ||
    letters[0]?.style.font.isMonospace
  )
    return words
  const gaps = words.map((word, index) => (word.left - (words[index - 1]?.right ?? -Infinity)) / word.style.size)
  const medianGap = gaps.toSorted((a, b) => a - b)[words.length >> 1] ?? 0
  for (const [index, word] of words.entries()) if ((gaps[index] ?? 0) < medianGap + MIN_SPACE_EM) word.leadingSpace = ''
  return words
}

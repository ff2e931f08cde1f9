import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { hasChineseOrJapanese } from '../../../core/writing-systems.ts'
import { ASCENT_EM, DESCENT_EM } from '../model/font-metrics.ts'
import { type Box, getBoundingBox } from '../model/geometry.ts'
import type { Style, Word } from '../model/pdf-page.ts'
import { detectVerticalAlign, findDominantWord } from './scripts.ts'

/** Words on one baseline: initially a group without wide gaps, and after merging a complete line. */
export interface Fragment extends Box {
  words: Word[]
  text: string
  y: number
  /** The dominant style and its font size. */
  style: Style
  size: number
  isMonospace: boolean
  /** The index in drawing order. */
  order: number
  /** The lines of one heading share this object. */
  heading: { level: number } | undefined
  /** Set if the fragment is a placeholder for a table, in which case it has no words. */
  table: Table | undefined
}

/**
 * Each cell is an array of lines. `rows` is undefined if cell detection failed; `lines` is then output as preformatted
 * text.
 */
export interface Table {
  lines: Fragment[][]
  rows?: Fragment[][][]
  columns: Pick<Box, 'left' | 'right'>[]
  /** Whether the first row is a header, and not data. */
  hasHeader: boolean
}

/** The dot leader in a table of contents. */
export const DOT_LEADER = /[.·…](?: ?[.·…]){4,}/
export const CAPTION =
  /^(?:fig(?:ure|ura)?|tab(?:le|elle|leau|la|el)?|abb(?:ildung)?|chart|diagram|graph|exhibit|listing|plate|photo|map|[图圖図表])\.?\s*(?:[A-Z]?\.?\d|[IVX]+\b)|^(?:sources?|notes?)\s*:/i

/** Maximum baseline distances between fragments, and between table cells. */
const SAME_LINE_TOLERANCE_EM = 0.55
const SAME_ROW_TOLERANCE_EM = 0.4

export const isSameLine = (a: Fragment, b: Fragment): boolean =>
  a.style.angle === b.style.angle && Math.abs(a.y - b.y) < SAME_LINE_TOLERANCE_EM * Math.max(a.size, b.size)

export function joinWords(words: Word[]): string {
  let text = ''
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as Word
    text += text ? word.leadingSpace + word.text : word.text
  }
  return text
}

/** `words` must not be empty. Sets `verticalAlign` on superscript and subscript words. */
export function createFragment(words: Word[], order: number): Fragment {
  const { y, style } = findDominantWord(words)
  const { size } = style
  let left = Infinity
  let right = -Infinity
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as Word
    word.verticalAlign = word.y === y ? undefined : detectVerticalAlign(word, words[index - 1], y, size)
    if (word.left < left) left = word.left
    if (word.right > right) right = word.right
  }
  const text = joinWords(words)
  const isMonospace =
    style.font.isMonospace &&
    words.every((word, index) => isCodeWord(word) || (index === 0 && /^\d+$/.test(word.text))) &&
    !hasChineseOrJapanese(text)
  return {
    left,
    top: y - ASCENT_EM * size,
    right,
    bottom: y + DESCENT_EM * size,
    words,
    text,
    y,
    style,
    size,
    isMonospace,
    order,
    heading: undefined,
    table: undefined,
  }
}

const isCodeWord = ({ style, text }: Word): boolean =>
  !style.isStruck && (style.font.isMonospace || /^[^\p{L}\p{N}•]$/u.test(text))

export const mergeFragments = (fragments: Fragment[]): Fragment =>
  fragments.length === 1
    ? (fragments[0] as Fragment)
    : createFragment(
        fragments.flatMap(({ words }) => words),
        fragments[0]?.order ?? 0,
      )

/** Groups fragments by baseline, sorted from top to bottom and from left to right. */
export const groupByLine = (fragments: Fragment[]): Fragment[][] =>
  groupConsecutive(
    fragments.toSorted((a, b) => a.y - b.y),
    (fragment, _, [first = fragment]) =>
      fragment.y - first.y < SAME_ROW_TOLERANCE_EM * Math.max(first.size, fragment.size),
  ).map((line) => line.sort((a, b) => a.left - b.left))

/** Replaces `targets` with one placeholder that has empty `text`, at the index of the first target. */
export function replaceWithPlaceholder(
  fragments: Fragment[],
  targets: Fragment[],
  { words, table }: { words: Word[]; table?: Table },
): Fragment[] {
  const targetSet = new Set(targets)
  const first = fragments.find((fragment) => targetSet.has(fragment))
  const { left, top, right, bottom } = getBoundingBox(targets)
  return fragments.flatMap((fragment) => {
    if (fragment !== first) return targetSet.has(fragment) ? [] : fragment
    const { style, size, order } = first
    return {
      left,
      top,
      right,
      bottom,
      words,
      text: '',
      y: top + size,
      style,
      size,
      isMonospace: false,
      order,
      heading: undefined,
      table,
    }
  })
}

export const isPlaceholder = ({ text }: Fragment): boolean => text === ''

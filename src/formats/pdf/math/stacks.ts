import { DEFAULT_FONT_SIZE, MATH_AXIS_EM } from '../model/font-metrics.ts'
import { type Box, getCenterX, getHeight, getHorizontalOverlap, getWidth } from '../model/geometry.ts'
import type { Shape, Word } from '../model/pdf-page.ts'
import { createFormulaWord, findBaseWord, formatScript, SCRIPT_SIZE_RATIO, toTex } from './tex.ts'

const MAX_BARS = 400
const MAX_PART_WORDS = 100
/** Maximum distance of a baseline from the bar of its fraction or radical. */
const MAX_BAR_DISTANCE_EM = 2.2
/** Tolerance for the ends of a bar, and for the centering of the text at it. */
const BAR_TOLERANCE_EM = 0.3
const AXIS_TOLERANCE_EM = 0.17
const MAX_NEIGHBOR_GAP_EM = 1.2
/** Scripts are closer than this to their baseline, and the next line of text is farther. */
const MAX_PART_HEIGHT_EM = 1
const MAX_OVERLINE_DISTANCE_EM = 1
const LARGE_OPERATOR = /^(?:[∑∏∐∫∮⋃⋂⋀⋁⨀⨁⨂⨄⨆]|lim|max|min|sup|inf)$/
const MAX_OPERATOR_LENGTH = 3
const MIN_LIMIT_OFFSET_EM = 0.52
const MAX_LIMIT_OFFSET_EM = 1.8
const MAX_LIMIT_GAP_EM = 3

export const isMathWord = ({ style, isFormula }: Word): boolean => isFormula || style.font.mathRole !== undefined

/** Replaces the words of each fraction, radical and overline in `words` by one word. Returns the other shapes. */
export function mergeBarredWords(words: Word[], shapes: Shape[]): Shape[] {
  // The narrowest bar is the innermost.
  const bars = shapes
    .filter((shape) => shape.kind === 'rule' && getWidth(shape) > getHeight(shape))
    .sort((a, b) => getWidth(a) - getWidth(b))
    .slice(0, MAX_BARS)
  const mergedBars = new Set(bars.filter((bar) => mergeWordsAtBar(words, bar)))
  return mergedBars.size > 0 ? shapes.filter((shape) => !mergedBars.has(shape)) : shapes
}

function mergeWordsAtBar(words: Word[], bar: Box): boolean {
  const y = (bar.top + bar.bottom) / 2
  const isAtBar = (word: Word | undefined): word is Word =>
    word !== undefined &&
    word.left <= bar.right &&
    word.right >= bar.left &&
    Math.abs(word.y - y - MATH_AXIS_EM * word.style.size) <
      MAX_BAR_DISTANCE_EM * Math.max(word.style.size, DEFAULT_FONT_SIZE) &&
    word.left > bar.left - BAR_TOLERANCE_EM * word.style.size &&
    word.right < bar.right + BAR_TOLERANCE_EM * word.style.size &&
    getHorizontalOverlap(word, bar) >= getWidth(word) / 2 &&
    word.style.angle === 0
  // The parts are consecutive in drawing order, unlike a word on an adjacent line.
  for (let start = words.findIndex(isAtBar); start >= 0 && start < words.length; start++) {
    if (!isAtBar(words[start])) continue
    let end = start + 1
    while (isAtBar(words[end])) end++
    const parts = words.slice(start, end)
    if (parts.length > MAX_PART_WORDS) return false
    const previous = words[start - 1]
    const radical = previous?.text.endsWith('√') && isAtBarStart(previous, bar) ? previous : undefined
    const formula = radical ? createRadical(radical, parts) : createFraction(parts, bar, [previous, words[end]])
    if (formula) {
      const firstIndex = radical ? start - 1 : start
      words.splice(firstIndex, end - firstIndex, formula)
      return true
    }
    start = end
  }
  return false
}

const isAtBarStart = (word: Word, bar: Box): boolean =>
  Math.abs(word.right - bar.left) < BAR_TOLERANCE_EM * word.style.size && word.y > bar.top

const createRadical = (radical: Word, parts: Word[]): Word =>
  createFormulaWord(`${toTex([radical]).slice(0, -1)}\\sqrt{${toTex(parts)}}`, [radical, ...parts], findBaseWord(parts))

/** Bullets and arrows are in math fonts too, so only a letter or a formula indicates mathematics. */
const isVariable = ({ style, text, isFormula }: Word): boolean =>
  isFormula || (style.font.mathRole !== undefined && /\p{L}/u.test(text))

/** The text beside a title's rule or a table's rule has several lines or cells. */
function isOneExpression(words: Word[]): boolean {
  if (words.length === 0) return true
  const { y, style } = findBaseWord(words)
  let right = Infinity
  return words.every((word, index) => {
    const isAdjacent = word.left - right < MAX_NEIGHBOR_GAP_EM * style.size
    right = index === 0 ? word.right : Math.max(right, word.right)
    return isAdjacent && Math.abs(word.y - y) < MAX_PART_HEIGHT_EM * style.size
  })
}

/** Returns an overline if there is no numerator, and undefined if `bar` is an underline or a table's rule. */
function createFraction(parts: Word[], bar: Box, neighbors: (Word | undefined)[]): Word | undefined {
  const barY = (bar.top + bar.bottom) / 2
  const numerator = parts.filter(({ y }) => y < barY)
  const denominator = parts.filter(({ y }) => y >= barY)
  if (denominator.length === 0 || !isOneExpression(numerator) || !isOneExpression(denominator)) return undefined
  const base = findBaseWord(parts)
  const tolerance = BAR_TOLERANCE_EM * base.style.size
  const extents = [numerator, denominator]
    .filter((part) => part.length > 0)
    .map((part) => createFormulaWord('', part, base))
  const fitsBar =
    extents.every((extent) => Math.abs(getCenterX(extent) - getCenterX(bar)) < tolerance) &&
    extents.some((extent) => getWidth(bar) - getWidth(extent) < 2 * tolerance)
  if (!fitsBar) return undefined
  if (numerator.length === 0)
    return parts.some(isVariable) && base.y - barY < MAX_OVERLINE_DISTANCE_EM * base.style.size
      ? createFormulaWord(`\\overline{${toTex(parts)}}`, parts, base)
      : undefined
  const neighbor = neighbors.find(
    (word) =>
      word !== undefined &&
      Math.abs(word.y - barY - MATH_AXIS_EM * word.style.size) < AXIS_TOLERANCE_EM * word.style.size &&
      -getHorizontalOverlap(word, bar) < MAX_NEIGHBOR_GAP_EM * word.style.size,
  )
  // An underlined amount above its total has neither a line of text at the height of the rule nor a math font.
  if (!neighbor && ![...parts, ...neighbors].some((word) => word && isVariable(word))) return undefined
  const [numeratorSize = 0, denominatorSize = 0] = [numerator, denominator].map((part) => findBaseWord(part).style.size)
  const isTitleAboveText =
    !neighbor && !parts.some(({ isFormula }) => isFormula) && numeratorSize * SCRIPT_SIZE_RATIO > denominatorSize
  if (isTitleAboveText) return undefined
  // The parts of an inline fraction are smaller than the text that it belongs to.
  const style = neighbor && neighbor.style.isStruck === base.style.isStruck ? neighbor.style : base.style
  const position = { y: neighbor?.y ?? barY + MATH_AXIS_EM * style.size, style }
  return createFormulaWord(`\\frac{${toTex(numerator)}}{${toTex(denominator)}}`, parts, position)
}

/** Replaces each operator in `words` that has limits above or below it by one word. */
export function mergeOperatorLimits(words: Word[]): void {
  for (let index = 0; index < words.length; index++) {
    const operator = words[index] as Word
    if (operator.text.length > MAX_OPERATOR_LENGTH || !LARGE_OPERATOR.test(operator.text)) continue
    const { size } = operator.style
    const isLimit = (word: Word | undefined, direction: 1 | -1): boolean =>
      word !== undefined &&
      word.style.size < SCRIPT_SIZE_RATIO * size &&
      (word.y - operator.y) * direction > MIN_LIMIT_OFFSET_EM * size &&
      (word.y - operator.y) * direction < MAX_LIMIT_OFFSET_EM * size &&
      -getHorizontalOverlap(word, operator) < MAX_LIMIT_GAP_EM * size
    // TeX draws the upper limit before the operator, except for an integral.
    const isIntegral = /[∫∮]/.test(operator.text)
    let start = index
    let end = index + 1
    while (isLimit(words[start - 1], -1)) start--
    while (isLimit(words[end], 1) || (isIntegral && isLimit(words[end], -1))) end++
    const parts = words.slice(start, end)
    if (parts.length === 1 || parts.length > MAX_PART_WORDS) continue
    const lowerLimit = formatScript('_', toTex(parts.filter((word) => isLimit(word, 1))))
    const upperLimit = formatScript('^', toTex(parts.filter((word) => isLimit(word, -1))))
    words.splice(start, parts.length, createFormulaWord(toTex([operator]) + lowerLimit + upperLimit, parts, operator))
    index = start
  }
}

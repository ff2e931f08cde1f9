import type { PdfPage, Word } from '../model/pdf-page.ts'
import { isMathWord, mergeBarredWords, mergeOperatorLimits } from './stacks.ts'
import { createFormulaWord, FUNCTION_NAME, findBaseWord, SCRIPT_SIZE_RATIO, toTex } from './tex.ts'

const MAX_FORMULA_WORDS = 300
const MAX_GAP_EM = 0.8
/** A narrower gap is kerning, or the thin space after a comma or a function name. */
const MIN_SPACE_EM = 0.2
/** A subscript is drawn after the superscript above it, which can be this wide. */
const MAX_BACKTRACK_EM = 8
const MAX_SCRIPT_OFFSET_EM = 1.6
const MIN_SCRIPT_OFFSET_EM = 0.1
const BASELINE_TOLERANCE_EM = 0.3
const OPERATOR = /[\p{Sm}·∗/]/u
/** Matches the fonts of digits and operators that have no math role. */
const UPRIGHT_SYMBOL = /^[\p{N}\p{Sm}\p{Script=Greek}()[\]{}.,;:!′/]*$/u
const TRAILING_PUNCTUATION = /[.,;:]$/

/** Returns `page` with each formula as one word in TeX. A page without math fonts can still have fractions. */
export function mergeFormulas(page: PdfPage): PdfPage {
  if (page.isMirrored) return page
  const words = [...page.words]
  const shapes = mergeBarredWords(words, page.shapes)
  if (!words.some(isFormulaSeed)) return { ...page, words, shapes }
  mergeOperatorLimits(words)
  const mergedWords: Word[] = []
  for (let start = 0; start < words.length;) {
    const word = words[start] as Word
    const end = findRunEnd(words, start)
    if (end === start + 1 && !isMathWord(word)) mergedWords.push(word)
    else {
      const run = words.slice(start, end)
      mergedWords.push(...(run.some(isFormulaSeed) ? convertRun(run) : run))
    }
    start = end
  }
  return { ...page, words: mergedWords, shapes }
}

/**
 * Symbols alone make no formula: TeX takes bullets, daggers and the signs of "±5" or "10⁻³" from math fonts too. A
 * script of a script has no notation outside TeX.
 */
function isFormulaSeed(word: Word, index: number, words: Word[]): boolean {
  if (isMathWord(word)) return word.isFormula || /[\p{L}∑∏∫]/u.test(word.text)
  if (index < 2) return false
  const previous = words[index - 1] as Word
  return previous.y !== word.y && isAttachedScript(word, previous) && isAttachedScript(previous, words[index - 2])
}

const isAttachedScript = (word: Word, base: Word | undefined): boolean =>
  base !== undefined &&
  word.style.size < SCRIPT_SIZE_RATIO * base.style.size &&
  Math.abs(word.left - base.right) < MIN_SPACE_EM * base.style.size &&
  isOffsetAsScript(word, base)

function isOffsetAsScript(word: Word, base: Word): boolean {
  const offset = Math.abs(word.y - base.y) / base.style.size
  return offset > MIN_SCRIPT_OFFSET_EM && offset < MAX_SCRIPT_OFFSET_EM
}

function canBeInFormula(word: Word): boolean {
  const { text, style } = word
  if (style.angle !== 0 || text === '•') return false
  if (isMathWord(word)) return true
  if (style.font.isMonospace) return false
  const isVariable = (style.isBold || style.isItalic) && /^\p{L}\p{M}?$/u.test(text)
  return isVariable || UPRIGHT_SYMBOL.test(text.replace(FUNCTION_NAME, ''))
}

/** Returns the end of the words from `start` that can be one formula, which is `start + 1` for other text. */
function findRunEnd(words: Word[], start: number): number {
  let base = words[start] as Word
  if (!canBeInFormula(base) && !isAttachedScript(words[start + 1] ?? base, base)) return start + 1
  let { right } = base
  let end = start + 1
  for (; end < Math.min(words.length, start + MAX_FORMULA_WORDS); end++) {
    const word = words[end] as Word
    const { size } = base.style
    const gap = (word.left - right) / size
    if (gap > MAX_GAP_EM || gap < -MAX_BACKTRACK_EM || word.style.isStruck !== base.style.isStruck) break
    const isScript =
      word.style.font.mathRole !== 'extension' &&
      word.style.size < SCRIPT_SIZE_RATIO * size &&
      Math.abs(word.y - base.y) < MAX_SCRIPT_OFFSET_EM * size
    if (!isScript) {
      const isOnBaseline = Math.abs(word.y - base.y) < BASELINE_TOLERANCE_EM * size
      if (!isOnBaseline || !continuesFormula(word, base, gap, words[end + 1])) break
      if (word.style.font.mathRole !== 'extension') base = word
    } else if (gap > MAX_GAP_EM / 2 || (gap < -1 && Math.abs(word.y - (words[end - 1] as Word).y) > size)) break
    right = Math.max(right, word.right)
  }
  return end
}

/** After a space, a number continues a formula only next to an operator: "Table 3" may precede a variable. */
function continuesFormula(word: Word, previous: Word, gap: number, next: Word | undefined): boolean {
  const isAfterOperator = OPERATOR.test(previous.text.slice(-1))
  if (!canBeInFormula(word)) {
    // An upright name, such as Var or diag, is attached to its argument or its subscript.
    const hasArgument = /^\p{L}+[([]$/u.test(word.text) || (next !== undefined && isAttachedScript(next, word))
    return isAfterOperator && hasArgument && !word.style.font.isMonospace
  }
  if (gap < MIN_SPACE_EM) return true
  if (TRAILING_PUNCTUATION.test(previous.text) && !isMathWord(previous) && previous.text.length > 1) return false
  const isAfterOperand = isMathWord(previous) || previous.text === ':' || previous.text.match(FUNCTION_NAME) !== null
  const isOperand = isMathWord(word) || word.text === ':' || word.text.match(FUNCTION_NAME) !== null
  return (
    isAfterOperator ||
    OPERATOR.test(word.text.charAt(0)) ||
    word.text.startsWith('\\frac') ||
    (isAfterOperand && isOperand)
  )
}

/** Returns the formula of `run`, and as separate words the sentence's punctuation around it. */
function convertRun(run: Word[]): Word[] {
  const base = findBaseWord(run)
  const fullTex = toTex(run)
  // A lone μ is usually the prefix of a unit.
  if (/^[μµ]$/.test(fullTex)) return run
  const countMatches = (pattern: RegExp): number => fullTex.match(pattern)?.length ?? 0
  const openCount = countMatches(/[([]/g) - countMatches(/[)\]]/g)
  const prefix = openCount > 0 && fullTex.startsWith('(') ? '(' : ''
  const extraCloseCount = run.at(-1)?.style.font.mathRole === 'extension' ? 0 : Math.max(0, -openCount)
  const suffix = new RegExp(`\\){0,${extraCloseCount}}[.,;:]?$`).exec(fullTex)?.[0] ?? ''
  const formula = createFormulaWord(fullTex.slice(prefix.length, fullTex.length - suffix.length).trim(), run, base)
  const createPunctuation = (text: string, x: number): Word[] =>
    text ? [{ ...formula, text, left: x, right: x, leadingSpace: '', isFormula: false }] : []
  return [
    ...createPunctuation(prefix, formula.left).map((word) => ({ ...word, leadingSpace: formula.leadingSpace })),
    prefix ? { ...formula, leadingSpace: '' } : formula,
    ...createPunctuation(suffix, formula.right),
  ]
}

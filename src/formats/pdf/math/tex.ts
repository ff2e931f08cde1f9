import type { Word } from '../model/pdf-page.ts'

/** Text below this fraction of another's font size can be its script. */
export const SCRIPT_SIZE_RATIO = 0.87
const MIN_SCRIPT_OFFSET_EM = 0.1
/** A wider gap is written as a space. */
const MIN_SPACE_EM = 0.2
const MAX_SCRIPT_DEPTH = 4

export const FUNCTION_NAME =
  /(?<!\p{L})(?:(?:arc)?(?:sin|cos|tan|cot)h?|log|ln|exp|min|max|lim|sup|inf|det|dim|ker|deg|gcd|arg|Pr)(?![\p{L}\d])/gu
/** The parts of a binomial coefficient are positioned like scripts of its opening parenthesis. */
const BINOMIAL = /\(_\{?([^{}^]+)\}?\^\{?([^{})]+)\}? ?\)/g
const ACCENT_COMMANDS: Record<string, string> = {
  '\u0302': 'hat',
  '\u0303': 'tilde',
  '\u0304': 'bar',
  '\u0307': 'dot',
  '\u0308': 'ddot',
  '\u030c': 'check',
}
const SYMBOL_COMMANDS: Record<string, string> = {
  '∑': '\\sum ',
  '∏': '\\prod ',
  '∫': '\\int ',
  '\\': '\\backslash ',
  '^': '\\wedge ',
}

/** Returns the TeX of one word. Greek letters and most symbols stay Unicode, which is shorter and can be searched. */
function convertWord({ text, style, isFormula }: Word): string {
  if (isFormula) return text
  const { mathRole } = style.font
  const escapedText = text.replace(/[{}%#&_$]|[∑∏∫\\^]/g, (symbol) => SYMBOL_COMMANDS[symbol] ?? `\\${symbol}`)
  const formatLetters = (letters: string): string => {
    if (letters.startsWith('\\')) return letters
    if (mathRole === 'symbols') return `\\mathcal{${letters}}`
    if (mathRole === 'blackboard') return `\\mathbb{${letters}}`
    if (mathRole || letters.length === 1) return style.isBold ? `\\mathbf{${letters}}` : letters
    return letters.match(FUNCTION_NAME) ? `\\${letters} ` : `\\text{${letters}}`
  }
  return escapedText
    .replace(/\\?[A-Za-z]+(?!\p{M})/gu, formatLetters)
    .normalize('NFD')
    .replace(/(\p{L})(\p{M})/gu, (letter, base, accent) =>
      accent in ACCENT_COMMANDS ? `\\${ACCENT_COMMANDS[accent]}{${base}}` : letter,
    )
    .normalize()
}

/** Returns the first word in the font size of the formula's main line. Outside TeX, delimiters are scaled to any size. */
export function findBaseWord(words: Word[]): Word {
  const operands = words.filter(({ text, style }) => style.font.mathRole === 'extension' || /[^()[\]{}|]/.test(text))
  const candidates = operands.length > 0 ? operands : words
  const size = Math.max(...candidates.map(({ style }) => style.size))
  return candidates.find(({ style }) => style.size > SCRIPT_SIZE_RATIO * size) as Word
}

export const formatScript = (operator: '^' | '_', tex: string): string =>
  tex && (tex.length === 1 ? operator + tex : `${operator}{${tex}}`)

/** Converts words in drawing order to TeX, with those off the baseline as subscripts and superscripts. */
export function toTex(words: Word[], depth = 0): string {
  if (words.length === 0) return ''
  const { y: baseline, style } = findBaseWord(words)
  const { size } = style
  const scripts = { '^': [] as Word[], _: [] as Word[] }
  let currentScript = scripts._
  let tex = ''
  let right = Infinity
  const writeScripts = (): void => {
    if (scripts._.length + scripts['^'].length > 0) tex = tex.trimEnd()
    for (const operator of ['_', '^'] as const)
      tex += formatScript(operator, toTex(scripts[operator].splice(0), depth + 1))
  }
  for (const word of words) {
    const isScript =
      depth < MAX_SCRIPT_DEPTH &&
      Math.abs(word.y - baseline) > MIN_SCRIPT_OFFSET_EM * size &&
      word.style.font.mathRole !== 'extension' &&
      (word.style.size < SCRIPT_SIZE_RATIO * size || (depth > 0 && word.style.size === size))
    const parent = currentScript[0]
    // A script of a script can be on either side of the baseline.
    if (parent && word.style.size < SCRIPT_SIZE_RATIO * parent.style.size) currentScript.push(word)
    else if (isScript) {
      currentScript = word.y < baseline ? scripts['^'] : scripts._
      currentScript.push(word)
    } else {
      writeScripts()
      const wordTex = convertWord(word)
      const hasGap = word.left - right > MIN_SPACE_EM * size
      // Without a space, a digit would seem to continue the script before it.
      const followsScript = /[\^_].$/u.test(tex) && /^[\p{L}\p{N}]/u.test(wordTex)
      tex += (hasGap || followsScript) && !tex.endsWith(' ') ? ` ${wordTex}` : wordTex
    }
    right = right === Infinity ? word.right : Math.max(right, word.right)
  }
  writeScripts()
  // TeX draws a negated relation as a slash, and then the relation.
  return tex
    .replace(/\u0338 ?(.)/gu, (_, relation) => `${relation}\u0338`.normalize())
    .replace(BINOMIAL, '\\binom{$2}{$1}')
    .trim()
}

/** Returns one word with the text `tex` that replaces `words`, in the style and on the baseline of `base`. */
export function createFormulaWord(tex: string, words: Word[], base: Pick<Word, 'y' | 'style'>): Word {
  const { leadingSpace, url, tag, index, object } = words[0] as Word
  // Overwriting the fields of a spread copy makes V8 discard the optimized code of every function that reads words.
  return {
    text: tex,
    leadingSpace,
    left: Math.min(...words.map(({ left }) => left)),
    right: Math.max(...words.map(({ right }) => right)),
    y: base.y,
    style: base.style,
    url,
    verticalAlign: undefined,
    isFormula: true,
    tag,
    index,
    object,
  }
}

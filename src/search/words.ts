export const NOT_ASCII = /[^\0-\x7f]/
const WORD_CHARACTER = /[\p{L}\p{N}\p{M}]/u
/** These join the parts of an identifier. */
const JOINERS = '_.-'
const CHARACTER_CLASSES = { unknown: 0, word: 1, joiner: 2, separator: 3 } as const
const MAX_CODE_UNIT = 0xffff

/** Filled on first use of each code unit, except for the joiners. */
const classByCodeUnit = new Uint8Array(MAX_CODE_UNIT + 1)
for (const joiner of JOINERS) classByCodeUnit[joiner.charCodeAt(0)] = CHARACTER_CLASSES.joiner

/**
 * Calls `visitWord` with the range of each word in the normalized form of `rawText`. Identifiers such as `os.path` and
 * `force-with-lease` are one word. A regular expression would allocate a string for each.
 */
export function forEachWord(rawText: string, visitWord: (text: string, start: number, end: number) => void): void {
  const text = NOT_ASCII.test(rawText) ? rawText.normalize('NFKC') : rawText
  let start = -1
  let end = -1
  for (let offset = 0; offset < text.length; offset++) {
    const characterOffset = offset
    let characterClass = classByCodeUnit[text.charCodeAt(offset)]
    if (characterClass === CHARACTER_CLASSES.unknown) {
      const codePoint = text.codePointAt(offset) ?? 0
      characterClass = WORD_CHARACTER.test(String.fromCodePoint(codePoint))
        ? CHARACTER_CLASSES.word
        : CHARACTER_CLASSES.separator
      if (codePoint > MAX_CODE_UNIT) offset++
      // The class of a surrogate depends on the next code unit.
      else if (text.charAt(offset).isWellFormed()) classByCodeUnit[codePoint] = characterClass
    }
    if (characterClass === CHARACTER_CLASSES.word) {
      if (start < 0) start = characterOffset
      end = offset + 1
    } else if (start >= 0 && (characterClass === CHARACTER_CLASSES.separator || offset > end)) {
      visitWord(text, start, end)
      start = -1
    }
  }
  if (start >= 0) visitWord(text, start, end)
}

/** Returns the non-empty parts of `word` between its joiners. */
export function splitAtJoiners(word: string): string[] {
  const parts: string[] = []
  let start = 0
  for (let offset = 0; offset <= word.length; offset++) {
    if (offset < word.length && classByCodeUnit[word.charCodeAt(offset)] !== CHARACTER_CLASSES.joiner) continue
    if (offset > start) parts.push(word.slice(start, offset))
    start = offset + 1
  }
  return parts
}

export function extractWords(rawText: string): string[] {
  const words: string[] = []
  forEachWord(rawText, (text, start, end) => words.push(text.slice(start, end)))
  return words
}

import { UNSPACED_SCRIPTS } from '../core/writing-systems.ts'
import { ENGLISH, type Language } from './languages.ts'
import { extractWords, NOT_ASCII, splitAtJoiners } from './words.ts'

/** Korean has spaces, but attaches particles to its words, so it is also indexed as bigrams. */
const BIGRAM_SCRIPTS = String.raw`${UNSPACED_SCRIPTS}\p{sc=Hangul}`
const HAS_UNSPACED = new RegExp(`[${BIGRAM_SCRIPTS}]`, 'u')
const SCRIPT_RUN = new RegExp(`[${BIGRAM_SCRIPTS}]+|[^${BIGRAM_SCRIPTS}]+`, 'gu')
/** Finds the words that `CAMEL_CASE_BOUNDARY` may split, several times faster than it. */
const MAY_BE_CAMEL_CASE = /[^-_.\d][^-_.\da-z][^A-Z]|[^-_.\dA-Z][^-_.\da-z]/
const CAMEL_CASE_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u
/** Each alternative matches its first character before its lookbehind, which is several times faster. */
const SYMBOL = new RegExp(
  [
    String.raw`-(?<![\w-]-)-?[a-zA-Z][\w-]{0,60}`, // -C, --force
    String.raw`[%\\$@](?<![\w%\\].)[a-zA-Z]\w{0,60}`, // %j, \d, $PATH, @property
    '[-+*/<>=~!@#%^&|?:$]{2,4}', // ->>, ??
    String.raw`[-*/%&#@?!\\](?<!\S.)(?!\S)|#(?<=\b[A-Z]#)`, // a lone operator, C#
    String.raw`[+<>=~^|$\u00a2-\u00a5\u00a7\u00b0\u00b1\u00d7\u20a0-\u20bf\u2190-\u22ff\u2600-\u27bf]`, // signs, arrows, ticks
  ].join('|'),
  'g',
)
/** Synthetic term for a text that contains a monetary amount. `$1` is excluded, because it is usually a parameter. */
export const MONEY_TERM = '¤ money'
const MONEY_AMOUNT = /[$£¥₹€]\s?\d[\d.,]*\d|\d\s?[€₽]/
const HAN = /\p{sc=Han}/u
export const MAX_WORD_LENGTH = 80
const MAX_ACCENT_CACHE_SIZE = 100_000

/**
 * Converts text to index terms: stems without accents, identifiers both complete and split, and character bigrams for
 * scripts without spaces. Stop words are indexed, since "on", "not" and "all" are also keywords; a query gives them a
 * low weight.
 */
export class Tokenizer {
  readonly language: Language
  /** The stem of each word that has accents, by its spelling without them. */
  readonly accentedStems = new Map<string, string>()

  constructor(language: Language) {
    this.language = language
  }

  tokenizeText(text: string): string[] {
    return extractWords(text).flatMap((word) => this.tokenizeWord(word))
  }

  tokenizeWord(word: string): string[] {
    if (!HAS_UNSPACED.test(word)) {
      const { parts, joinedWord } = splitIdentifier(word)
      return (joinedWord ? [...parts, joinedWord] : parts).map((part) => this.stemWord(part))
    }
    return (word.match(SCRIPT_RUN) ?? []).flatMap((run) =>
      HAS_UNSPACED.test(run) ? createBigrams(run) : this.tokenizeText(run),
    )
  }

  /**
   * Returns the term of a word that was indexed with accents and is queried without, which the stemmer would stem
   * differently.
   */
  findAccentedTerm(word: string): string | undefined {
    return this.accentedStems.get(word.toLowerCase())
  }

  /** English stop words always apply, because queries are often in English regardless of the page's language. */
  isStopWord(word: string): boolean {
    const lowerCaseWord = word.toLowerCase()
    return this.language.stopWords.has(lowerCaseWord) || ENGLISH.stopWords.has(lowerCaseWord)
  }

  stemWord(word: string): string {
    const lowerCaseWord = word.toLowerCase()
    if (!NOT_ASCII.test(lowerCaseWord)) return this.language.stemWord(lowerCaseWord)
    const stem = stripAccents(this.language.stemWord(lowerCaseWord))
    if (this.accentedStems.size < MAX_ACCENT_CACHE_SIZE) this.accentedStems.set(stripAccents(lowerCaseWord), stem)
    return stem
  }
}

/**
 * Splits `rawWord` at joiners and camelCase boundaries. `joinedWord` is set if there are several parts, so that
 * `start_time`, `startTime` and `starttime` share a term.
 */
export function splitIdentifier(rawWord: string): { parts: string[]; joinedWord?: string } {
  const word = rawWord.slice(0, MAX_WORD_LENGTH)
  const segments = splitAtJoiners(word)
  const parts = MAY_BE_CAMEL_CASE.test(word) ? segments.flatMap((part) => part.split(CAMEL_CASE_BOUNDARY)) : segments
  return { parts, joinedWord: parts.length < 2 ? undefined : parts.join(/\d\.\d/.test(word) ? '.' : '') }
}

const stripAccents = (text: string): string => text.normalize('NFD').replace(/[\u0300-\u036f]/g, '')

/** Returns operators, flags and symbols, which word tokenization would drop or strip of punctuation and case. */
export function extractSymbols(text: string): string[] {
  const symbols: string[] = text.match(SYMBOL) ?? []
  if (symbols.length > 0 && MONEY_AMOUNT.test(text)) symbols.push(MONEY_TERM)
  return symbols
}

export const isUnspaced = (text: string): boolean => HAS_UNSPACED.test(text)

/** Overlapping bigrams need no dictionary. Han characters are also emitted as unigrams, since each is often a word. */
function createBigrams(run: string): string[] {
  const characters = [...run]
  if (characters.length === 1) return characters
  return characters.flatMap((character, index) => {
    const nextCharacter = characters[index + 1]
    return [...(HAN.test(character) ? [character] : []), ...(nextCharacter ? [character + nextCharacter] : [])]
  })
}

import { computeIdf } from './bm25.ts'
import type { IntegerList } from './integer-list.ts'
import type { Language } from './languages.ts'
import { StringTable } from './string-table.ts'
import { extractSymbols, isUnspaced, MAX_WORD_LENGTH, splitIdentifier, Tokenizer } from './tokenizer.ts'
import { extractWords, forEachWord } from './words.ts'

const MAX_CACHED_WORDS = 100_000
const DIGIT = /\d/

/** Copies `word`, because V8 retains the entire parent string for a slice of 13 or more characters. */
const detachString = (word: string): string => (word.length < 13 ? word : ` ${word}`.slice(1))

function appendIds(list: IntegerList | number[], ids: number | number[]): void {
  if (typeof ids === 'number') list.push(ids)
  else for (const id of ids) list.push(id)
}

/** Returns a bit mask with one bit per character of `term`. Different characters can map to the same bit. */
function computeLetterMask(term: string): number {
  let letterMask = 0
  for (let index = 0; index < term.length; index++) letterMask |= 1 << (term.charCodeAt(index) % 30)
  return letterMask
}

/** The vocabulary of a `Lexicon` as JSON. It omits the document frequencies, which `addDocument` rebuilds quickly. */
export interface LexiconSnapshot {
  terms: string[]
  accentedStems: [word: string, stem: string][]
}

/**
 * Assigns ids to terms and counts the documents that contain each. Documents are the passages of a page, the values of
 * a data file or the pages of a site.
 */
export class Lexicon {
  readonly tokenizer: Tokenizer
  /** Terms without digits. */
  wordCount = 0
  private documentCount = 0
  private readonly terms = new StringTable()
  private cachedWords = new StringTable()
  /** The term ids of each of `cachedWords`. Most words are one term, stored as a number to avoid a dereference. */
  private cachedTermIds: (number | number[])[] = []
  private readonly letterMasks: number[] = []
  private readonly documentCounts: number[] = []
  /** Working memory of `addDocument`. All zero between calls. */
  private readonly termFrequencies: number[] = []
  private readonly maxTerms: number

  constructor(language: Language, maxTerms = Infinity) {
    this.tokenizer = new Tokenizer(language)
    this.maxTerms = maxTerms
  }

  get isFull(): boolean {
    return this.size >= this.maxTerms
  }

  get size(): number {
    return this.terms.keys.length
  }

  has(term: string): boolean {
    return this.getTermId(term) >= 0
  }

  /** Returns terms with a similar letter mask. This prefilter eliminates most string comparisons. */
  findSimilarTerms(term: string): string[] {
    const termMask = computeLetterMask(term)
    const maxEditDistance = this.has(term) ? 0 : 2
    const similarTerms: string[] = []
    for (let termId = 0; termId < this.letterMasks.length; termId++) {
      const candidateMask = this.letterMasks[termId] ?? 0
      let missingMask = termMask & ~candidateMask
      for (let editCount = 0; editCount < maxEditDistance; editCount++) missingMask &= missingMask - 1
      if (missingMask === 0 || (candidateMask & ~termMask) === 0) similarTerms.push(this.terms.keys[termId] ?? '')
    }
    return similarTerms
  }

  /** -1 for an unknown term. */
  getTermId(term: string): number {
    return this.terms.findId(term)
  }

  /** Returns the term ids of `text`. New terms are added to the lexicon. */
  encodeText(text: string): number[] {
    const ids: number[] = []
    this.appendTermIds(text, ids)
    return ids
  }

  /** Like `encodeText`, but appends to `ids`. */
  appendTermIds(text: string, ids: IntegerList | number[]): void {
    forEachWord(text, (normalizedText, start, end) => {
      appendIds(
        ids,
        this.findCachedTermIds(normalizedText, start, end) ?? this.registerWord(normalizedText.slice(start, end)),
      )
    })
    for (const symbol of extractSymbols(text)) ids.push(this.addTerm(detachString(symbol)))
  }

  /** Returns the term ids of `text`, with -1 for unknown terms. */
  findTermIds(text: string): number[] {
    const getWordIds = (word: string): number | number[] =>
      this.findCachedTermIds(word, 0, word.length) ??
      this.tokenizer.tokenizeWord(word).map((term) => this.getTermId(term))
    return [...extractWords(text).flatMap(getWordIds), ...extractSymbols(text).map((symbol) => this.getTermId(symbol))]
  }

  createSnapshot(): LexiconSnapshot {
    return { terms: this.terms.keys, accentedStems: [...this.tokenizer.accentedStems] }
  }

  /** The lexicon must be empty, so that each term gets its original id. */
  restoreSnapshot({ terms, accentedStems }: LexiconSnapshot): void {
    for (const term of terms) this.addTerm(term)
    for (const [word, stem] of accentedStems) this.tokenizer.accentedStems.set(word, stem)
  }

  clearWordCache(): void {
    this.cachedWords = new StringTable()
    this.cachedTermIds = []
  }

  private findCachedTermIds(text: string, start: number, end: number): number | number[] | undefined {
    const wordId = this.cachedWords.findId(text, start, end)
    return wordId < 0 ? undefined : this.cachedTermIds[wordId]
  }

  private registerWord(rawWord: string): number | number[] {
    const word = detachString(rawWord)
    if (isUnspaced(word)) return this.tokenizer.tokenizeWord(word).map((term) => this.addTerm(term))
    const { parts, joinedWord } = splitIdentifier(word)
    let ids: number | number[]
    if (joinedWord) {
      // Distinct identifiers, dates and addresses share most of their parts, so each part is cached as a word.
      ids = []
      for (const part of parts) appendIds(ids, this.findCachedTermIds(part, 0, part.length) ?? this.registerWord(part))
      ids.push(this.addTerm(this.tokenizer.stemWord(joinedWord)))
    } else ids = this.addTerm(this.tokenizer.stemWord(parts[0] ?? ''))
    if (this.cachedTermIds.length >= MAX_CACHED_WORDS) this.clearWordCache()
    // Prices, timestamps and serial numbers rarely repeat, and would evict the words that do.
    const isLikelyUnique = word.length > MAX_WORD_LENGTH || (joinedWord !== undefined && DIGIT.test(word))
    if (!isLikelyUnique) this.cachedTermIds[this.cachedWords.addKey(word)] = ids
    return ids
  }

  /** Once the lexicon is full, all new terms share one id that no query matches. */
  private addTerm(term: string): number {
    const existingId = this.getTermId(term)
    if (existingId >= 0) return existingId
    if (this.isFull && term !== '') return this.addTerm('')
    this.letterMasks.push(computeLetterMask(term))
    this.documentCounts.push(0)
    this.termFrequencies.push(0)
    if (!DIGIT.test(term)) this.wordCount++
    return this.terms.addKey(term)
  }

  /** Counts a range of `terms` as a document, and calls `visitTerm` once for each distinct term in it. */
  addDocument(
    terms: ArrayLike<number>,
    start = 0,
    end = terms.length,
    visitTerm?: (termId: number, frequency: number) => void,
  ): void {
    const { termFrequencies, documentCounts } = this
    this.documentCount++
    for (let offset = start; offset < end; offset++) {
      const termId = terms[offset] ?? 0
      termFrequencies[termId] = (termFrequencies[termId] ?? 0) + 1
    }
    for (let offset = start; offset < end; offset++) {
      const termId = terms[offset] ?? 0
      const frequency = termFrequencies[termId]
      if (!frequency) continue
      termFrequencies[termId] = 0
      documentCounts[termId] = (documentCounts[termId] ?? 0) + 1
      visitTerm?.(termId, frequency)
    }
  }

  getDocumentFrequency(termId: number): number {
    return this.documentCounts[termId] ?? 0
  }

  getIdf(termId: number): number {
    return computeIdf(this.getDocumentFrequency(termId), this.documentCount)
  }
}

import { FILLER_WORDS } from './languages.ts'
import type { Lexicon } from './lexicon.ts'
import { findTermVariants } from './term-variants.ts'
import { extractSymbols, isUnspaced } from './tokenizer.ts'
import { extractWords } from './words.ts'

/** One term of a parsed query. */
export interface QueryTerm {
  /** The term's weight in the query multiplied by its IDF. */
  termWeight: number
  /** True for a stop word or single character, which affects ranking but is not a match by itself. */
  isMinor: boolean
  /** True unless the term is minor, a filler word, or a compound of two query words. */
  isKeyword: boolean
  /** Maps the id of each matching term to its similarity, from 0 to 1. */
  variants: Map<number, number>
}

/** A query, encoded with the term ids of one lexicon. */
export interface Query {
  terms: QueryTerm[]
  /** For each term id, 1 + the index of the query term that it matches, or 0. */
  matchByTermId: Uint8Array
  similarityByTermId: Float32Array
  totalWeight: number
  /** Number of keywords in the query. `missingWords` lists the unmatched ones in their original spelling. */
  keywordCount: number
  missingWords: string[]
}

const HOW_MUCH = /\bhow much(?= (?:is|are|for)\b)/i
const MAX_LENGTH = 2000
const MIN_VARIANT_LENGTH_RATIO = 0.7
const FILLER_WEIGHT = 0.7
const MAX_TERMS = 64
const STOP_WORD_WEIGHT = 0.4
const CHARACTER_WEIGHT = 0.45
/** Weight of two adjacent query words joined into one term. It is low because each word is already counted. */
const COMPOUND_WEIGHT = 0.35
/** Weight of variants of a query term that is itself indexed, since such a term is rarely meant as part of another. */
const INDEXED_VARIANT_WEIGHT = 0.4

/** The terms of a query's words and symbols, each with its weight. */
function computeQueryWeights(
  text: string,
  lexicon: Lexicon,
): Map<string, { word: string; weight: number; isMinor: boolean }> {
  const { tokenizer } = lexicon
  const words = extractWords(
    text
      .slice(0, MAX_LENGTH)
      .replace(/(?<=\p{L})(?:n['’]t|['’]s)\b/gu, '')
      .replace(HOW_MUCH, 'price'),
  ).slice(0, MAX_TERMS)
  const hasKeyword = words.some((word) => !tokenizer.isStopWord(word))
  const weights: ReturnType<typeof computeQueryWeights> = new Map()
  const addTerm = (term: string, word: string, weight: number, isMinor = false): void => {
    if (weights.size < MAX_TERMS && weights.get(term)?.isMinor !== false) weights.set(term, { word, weight, isMinor })
  }
  for (const symbol of extractSymbols(text.slice(0, MAX_LENGTH))) addTerm(symbol, symbol, 1)
  for (const word of words) {
    const isUpperCase = word.length > 1 && word === word.toUpperCase()
    const isStopWord = hasKeyword && !isUpperCase && tokenizer.isStopWord(word)
    const isFiller = words.length > 2 && !isUpperCase && FILLER_WORDS.has(word.toLowerCase())
    const terms = tokenizer.tokenizeWord(word)
    const accentedTerm = terms.some((term) => lexicon.has(term)) ? undefined : tokenizer.findAccentedTerm(word)
    for (const term of accentedTerm ? [accentedTerm] : terms) {
      const isCharacter = word.length > 1 && isUnspaced(term) && (term.length === 1 || /^\p{sc=Hiragana}+$/u.test(term))
      if (isStopWord) addTerm(term, word, STOP_WORD_WEIGHT, true)
      else if (isCharacter) addTerm(term, word, CHARACTER_WEIGHT, true)
      else addTerm(term, word, isFiller ? FILLER_WEIGHT : 1)
    }
  }
  // "file name" also finds `filename` and `file_name`.
  for (const [position, word] of words.entries()) {
    const nextWord = words[position + 1]
    const compoundTerm =
      nextWord && !isUnspaced(word + nextWord) ? tokenizer.tokenizeWord(`${word}_${nextWord}`).at(-1) : undefined
    if (compoundTerm && lexicon.has(compoundTerm)) addTerm(compoundTerm, word, COMPOUND_WEIGHT)
  }
  return weights
}

/**
 * Returns undefined if no term in `lexicon` matches `text`. `getTermWeight` returns the weight of a term id, such as
 * its IDF.
 */
export function parseQuery(text: string, lexicon: Lexicon, getTermWeight: (term: number) => number): Query | undefined {
  const terms: QueryTerm[] = []
  const missingWords: string[] = []
  let hasMatch = false
  for (const [term, { word, weight, isMinor }] of computeQueryWeights(text, lexicon)) {
    const isIndexed = lexicon.has(term)
    const similarTerms = isMinor ? [] : findTermVariants(term, lexicon)
    const isKeyword = weight === 1
    if (!isIndexed && similarTerms.length === 0) {
      if (isKeyword) missingWords.push(word)
      continue
    }
    // A short word inside a longer one is no match by itself.
    hasMatch ||=
      !isMinor &&
      (isIndexed || similarTerms.some(([variant]) => variant.length >= term.length * MIN_VARIANT_LENGTH_RATIO))
    const termWeight = isIndexed
      ? getTermWeight(lexicon.getTermId(term))
      : Math.max(...similarTerms.map(([variant]) => getTermWeight(lexicon.getTermId(variant))))
    const variants = new Map(isIndexed ? [[lexicon.getTermId(term), 1]] : [])
    for (const [variant, similarity] of similarTerms) {
      const scale =
        Math.min(1, getTermWeight(lexicon.getTermId(variant)) / termWeight) * (isIndexed ? INDEXED_VARIANT_WEIGHT : 1)
      variants.set(lexicon.getTermId(variant), similarity * scale)
    }
    terms.push({ termWeight: weight * termWeight, isMinor, isKeyword, variants })
  }
  if (!hasMatch) return undefined

  const matchByTermId = new Uint8Array(lexicon.size)
  const similarityByTermId = new Float32Array(lexicon.size)
  for (const [position, { variants }] of terms.entries()) {
    for (const [termId, similarity] of variants) {
      if (similarity <= (similarityByTermId[termId] ?? 0)) continue
      matchByTermId[termId] = position + 1
      similarityByTermId[termId] = similarity
    }
  }
  const totalWeight = terms.reduce((sum, { termWeight }) => sum + termWeight, 0)
  const keywordCount = terms.filter(({ isKeyword }) => isKeyword).length + missingWords.length
  return { terms, matchByTermId, similarityByTermId, totalWeight, keywordCount, missingWords }
}

/** Parses the variants of a query that match anything, with IDF as the term weight. */
export const parseQueries = (queryVariants: string[], lexicon: Lexicon): Query[] =>
  queryVariants.flatMap((text) => parseQuery(text, lexicon, (term) => lexicon.getIdf(term)) ?? [])

/** Returns the distinct words of the first query that `lexicon` lacks. Text without spaces is segmented into words. */
export function findMissingWords([query]: Query[], lexicon: Lexicon): string[] {
  const isMissing = (word: string): boolean =>
    word.length > 1 && lexicon.tokenizer.tokenizeWord(word).some((term) => !lexicon.has(term))
  const segmentText = (text: string): string[] =>
    Array.from(new Intl.Segmenter('en', { granularity: 'word' }).segment(text), ({ segment }) => segment)
  const words = [...new Set(query?.missingWords)]
  return [...new Set(words.flatMap((word) => (isUnspaced(word) ? segmentText(word).filter(isMissing) : word)))]
}

/** Returns, for each query term, the highest similarity among `termIds`. */
export function computeSimilarities(termIds: number[], { terms, matchByTermId, similarityByTermId }: Query): number[] {
  const similarities = terms.map(() => 0)
  for (const termId of termIds) {
    const queryTermIndex = termId < 0 ? -1 : (matchByTermId[termId] ?? 0) - 1
    if (queryTermIndex >= 0)
      similarities[queryTermIndex] = Math.max(similarities[queryTermIndex] ?? 0, similarityByTermId[termId] ?? 0)
  }
  return similarities
}

/** Returns the total weight of the query terms that `termIds` match. */
export const computeMatchedWeight = (termIds: number[], query: Query): number =>
  computeSimilarities(termIds, query).reduce(
    (sum, similarity, index) => sum + similarity * (query.terms[index]?.termWeight ?? 0),
    0,
  )

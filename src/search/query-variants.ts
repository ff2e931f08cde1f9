import type { PassageIndex } from './passage-index.ts'
import { computeSimilarities, type Query } from './query.ts'

/** Weight of the scores of all query variants except the best. */
const SECONDARY_VARIANT_WEIGHT = 0.3
/** A match that contains a smaller fraction of the query's keywords is considered weak. */
export const GOOD_COVERAGE = 0.7

/** Normalizes scores across query variants. Otherwise the longest variant would always score highest. */
export const computeVariantWeight = ({ totalWeight, keywordCount, missingWords }: Query): number =>
  (1 - missingWords.length / (keywordCount + 1)) / totalWeight

/** Combines the already weighted `scores` of the query variants into one score. */
export function fuseScores(scores: number[]): number {
  let maxScore = 0
  let sum = 0
  for (const score of scores) {
    maxScore = Math.max(maxScore, score)
    sum += score
  }
  return maxScore + SECONDARY_VARIANT_WEIGHT * (sum - maxScore)
}

/**
 * Returns the fraction of keywords, from 0 to 1, that a passage contains with its headings and lead-in, maximized over
 * `queries`.
 */
export function computeCoverage(
  index: PassageIndex,
  position: number,
  queries: Query[],
  titleTerms: number[] = [],
): number {
  const getPassageTerms = (passageIndex: number): number[] =>
    passageIndex < 0 ? [] : [...index.terms.subarray(index.starts[passageIndex], index.starts[passageIndex + 1])]
  const terms = [titleTerms, getPassageTerms(index.leadIns[position] ?? -1)]
  for (let passageIndex = position; passageIndex >= 0; passageIndex = index.parents[passageIndex] ?? -1)
    terms.push(getPassageTerms(passageIndex))
  const coverages = queries.map((query) => {
    const matchedKeywords = computeSimilarities(terms.flat(), query).filter(
      (similarity, termIndex) => similarity > 0 && query.terms[termIndex]?.isKeyword,
    )
    return matchedKeywords.length / (query.keywordCount || 1)
  })
  return Math.max(0, ...coverages)
}

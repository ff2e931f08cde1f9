import type { Page } from '../core/page.ts'
import type { Span } from '../core/text.ts'
import { detectTextLanguage } from '../search/languages.ts'
import { Lexicon } from '../search/lexicon.ts'
import { indexPassages } from '../search/passage-index.ts'
import { type Passage, splitPassages } from '../search/passages.ts'
import { findMissingWords, parseQueries, type Query } from '../search/query.ts'
import { computeCoverage, computeVariantWeight, fuseScores } from '../search/query-variants.ts'
import { findDisplacedRows } from '../search/row-matches.ts'
import { scorePassages } from '../search/score-passages.ts'
import { extractSnippet, type Snippet } from '../search/snippet.ts'
import { getBlockIndex, memoizePerPage } from './page-memo.ts'

export interface RankedPassage {
  passage: Passage
  /** The passages that give it context: its term and its lead-ins. */
  context: Passage[]
  /** Its score as a fraction of the best. */
  relevance: number
  /** For the label of a group of table rows: those rows. */
  members: Passage[]
}

export interface Ranking {
  ranked: RankedPassage[]
  /** Fraction of the query's keywords that the top passages contain, from 0 to 1. */
  coverage: number
  /** Query words that do not occur in the page. */
  missingWords: string[]
  findSnippet(text: string, maxLength: number): Snippet
}

const MAX_LEAD_INS = 4
const COVERAGE_SAMPLE_SIZE = 5
/** Passages that score below this fraction of the top score are omitted, even if they would fit. */
const MIN_SCORE_RATIO = 0.12

const getPassageIndex = memoizePerPage((page) => {
  const passages = splitPassages(getBlockIndex(page), page.definitions)
  const lexicon = new Lexicon(detectTextLanguage(passages.map(({ text }) => text).join('\n')))
  const index = indexPassages(passages, lexicon)
  for (const passageIndex of passages.keys())
    lexicon.addDocument(index.terms, index.starts[passageIndex], index.starts[passageIndex + 1])
  return { passages, lexicon, index }
})

/** Ranks the passages within `span` against `queryVariants`, best first. */
export function rankPassages(page: Page, queryVariants: string[], span: Span): Ranking {
  const { passages, lexicon, index } = getPassageIndex(page)
  const queries = parseQueries(queryVariants, lexicon)
  const variantScores = queries.map((query) => scorePassages(index, query))
  const scores = fusePassageScores(variantScores, queries)
  const matches: number[] = []
  let bestScore = 0
  scores.forEach((score, passageIndex) => {
    if (score === 0) return
    const { start, end } = passages[passageIndex] as Passage
    if (end <= span.start || start >= span.end) return
    matches.push(passageIndex)
    bestScore = Math.max(bestScore, score)
  })
  const getScore = (passageIndex: number): number => scores[passageIndex] ?? 0
  const strongMatches = matches.filter((passageIndex) => getScore(passageIndex) >= bestScore * MIN_SCORE_RATIO)
  const sortByScore = (list: number[]): number[] => list.sort((a, b) => getScore(b) - getScore(a))
  const matchTests = queries.map((query, queryIndex) => {
    const isMatch = (passageIndex: number): boolean => Boolean(variantScores[queryIndex]?.[passageIndex])
    const displacedRows = findDisplacedRows(index, query, matches.filter(isMatch))
    return (passageIndex: number): boolean => isMatch(passageIndex) && !displacedRows.has(passageIndex)
  })
  const ranked = sortByScore(strongMatches)
    .filter((passageIndex) => matchTests.some((isMatch) => isMatch(passageIndex)))
    .map((passageIndex) => ({
      passage: passages[passageIndex] as Passage,
      context: getPassageContext(passageIndex, passages),
      relevance: getScore(passageIndex) / bestScore,
      members: getGroupMembers(passageIndex, passages),
    }))
  const topMatches = strongMatches.length < COVERAGE_SAMPLE_SIZE ? sortByScore(matches) : strongMatches
  return {
    ranked,
    coverage: Math.max(
      0,
      ...topMatches.slice(0, COVERAGE_SAMPLE_SIZE).map((passageIndex) => computeCoverage(index, passageIndex, queries)),
    ),
    missingWords: findMissingWords(queries, lexicon),
    findSnippet: (text, maxLength) => extractSnippet(text, maxLength, queries, lexicon),
  }
}

function fusePassageScores(variantScores: Float32Array[], queries: Query[]): Float64Array {
  const weights = queries.map(computeVariantWeight)
  const fusedScores = new Float64Array(variantScores[0]?.length ?? 0)
  const weightedScores = weights.slice()
  for (let passageIndex = 0; passageIndex < fusedScores.length; passageIndex++) {
    for (let variant = 0; variant < weights.length; variant++)
      weightedScores[variant] = (variantScores[variant]?.[passageIndex] ?? 0) * (weights[variant] ?? 0)
    fusedScores[passageIndex] = fuseScores(weightedScores)
  }
  return fusedScores
}

function getGroupMembers(labelIndex: number, passages: Passage[]): Passage[] {
  let end = labelIndex + 1
  while (passages[end]?.kind === 'row' && passages[end]?.leadIn === labelIndex) end++
  return passages.slice(labelIndex + 1, end)
}

function getPassageContext(passageIndex: number, passages: Passage[]): Passage[] {
  // V8 looks up the index -1 as a property name, which is many times slower.
  const findPassage = (index: number): Passage | undefined => (index < 0 ? undefined : passages[index])
  const { parent, leadIn } = passages[passageIndex] as Passage
  const parentPassage = findPassage(parent)
  const context = parentPassage?.kind === 'term' ? [parentPassage] : []
  for (
    let leadInPassage = findPassage(leadIn);
    leadInPassage && context.length < MAX_LEAD_INS;
    leadInPassage = findPassage(leadInPassage.leadIn)
  )
    context.push(leadInPassage)
  return context
}

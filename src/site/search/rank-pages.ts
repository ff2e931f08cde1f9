import { computeLengthNorm, saturateFrequency } from '../../search/bm25.ts'
import { computeMatchedWeight, computeSimilarities, parseQuery, type Query } from '../../search/query.ts'
import { computeCoverage, computeVariantWeight, fuseScores, GOOD_COVERAGE } from '../../search/query-variants.ts'
import { scorePassages } from '../../search/score-passages.ts'
import type { SitePage } from '../pages/site-page.ts'
import { computeEntryScore, type InboundLinks } from './inbound-links.ts'
import type { IndexedPage } from './indexed-page.ts'
import type { SearchIndex } from './search-index.ts'
import type { VariantFilter } from './variant-index.ts'

export interface RankedPage {
  entry: IndexedPage
  score: number
  /** Index of the best-matching passage. */
  position: number
}

export interface RankOptions extends VariantFilter {
  limit: number
  accepts?: (page: SitePage) => boolean
}

// Weights of the ranking signals. All signals but the last three are normalized by the query's total weight.
const PAGE_BM25_WEIGHT = 1.4
/** Weight of the fraction of query terms that occur anywhere in the page. */
const COVERAGE_WEIGHT = 2.6
const TITLE_WEIGHT = 0.3
/** Added if the title consists only of query terms. */
const EXACT_TITLE_WEIGHT = 2.5
const SUMMARY_WEIGHT = 5.3
const LINK_ENTRY_WEIGHT = 4
const PASSAGE_WEIGHT = 3.6
/** Added per doubling of the inbound link count. */
const POPULARITY_WEIGHT = 0.2
/** Demotes indexes and tables of contents, which are mostly links. */
const NON_LINK_TEXT_WEIGHT = 1.4
/** Demotes release notes, which match many terms but rarely answer a query. */
const NON_CHANGELOG_WEIGHT = 2.5
/** Release notes share a template, so all that match as well as the best one would otherwise fill the results. */
const REPEATED_CHANGELOG_PENALTY = 2.5

/**
 * Added to each term's IDF, so that a term that occurs on most pages of a single-topic site keeps a non-zero weight.
 */
const BASE_TERM_WEIGHT = 1.6
const TOPICALITY_EXPONENT = 0.3
/** Scales term frequency, so that it saturates more slowly for a page than for a passage. */
const PAGE_FREQUENCY_SCALE = 0.65
/** BM25 length normalization. Low, because a long reference page is nearly as relevant as a short one. */
const PAGE_LENGTH_NORMALIZATION = 0.4
// Number of candidates beyond `limit` that are rescored by title and summary, and then by passage. Both grow with the
// query length, because page-level scores ignore term proximity.
const SUMMARY_CANDIDATES = { min: 30, perWord: 40 }
const PASSAGE_CANDIDATES = { perWord: 6, max: 24 }
/** Candidates beyond `limit` per query variant, since fusion with other variants can raise their rank. */
const EXTRA_FUSION_CANDIDATES = 10
/** Number of top results checked for query coverage. */
const COVERAGE_CHECK_COUNT = 3

/** Omits a variant if none of its terms matches the site's lexicon. */
export function parseSiteQueries({ lexicon, postings }: SearchIndex, queryVariants: string[]): Query[] {
  const getTermWeight = (term: number): number =>
    (BASE_TERM_WEIGHT + lexicon.getIdf(term)) * postings.getTopicality(term) ** TOPICALITY_EXPONENT
  return queryVariants.flatMap((text) => parseQuery(text, lexicon, getTermWeight) ?? [])
}

/** Whether one of the first results has most of a query's keywords in one passage. */
export const hasGoodMatch = (rankedPages: RankedPage[], queries: Query[]): boolean =>
  rankedPages
    .slice(0, COVERAGE_CHECK_COUNT)
    .some(({ entry, position }) => computeCoverage(entry, position, queries, entry.title) >= GOOD_COVERAGE)

/** Page-level BM25 plus query coverage, both excluding stop words. */
function computePageScores(index: SearchIndex, { terms, totalWeight }: Query): Float32Array {
  const { postings, entries, termCount } = index
  const scores = new Float32Array(entries.length)
  const counts = new Float32Array(entries.length)
  const meanLength = termCount / entries.length || 1
  const keywords = terms.filter(({ isMinor }) => !isMinor)
  const keywordWeight = keywords.reduce((sum, { termWeight }) => sum + termWeight, 0)

  for (const { termWeight, variants } of keywords) {
    counts.fill(0)
    for (const [term, similarity] of variants) {
      postings.forEachDocument(term, (page, count) => {
        counts[page] = Math.max(counts[page] ?? 0, similarity * count)
      })
      // Inbound anchor text may contain a term that the page does not.
      for (const page of index.inboundLinks.findPagesByAnchorTerm(term)) counts[page] ||= similarity
    }
    for (let page = 0; page < counts.length; page++) {
      const count = counts[page] ?? 0
      if (count === 0) continue
      const scale =
        PAGE_FREQUENCY_SCALE *
        computeLengthNorm((entries[page]?.terms.length ?? 0) / meanLength, PAGE_LENGTH_NORMALIZATION)
      const normalizedScore =
        (PAGE_BM25_WEIGHT * saturateFrequency(count * scale)) / totalWeight +
        (COVERAGE_WEIGHT * Math.min(1, count)) / keywordWeight
      scores[page] = (scores[page] ?? 0) + termWeight * normalizedScore
    }
  }
  return scores
}

/** Scores the title, summary and inbound link entries against `query`, and adds a query-independent prior. */
function computeMetadataScore(
  { title, summary, linkRatio, isChangelog }: IndexedPage,
  inboundLinks: InboundLinks,
  query: Query,
): number {
  let titleMatchRatio = 0
  for (const term of title) titleMatchRatio += (query.similarityByTermId[term] ?? 0) / title.length
  const matchWeight =
    (TITLE_WEIGHT + EXACT_TITLE_WEIGHT * titleMatchRatio) * computeMatchedWeight(title, query) +
    SUMMARY_WEIGHT * computeMatchedWeight(summary, query) +
    LINK_ENTRY_WEIGHT * computeEntryScore(inboundLinks, query)
  const prior =
    POPULARITY_WEIGHT * Math.log2(1 + inboundLinks.sourcePageCount) +
    NON_LINK_TEXT_WEIGHT * (1 - linkRatio) +
    (isChangelog && titleMatchRatio === 0 ? 0 : NON_CHANGELOG_WEIGHT)
  return matchWeight / query.totalWeight + prior
}

function findBestPassage(entry: IndexedPage, query: Query): { position: number; score: number } {
  const scores = scorePassages(entry, query, computeSimilarities(entry.title, query))
  let position = 0
  for (let candidateIndex = 1; candidateIndex < scores.length; candidateIndex++)
    if ((scores[candidateIndex] ?? 0) > (scores[position] ?? 0)) position = candidateIndex
  return { position, score: (PASSAGE_WEIGHT * (scores[position] ?? 0)) / query.totalWeight }
}

const selectTopScores = <T extends { score: number }>(list: T[], count: number): T[] =>
  list.sort((a, b) => b.score - a.score).slice(0, count)

/** The pages that match the variants in `queries`, by descending score. */
export function rankPages(index: SearchIndex, queries: Query[], options: RankOptions): RankedPage[] {
  const [primaryQuery] = queries
  if (!primaryQuery) return []
  const resolvedOptions = {
    ...options,
    language: options.language ?? index.variantIndex.detectQueryLanguage(primaryQuery),
  }
  if (queries.length === 1)
    return selectTopScores(rankByQueryVariant(index, primaryQuery, resolvedOptions), options.limit)
  const rankingsByPage = new Map<IndexedPage, RankedPage[]>()
  for (const query of queries) {
    for (const rankedPage of rankByQueryVariant(index, query, {
      ...resolvedOptions,
      limit: options.limit + EXTRA_FUSION_CANDIDATES,
    })) {
      const weightedPage = { ...rankedPage, score: rankedPage.score * query.totalWeight * computeVariantWeight(query) }
      rankingsByPage.getOrInsert(rankedPage.entry, []).push(weightedPage)
    }
  }
  const fusedPages = [...rankingsByPage.values()].flatMap((rankings) =>
    selectTopScores(rankings, 1).map((best) => ({ ...best, score: fuseScores(rankings.map(({ score }) => score)) })),
  )
  // Two query variants may have matched different versions of one page.
  const uniqueEntries = new Set(
    index.variantIndex
      .selectVariants(fusedPages, resolvedOptions, (entry) => rankingsByPage.has(entry))
      .map(({ entry }) => entry),
  )
  return selectTopScores(
    fusedPages.filter(({ entry }) => uniqueEntries.has(entry)),
    options.limit,
  )
}

/** Cascade ranking: each stage applies a costlier score to fewer candidates. */
function rankByQueryVariant(
  index: SearchIndex,
  query: Query,
  { limit, accepts, ...variantFilter }: RankOptions,
): RankedPage[] {
  const extraKeywordCount = Math.max(0, query.terms.filter(({ isMinor }) => !isMinor).length - 1)
  const isAccepted = ({ page }: IndexedPage): boolean => accepts?.(page) ?? true
  const candidates: { entry: IndexedPage; score: number }[] = []
  computePageScores(index, query).forEach((score, candidateIndex) => {
    const entry = index.entries[candidateIndex]
    if (score > 0 && entry && isAccepted(entry)) candidates.push({ entry, score })
  })
  const matches = index.variantIndex.selectVariants(candidates, variantFilter, isAccepted)
  const rescoredPages = selectTopScores(
    matches,
    limit + SUMMARY_CANDIDATES.min + SUMMARY_CANDIDATES.perWord * extraKeywordCount,
  ).map(({ entry, score }) => ({
    entry,
    score: score + computeMetadataScore(entry, index.inboundLinks.getOrCreate(entry.page.key), query),
  }))
  const rankedPages = selectTopScores(
    rescoredPages,
    limit + Math.min(PASSAGE_CANDIDATES.max, PASSAGE_CANDIDATES.perWord * extraKeywordCount),
  ).map(({ entry, score }) => {
    const passage = findBestPassage(entry, query)
    return { entry, position: passage.position, score: score + passage.score }
  })
  const changelogPages = rankedPages.filter(({ entry }) => entry.isChangelog)
  for (const page of selectTopScores(changelogPages, Infinity).slice(1)) page.score -= REPEATED_CHANGELOG_PENALTY
  return rankedPages
}

import { computeLengthNorm, saturateFrequency } from './bm25.ts'
import { PASSAGE_KINDS, type PassageIndex } from './passage-index.ts'
import type { Query } from './query.ts'

const AVERAGE_TERM_COUNT = 30
// Field weights, relative to 1 for an occurrence in the passage's own text.
const OPENING_TERM_WEIGHT = 3
const OPENING_HEADING_WEIGHT = 2.5
const PARENT_WEIGHT = 1.5
const ANCESTOR_WEIGHT = 0.3
const PAGE_LEVEL_WEIGHT = 0.7
const LEAD_IN_WEIGHT = 0.35
const SUMMARY_WEIGHT = 0.6
// Prose refers to its neighbours with pronouns, so a term also counts for the adjacent passages.
const PREVIOUS_PASSAGE_WEIGHT = 0.2
const NEXT_PASSAGE_WEIGHT = 0.1

const PROXIMITY_WEIGHT = 0.25
/** Fraction of the score that depends on query term coverage. */
const COVERAGE_WEIGHT = 0.3
/**
 * The first passage under a heading or term introduces the later ones, so its score is interpolated towards their best
 * score.
 */
const TERM_OPENING_BOOST = 0.5
const HEADING_OPENING_BOOST = 0.25

/** The offsets of the fields of a cell, which describes one query term in one passage. */
const COUNT = 0
/** Similarity of the term's best variant in the passage. */
const SIMILARITY = 1
/** Proximity of the term to the other query terms. */
const PROXIMITY = 2
const CELL_LENGTH = 3
const INITIAL_ROW_COUNT = 32

/** Occurrences of the query terms. */
interface TermHits {
  /** A flattened matrix with one row per passage and one cell per term. */
  cells: Float64Array
  /** Row offset of each passage. Passages without a hit share the empty row 0. */
  rows: Uint32Array
  /** 1 if the passage matches a query term other than a stop word. */
  hasKeyword: Uint8Array
}

/**
 * Returns a BM25F score for each passage, from its text and its context. The score is 0 if only stop words match.
 * `pageSimilarities` has the similarity of each query term in page-level fields, such as the title.
 */
export function scorePassages(index: PassageIndex, query: Query, pageSimilarities: number[] = []): Float32Array {
  const { parents, leadIns, kinds, priors } = index
  const { cells, rows, hasKeyword } = collectHits(index, query)
  const { terms, totalWeight } = query
  const scores = new Float32Array(priors.length)
  const contextCounts = new Float32Array(terms.length)
  const maxSimilarities = new Float32Array(terms.length)
  const paddedPageSimilarities = Float64Array.from(terms, (_, term) => pageSimilarities[term] ?? 0)
  let isMatch = false
  const addContextHits = (position: number, weight: number): void => {
    const row = position < 0 ? 0 : (rows[position] ?? 0)
    if (row === 0) return
    isMatch ||= hasKeyword[position] === 1
    for (let term = 0; term < terms.length; term++) {
      const similarity = cells[row + term * CELL_LENGTH + SIMILARITY] ?? 0
      if (similarity === 0) continue
      contextCounts[term] = (contextCounts[term] ?? 0) + weight * similarity
      maxSimilarities[term] = Math.max(maxSimilarities[term] ?? 0, similarity)
    }
  }

  for (let passageIndex = 0; passageIndex < priors.length; passageIndex++) {
    if (priors[passageIndex] === 0) continue
    isMatch = hasKeyword[passageIndex] === 1
    for (let term = 0; term < terms.length; term++) {
      contextCounts[term] = PAGE_LEVEL_WEIGHT * (paddedPageSimilarities[term] ?? 0)
      maxSimilarities[term] = paddedPageSimilarities[term] ?? 0
    }
    const parent = parents[passageIndex] ?? -1
    if (parent >= 0) {
      const openingWeight = kinds[parent] === PASSAGE_KINDS.term ? OPENING_TERM_WEIGHT : OPENING_HEADING_WEIGHT
      addContextHits(parent, parent < passageIndex - 1 ? PARENT_WEIGHT : openingWeight)
      for (let ancestor = parents[parent] ?? -1; ancestor >= 0; ancestor = parents[ancestor] ?? -1)
        addContextHits(ancestor, ANCESTOR_WEIGHT)
    }
    for (let leadIn = leadIns[passageIndex] ?? -1; leadIn >= 0; leadIn = leadIns[leadIn] ?? -1)
      addContextHits(leadIn, LEAD_IN_WEIGHT)
    if (continuesPrevious(index, passageIndex)) addContextHits(passageIndex - 1, PREVIOUS_PASSAGE_WEIGHT)
    if (!isMatch) continue
    if (continuesPrevious(index, passageIndex + 1)) addContextHits(passageIndex + 1, NEXT_PASSAGE_WEIGHT)

    const row = rows[passageIndex] ?? 0
    let sum = 0
    let coverage = 0
    for (let term = 0; term < terms.length; term++) {
      const cell = row + term * CELL_LENGTH
      const count = (cells[cell + COUNT] ?? 0) + (contextCounts[term] ?? 0)
      if (count === 0) continue
      // A variant always scores lower than the exact term, regardless of its frequency.
      const maxSimilarity = Math.max(maxSimilarities[term] ?? 0, cells[cell + SIMILARITY] ?? 0)
      const matchWeight = maxSimilarity * (terms[term]?.termWeight ?? 0)
      sum +=
        matchWeight *
        (saturateFrequency(count / maxSimilarity) + PROXIMITY_WEIGHT * Math.min(1, cells[cell + PROXIMITY] ?? 0))
      coverage += (matchWeight / totalWeight) * Math.min(1, (2 * count) / maxSimilarity)
    }
    const prior = (priors[passageIndex] ?? 0) / 100
    scores[passageIndex] = sum * (1 - COVERAGE_WEIGHT + COVERAGE_WEIGHT * coverage * coverage) * prior
  }
  boostOpeningPassages(index, scores)
  return scores
}

function collectHits({ terms, starts, summaryLengths }: PassageIndex, query: Query): TermHits {
  const { matchByTermId, similarityByTermId } = query
  const rows = new Uint32Array(summaryLengths.length)
  const hasKeyword = new Uint8Array(summaryLengths.length)
  const rowLength = query.terms.length * CELL_LENGTH
  let cells = new Float64Array(INITIAL_ROW_COUNT * rowLength)
  let nextRow = rowLength
  for (let passageIndex = 0; passageIndex < summaryLengths.length; passageIndex++) {
    const start = starts[passageIndex] ?? 0
    const end = starts[passageIndex + 1] ?? 0
    const weight = computeLengthNorm((end - start) / AVERAGE_TERM_COUNT)
    const summaryEnd = start + (summaryLengths[passageIndex] ?? 0)
    let lastCell = -1
    let lastOffset = 0
    for (let offset = start; offset < end; offset++) {
      const term = terms[offset] ?? 0
      const match = (matchByTermId[term] ?? 0) - 1
      if (match < 0) continue
      const cell = nextRow + match * CELL_LENGTH
      rows[passageIndex] = nextRow
      const similarity = similarityByTermId[term] ?? 0
      const count = cells[cell + COUNT] ?? 0
      cells[cell + SIMILARITY] = Math.max(cells[cell + SIMILARITY] ?? 0, similarity)
      cells[cell + COUNT] = count + similarity * (count === 0 && offset < summaryEnd ? weight + SUMMARY_WEIGHT : weight)
      if (query.terms[match]?.isMinor) continue
      hasKeyword[passageIndex] = 1
      if (lastCell >= 0 && lastCell !== cell) {
        const proximity = similarity / (offset - lastOffset)
        cells[cell + PROXIMITY] = (cells[cell + PROXIMITY] ?? 0) + proximity
        cells[lastCell + PROXIMITY] = (cells[lastCell + PROXIMITY] ?? 0) + proximity
      }
      lastCell = cell
      lastOffset = offset
    }
    if (rows[passageIndex]) nextRow += rowLength
    if (nextRow === cells.length) cells = doubleCapacity(cells)
  }
  return { cells, rows, hasKeyword }
}

function doubleCapacity(cells: Float64Array): Float64Array<ArrayBuffer> {
  const resizedCells = new Float64Array(2 * cells.length)
  resizedCells.set(cells)
  return resizedCells
}

/** True if the passage continues the text of the previous one. False for table rows. */
function continuesPrevious({ parents, kinds }: PassageIndex, passageIndex: number): boolean {
  if (passageIndex === 0 || passageIndex === kinds.length) return false
  return (
    parents[passageIndex] === parents[passageIndex - 1] &&
    (kinds[passageIndex] ?? 0) > PASSAGE_KINDS.row &&
    (kinds[passageIndex - 1] ?? 0) > PASSAGE_KINDS.row
  )
}

function boostOpeningPassages({ parents, kinds }: PassageIndex, scores: Float32Array): void {
  const originalScores = scores.slice()
  for (let passageIndex = 0; passageIndex < scores.length; passageIndex++) {
    const openingIndex = (parents[passageIndex] ?? -1) + 1
    if (openingIndex === 0 || originalScores[passageIndex] === 0 || kinds[openingIndex] !== PASSAGE_KINDS.prose)
      continue
    const boostRatio = kinds[openingIndex - 1] === PASSAGE_KINDS.term ? TERM_OPENING_BOOST : HEADING_OPENING_BOOST
    scores[openingIndex] = Math.max(
      scores[openingIndex] ?? 0,
      (1 - boostRatio) * (originalScores[openingIndex] ?? 0) + boostRatio * (originalScores[passageIndex] ?? 0),
    )
  }
}

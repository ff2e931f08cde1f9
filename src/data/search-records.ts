import { assertNodeCount } from '../core/heap-limit.ts'
import { IntegerList } from '../search/integer-list.ts'
import { detectTextLanguage } from '../search/languages.ts'
import { Lexicon } from '../search/lexicon.ts'
import type { Query } from '../search/query.ts'
import type { DataTree, NodeId } from './tree.ts'

/** The terms of each node. Field `2 * node` is its key, and the next field is its scalar value. */
export interface RecordIndex {
  lexicon: Lexicon
  terms: Uint32Array
  fieldStarts: Uint32Array
}

export interface RecordMatch {
  record: NodeId
  /** The smallest value in `record` that contains the matched terms. */
  match: NodeId
  /** The matched fraction of the query's weight, from 0 to 1. */
  coverage: number
  /** Higher if the terms are entire keys or values, rather than words in long ones. */
  precision: number
}

/** In source characters. Terms in different members of a longer object are usually in different records. */
const MAX_RECORD_LENGTH = 10_000
/** An object that is not an array item counts as the record of its descendants up to this length. */
const MAX_ENCLOSING_LENGTH = 600
/** Without a complete match, records below this fraction of the best coverage are omitted. */
const MIN_COVERAGE_RATIO = 0.8
const COMPLETE_COVERAGE = 0.999
/** An alias matches as its scalar up to this length, since each use scans it again. */
const MAX_ALIASED_LENGTH = 200
/** Records repeat their keys, so each is tokenized once. */
const MAX_CACHED_KEYS = 1000
const LANGUAGE_SAMPLE_LENGTH = 20_000

export function indexRecords(tree: DataTree): RecordIndex {
  const lexicon = new Lexicon(detectTextLanguage(tree.source.slice(0, LANGUAGE_SAMPLE_LENGTH)))
  const terms = new IntegerList()
  const fieldStarts = new Uint32Array(2 * tree.nodeCount + 1)
  const termsByKey = new Map<string, number[]>()
  const encodeKey = (key: string): number[] => lexicon.encodeText(key)
  for (let node = 0; node < tree.nodeCount; node++) {
    const start = terms.length
    if (termsByKey.size >= MAX_CACHED_KEYS) termsByKey.clear()
    for (const term of termsByKey.getOrInsertComputed(tree.getKey(node) ?? '', encodeKey)) terms.push(term)
    fieldStarts[2 * node + 1] = terms.length
    lexicon.appendTermIds(tree.getText(node), terms)
    fieldStarts[2 * node + 2] = terms.length
    lexicon.addDocument(terms.values, start, terms.length)
    assertNodeCount(lexicon.size, 'distinct terms')
  }
  lexicon.clearWordCache()
  return { lexicon, terms: terms.toArray().slice(), fieldStarts }
}

/** An array of containers, or an object with only objects in it: its children are separate records. */
function isCollection(tree: DataTree, node: NodeId): boolean {
  if (tree.getChildCount(node) < 2) return false
  if (tree.isArray(node)) return tree.isContainer(node + 1)
  return tree.iterateChildren(node).every((child) => tree.isContainer(child) && !tree.isArray(child))
}

const isArrayItem = (tree: DataTree, node: NodeId): boolean => node !== tree.root && tree.getKey(node) === undefined

/** Returns the record that contains `node`: the nearest object in an array, or else a short enclosing object. */
export function findRecord(tree: DataTree, node: NodeId, scope = tree.root): NodeId {
  let record = node
  for (let ancestor = node; ; ancestor = tree.getParent(ancestor) ?? scope) {
    const length = tree.getLength(ancestor)
    const isRecord = tree.isContainer(record) && !tree.isArray(record)
    const isItem = tree.isContainer(ancestor) && isArrayItem(tree, ancestor)
    if (length > MAX_RECORD_LENGTH)
      return isItem && !isRecord && tree.getParent(record) === ancestor ? ancestor : record
    if (isItem) return ancestor
    const isShort = length <= MAX_ENCLOSING_LENGTH && !isCollection(tree, ancestor)
    if (tree.getParent(record) === ancestor && (isShort || (!isRecord && ancestor !== tree.root))) record = ancestor
    if (ancestor === scope) return record
  }
}

/** For each query term, its similarity and, in the second half, its precision. Undefined if no term matches. */
type TermHits = Float32Array | undefined

function mergeHits(a: TermHits, b: TermHits): TermHits {
  return a && b ? a.map((value, index) => Math.max(value, b[index] ?? 0)) : (a ?? b)
}

/** Returns the smallest values under `scope` that, with the keys of their ancestors, cover the most of `query`. */
function findSmallestMatches(
  tree: DataTree,
  index: RecordIndex,
  query: Query,
  scope: NodeId,
): Omit<RecordMatch, 'record'>[] {
  const termCount = query.terms.length
  const weights = query.terms.map(({ termWeight, isKeyword }) => (isKeyword ? termWeight : 0))
  const maxSimilarities = query.terms.map(({ variants }) => Math.max(...variants.values()))
  const totalWeight = weights.reduce((sum, weight) => sum + weight, 0)
  const computeScore = (hits: Float32Array, offset: number): number =>
    weights.reduce((sum, weight, term) => sum + weight * (hits[offset + term] ?? 0), 0) / totalWeight
  const matches: Omit<RecordMatch, 'record'>[] = []
  let bestCoverage = 0

  function collectFieldHits(field: number): TermHits {
    const start = index.fieldStarts[field] ?? 0
    const end = index.fieldStarts[field + 1] ?? 0
    let hits: TermHits
    let hitCount = 0
    for (let offset = start; offset < end; offset++) {
      const termId = index.terms[offset] ?? 0
      const term = (query.matchByTermId[termId] ?? 0) - 1
      if (term < 0 || !weights[term]) continue
      hits ??= new Float32Array(2 * termCount)
      hits[term] = Math.max(hits[term] ?? 0, (query.similarityByTermId[termId] ?? 0) / (maxSimilarities[term] ?? 1))
      hitCount++
    }
    for (let term = 0; hits && term < termCount; term++)
      hits[termCount + term] = ((hits[term] ?? 0) * hitCount) / (end - start)
    return hits
  }

  /** Returns the hits that count for the parent of `node`, and the best coverage in its subtree. */
  function visitNode(node: NodeId, ancestorHits: TermHits): { hits: TermHits; coverage: number } {
    const keyHits = collectFieldHits(2 * node)
    const pathHits = mergeHits(ancestorHits, keyHits)
    const target = tree.resolveAlias(node)
    let valueHits = collectFieldHits(2 * (tree.getLength(target) <= MAX_ALIASED_LENGTH ? target : node) + 1)
    let descendantCoverage = 0
    for (let child = node + 1; child < tree.getSubtreeEnd(node); child = tree.getSubtreeEnd(child)) {
      const { hits, coverage } = visitNode(child, pathHits)
      valueHits = mergeHits(valueHits, hits)
      descendantCoverage = Math.max(descendantCoverage, coverage)
    }
    const isTooLong = tree.isContainer(node) && !isArrayItem(tree, node) && tree.getLength(node) > MAX_RECORD_LENGTH
    const isSingleRecord = valueHits && !isTooLong && !(tree.isArray(node) && isCollection(tree, node))
    const directHits = isSingleRecord ? mergeHits(keyHits, valueHits) : keyHits
    const allHits = directHits && mergeHits(ancestorHits, directHits)
    const coverage = allHits ? computeScore(allHits, 0) : 0
    if (allHits && coverage > descendantCoverage && coverage >= bestCoverage * MIN_COVERAGE_RATIO) {
      bestCoverage = Math.max(bestCoverage, coverage)
      matches.push({ match: node, coverage, precision: computeScore(allHits, termCount) })
    }
    return {
      hits: isTooLong ? keyHits : mergeHits(keyHits, valueHits),
      coverage: Math.max(coverage, descendantCoverage),
    }
  }

  visitNode(scope, undefined)
  const minCoverage = bestCoverage >= COMPLETE_COVERAGE ? COMPLETE_COVERAGE : bestCoverage * MIN_COVERAGE_RATIO
  return matches.filter(({ coverage }) => coverage >= minCoverage)
}

/** Returns the records under `scope` that match any of `queries`, best first. Complete matches displace partial ones. */
export function searchRecords(tree: DataTree, index: RecordIndex, queries: Query[], scope: NodeId): RecordMatch[] {
  const matches = queries
    .flatMap((query) => findSmallestMatches(tree, index, query, scope))
    .sort((a, b) => b.coverage - a.coverage || b.precision - a.precision || a.match - b.match)
  const matchByRecord = new Map<NodeId, RecordMatch>()
  for (const match of matches) {
    const record = findRecord(tree, match.match, scope)
    matchByRecord.getOrInsert(record, { ...match, record })
  }
  return [...matchByRecord.values()]
}

export const isCompleteMatch = ({ coverage }: RecordMatch): boolean => coverage >= COMPLETE_COVERAGE

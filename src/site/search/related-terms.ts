import { truncateLine } from '../../core/text.ts'
import { FILLER_WORDS } from '../../search/languages.ts'
import type { Query } from '../../search/query.ts'
import { extractWords } from '../../search/words.ts'
import { NAVIGATION_LINK_RATIO } from './indexed-page.ts'
import type { SearchIndex } from './search-index.ts'

const MAX_TERMS = 12
const MAX_TOPIC_LENGTH = 40
/** Flattens the reciprocal-rank weight, so that the first result does not dominate. */
const RANK_OFFSET = 5
/** Above 0.2, the smoothed topicality of a word that occurs in one page and is not repeated there. */
const MIN_TOPICALITY = 0.3
/** Identifiers are accepted from titles and headings, where they indicate the topic, but not from snippets. */
const SNIPPET_WORD = /^\p{L}[\p{Ll}\p{Lo}-]{2,29}$|^\p{Lu}{3,12}$/u
const LABEL_WORD = /^\p{L}\D{2,29}$/u

/** Terms related to `queries`: the high-IDF, topical words in the titles, headings and snippets of `results`. */
export function findRelatedTerms(
  { lexicon, postings }: SearchIndex,
  queries: Query[],
  results: { label: string; text: string }[],
): string[] {
  const candidatesByTerm = new Map<number, { word: string; score: number }>()
  const scoreWords = (words: string[], weight: number): void => {
    for (const word of new Set(words)) {
      const term = lexicon.findTermIds(word).at(-1) ?? -1
      const isTopical = lexicon.getDocumentFrequency(term) > 0 && postings.getTopicality(term) >= MIN_TOPICALITY
      const isFunctionWord = lexicon.tokenizer.isStopWord(word) || FILLER_WORDS.has(word.toLowerCase())
      if (!isTopical || isFunctionWord || queries.some(({ matchByTermId }) => matchByTermId[term])) continue
      const candidate = candidatesByTerm.getOrInsert(term, { word, score: 0 })
      candidate.score += weight * lexicon.getIdf(term) * postings.getTopicality(term)
    }
  }
  for (const [rank, { label, text }] of results.entries()) {
    scoreWords(
      extractWords(label).filter((word) => LABEL_WORD.test(word)),
      2 / (rank + RANK_OFFSET),
    )
    scoreWords(
      extractWords(text).filter((word) => SNIPPET_WORD.test(word)),
      1 / (rank + RANK_OFFSET),
    )
  }
  return [...candidatesByTerm.values()]
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_TERMS)
    .map(({ word }) => word)
}

/** Fallback for a query with no results: the titles of the pages with the most inbound links. */
export function listMainTopics({ entries, inboundLinks }: SearchIndex): string[] {
  const pages = entries.flatMap((entry) => (entry && entry.linkRatio < NAVIGATION_LINK_RATIO ? entry.page : []))
  pages.sort(
    (a, b) => inboundLinks.getOrCreate(b.key).sourcePageCount - inboundLinks.getOrCreate(a.key).sourcePageCount,
  )
  return [
    ...new Set(
      pages
        .slice(0, 10 * MAX_TERMS)
        .map(({ title }) => truncateLine(title.replace(/ [—–|·-] .*/, ''), MAX_TOPIC_LENGTH)),
    ),
  ].slice(0, MAX_TERMS)
}

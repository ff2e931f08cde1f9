import { ENGLISH, FILLER_WORDS } from '../../search/languages.ts'
import { Tokenizer } from '../../search/tokenizer.ts'
import { extractWords } from '../../search/words.ts'

/** The query terms that occur in the descriptions of one page. Each set of terms is a bit mask. */
interface PageMatches {
  /** For each set of terms that one label has together with the path, the fewest words of such a label. */
  wordCountByLabelMask: Map<number, number>
  pathMask: number
  /** The union over its path, labels and text. */
  unionMask: number
}

/** The bits of a positive 32-bit integer. */
const MAX_QUERY_TERMS = 31
const MIN_PREFIX_LENGTH = 4
const MAX_LABEL_MASKS = 16
const MAX_CACHED_WORDS = 20_000
/** A term's weight falls by this much, down to `MIN_TERM_WEIGHT`, each time the number of matching pages doubles. */
const WEIGHT_PER_DOUBLING = 0.15
const MAX_TERM_WEIGHT = 1.5
const MIN_TERM_WEIGHT = 0.3
/** Scales the weight of a term that is not in a page's best label. */
const SECONDARY_MATCH_WEIGHT = 0.5
/** Divided by the word count of a label, so that the shorter of two matching labels ranks higher. */
const SHORT_LABEL_BONUS = 0.5

/** Estimates how well pages that are not yet fetched match a query, from their paths and the text that describes them. */
export class LinkRelevance {
  private readonly tokenizer = new Tokenizer(ENGLISH)
  private readonly queryTerms: string[]
  private readonly pageCountByTerm: number[]
  private readonly maskByWord = new Map<string, number>()
  private readonly matchesByKey = new Map<string, PageMatches>()

  constructor(query: string) {
    const words = extractWords(query).filter((word) => !this.tokenizer.isStopWord(word))
    const keywords = words.filter((word) => !FILLER_WORDS.has(word))
    const terms = this.tokenizer.tokenizeText((keywords.length > 0 ? keywords : words).join(' '))
    this.queryTerms = [...new Set(terms)].slice(0, MAX_QUERY_TERMS)
    this.pageCountByTerm = this.queryTerms.map(() => 0)
  }

  get termCount(): number {
    return this.queryTerms.length
  }

  hasQueryTerm(text: string): boolean {
    return this.termCount > 0 && this.computeMask(extractWords(text)) !== 0
  }

  /** Records a description of the page `key`: `label` is anchor text or a heading, and `text` is part of its content. */
  addDescription(key: string, label: string, text = ''): void {
    if (this.termCount === 0) return
    const labelWords = extractWords(label)
    const pathMask = this.matchesByKey.get(key)?.pathMask ?? this.computeMask(extractWords(key))
    const labelMask = pathMask | this.computeMask(labelWords)
    const mask = labelMask | this.computeMask(extractWords(text))
    if (mask === 0) return
    const matches = this.matchesByKey.getOrInsert(key, { wordCountByLabelMask: new Map(), pathMask, unionMask: 0 })
    for (const [index, pageCount] of this.pageCountByTerm.entries())
      if (mask & ~matches.unionMask & (1 << index)) this.pageCountByTerm[index] = pageCount + 1
    matches.unionMask |= mask
    const { wordCountByLabelMask } = matches
    const wordCount = Math.min(wordCountByLabelMask.get(labelMask) ?? Infinity, labelWords.length || Infinity)
    if (wordCountByLabelMask.size < MAX_LABEL_MASKS) wordCountByLabelMask.set(labelMask, wordCount)
  }

  /** About 1 per matching query term. It falls when more pages turn out to match the same terms. */
  getScore(key: string): number {
    const matches = this.matchesByKey.get(key)
    if (!matches) return 0
    const labelScores = [...matches.wordCountByLabelMask].map(
      ([mask, wordCount]) =>
        this.sumWeights(mask) * (1 + SHORT_LABEL_BONUS / wordCount) +
        SECONDARY_MATCH_WEIGHT * this.sumWeights(matches.unionMask & ~mask),
    )
    return Math.max(...labelScores)
  }

  private sumWeights(mask: number): number {
    return this.pageCountByTerm.reduce((sum, pageCount, index) => {
      if (!(mask & (1 << index))) return sum
      // Rounded, because each change of a weight requeues the tasks that match its term.
      const doublingCount = Math.floor(Math.log2(pageCount))
      return sum + Math.max(MIN_TERM_WEIGHT, MAX_TERM_WEIGHT - WEIGHT_PER_DOUBLING * doublingCount)
    }, 0)
  }

  private computeMask(words: string[]): number {
    if (this.maskByWord.size > MAX_CACHED_WORDS) this.maskByWord.clear()
    return words.reduce((mask, word) => mask | (this.maskByWord.get(word) ?? this.cacheWordMask(word)), 0)
  }

  private cacheWordMask(word: string): number {
    const terms = this.tokenizer.tokenizeWord(word)
    const mask = this.queryTerms.reduce((union, queryTerm, index) => {
      const isMatch =
        queryTerm.length >= MIN_PREFIX_LENGTH
          ? terms.some((term) => term.startsWith(queryTerm))
          : terms.includes(queryTerm)
      return isMatch ? union | (1 << index) : union
    }, 0)
    // Copied, because in V8 a slice retains its whole source text.
    this.maskByWord.set(structuredClone(word), mask)
    return mask
  }
}

import { IntegerList } from '../../search/integer-list.ts'
import type { Lexicon } from '../../search/lexicon.ts'

/**
 * A posting is two integers: a document id packed with a term frequency, and the offset of the term's previous posting.
 */
const COUNT_BITS = 10
const MAX_COUNT = 2 ** COUNT_BITS - 1
/** Minimum term frequency at which a term counts as a topic of the document. */
const TOPICAL_COUNT = 3

/** Records which pages contain each term of a lexicon. All postings share one array, since most terms have few. */
export class PostingIndex {
  private readonly lexicon: Lexicon
  private readonly postings = new IntegerList()
  private readonly lastPostingOffsets: number[] = []
  private readonly topicalDocumentCounts: number[] = []

  constructor(lexicon: Lexicon) {
    this.lexicon = lexicon
  }

  get bytes(): number {
    return this.postings.values.byteLength
  }

  /** Also adds the document to the lexicon. */
  addDocument(documentId: number, terms: Uint32Array): void {
    const { postings, lastPostingOffsets, topicalDocumentCounts } = this
    while (lastPostingOffsets.length < this.lexicon.size) {
      lastPostingOffsets.push(-1)
      topicalDocumentCounts.push(0)
    }
    this.lexicon.addDocument(terms, 0, terms.length, (termId, count) => {
      const offset = postings.length
      postings.push((documentId << COUNT_BITS) + Math.min(count, MAX_COUNT))
      // Stored as 1 + the offset, because the list is unsigned.
      postings.push((lastPostingOffsets[termId] ?? -1) + 1)
      lastPostingOffsets[termId] = offset
      if (count >= TOPICAL_COUNT) topicalDocumentCounts[termId] = (topicalDocumentCounts[termId] ?? 0) + 1
    })
  }

  forEachDocument(termId: number, callback: (documentId: number, count: number) => void): void {
    const { values } = this.postings
    for (let offset = this.lastPostingOffsets[termId] ?? -1; offset >= 0; offset = (values[offset + 1] ?? 0) - 1) {
      const posting = values[offset] ?? 0
      callback(posting >>> COUNT_BITS, posting & MAX_COUNT)
    }
  }

  /**
   * Smoothed fraction, from 0 to 1, of the documents with `termId` that contain it at least `TOPICAL_COUNT` times. Topic
   * words are repeated, and filler words are not.
   */
  getTopicality(termId: number): number {
    return ((this.topicalDocumentCounts[termId] ?? 0) + 1) / (this.lexicon.getDocumentFrequency(termId) + 4)
  }
}

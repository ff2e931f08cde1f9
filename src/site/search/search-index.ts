import { ENTRY_COST, type Incremental, runExclusively } from '../../search/incremental.ts'
import { detectTextLanguage, type Language } from '../../search/languages.ts'
import { Lexicon, type LexiconSnapshot } from '../../search/lexicon.ts'
import type { PageSet } from '../pages/page-set.ts'
import { parsePageVariant } from '../pages/page-variant.ts'
import { getPageText, type SitePage } from '../pages/site-page.ts'
import { InboundLinkIndex, type InboundLinkSnapshot } from './inbound-links.ts'
import {
  createPageSnapshot,
  type IndexedPage,
  indexPage,
  type PageSnapshot,
  restoreIndexedPage,
} from './indexed-page.ts'
import { PostingIndex } from './postings.ts'
import { VariantIndex } from './variant-index.ts'

/** Not a stable format: it is read only by the build of plainpage that wrote it. */
interface SearchSnapshot {
  fingerprint: string
  lexicon: LexiconSnapshot
  pages: PageSnapshot[]
  inboundLinks: InboundLinkSnapshot
}

const MIN_LIVE_ENTRY_RATIO = 0.8
const LANGUAGE_SAMPLES = 20
const SAMPLE_BYTES = 3000
/** While a page is indexed, it can take several hundred times its size. Above this size, one is indexed at a time. */
const LARGE_PAGE_BYTES = 20_000
/** As measured on documentation sites. */
const ESTIMATED_BYTES = { term: 160, page: 3000, passage: 23 }

const computeFingerprint = (pages: SitePage[]): string =>
  JSON.stringify(pages.map(({ key, hash, bytes, title, description }) => [key, hash, bytes, title, description]))

/** A translated site is stemmed in the language of its original. */
function detectSiteLanguage(allPages: SitePage[]): Language {
  const originals = allPages.filter(({ key }) => (parsePageVariant(key).language ?? 'en').startsWith('en'))
  const pages = originals.length > 0 ? originals : allPages
  const stride = Math.ceil(pages.length / LANGUAGE_SAMPLES)
  const samples = pages.filter((_, index) => index % stride === 0).map((page) => getPageText(page, 0, SAMPLE_BYTES))
  return detectTextLanguage(samples.join(' ').replace(/https?:\S+/g, ''))
}

/** The inverted index of a site's pages. Document ids are sequential, and a removed page leaves an undefined entry. */
export class SearchIndex {
  readonly lexicon: Lexicon
  readonly postings: PostingIndex
  readonly entries: (IndexedPage | undefined)[] = []
  termCount = 0
  private readonly documentIds = new Map<SitePage, number>()
  readonly inboundLinks = new InboundLinkIndex()
  private cachedVariantIndex: VariantIndex | undefined
  private entryBytes = 0
  private syncedState: { pages: PageSet; changeCount: number; size: number } | undefined
  /** The page count at the last language detection. */
  private languageSamplePageCount: number

  constructor(pages: PageSet, maxTermBytes: number) {
    this.lexicon = new Lexicon(detectSiteLanguage(pages.getAll()), maxTermBytes / ESTIMATED_BYTES.term)
    this.postings = new PostingIndex(this.lexicon)
    this.languageSamplePageCount = pages.size
  }

  get bytes(): number {
    return this.entryBytes + this.postings.bytes + this.lexicon.size * ESTIMATED_BYTES.term + this.inboundLinks.bytes
  }

  get variantIndex(): VariantIndex {
    this.cachedVariantIndex ??= new VariantIndex(this.entries, this.postings, this.lexicon.tokenizer.language.code)
    return this.cachedVariantIndex
  }

  isCurrent(pages: PageSet): boolean {
    return this.syncedState?.pages === pages && this.syncedState.changeCount === pages.changeCount
  }

  /**
   * Indexes the changed pages. Returns false if a rebuild is needed: the language changed, or over 20% of the pages
   * were removed.
   */
  *syncPages(pages: PageSet): Incremental<boolean> {
    // Read before the first yield, because `pages` can change while this is suspended.
    const { changeCount, size } = pages
    const synced = this.syncedState?.pages === pages ? this.syncedState : undefined
    // A crawl syncs after each page, so checking every page each time would be quadratic.
    const hasOnlyGrown = synced !== undefined && changeCount - synced.changeCount === size - synced.size
    if (pages.size > 2 * this.languageSamplePageCount) {
      if (detectSiteLanguage(pages.getAll()) !== this.lexicon.tokenizer.language) return false
      this.languageSamplePageCount = pages.size
    }
    for (const [page, documentId] of hasOnlyGrown ? [] : this.documentIds) {
      if (pages.has(page)) continue
      this.entries[documentId] = undefined
      this.documentIds.delete(page)
    }
    if (this.documentIds.size < this.entries.length * MIN_LIVE_ENTRY_RATIO) return false
    for (const page of pages.getAll().slice(hasOnlyGrown ? synced.size : 0)) {
      if (!this.documentIds.has(page))
        yield* page.bytes > LARGE_PAGE_BYTES ? runExclusively(this.add(page)) : this.add(page)
    }
    this.cachedVariantIndex = undefined
    this.syncedState = { pages, changeCount, size }
    return true
  }

  /** Returns JSON for `restoreSnapshot`. */
  createSnapshot(): string {
    const entries = this.entries.filter((entry) => entry !== undefined)
    if (entries.length < this.entries.length) throw new Error('Cannot snapshot a search index with removed pages.')
    return JSON.stringify({
      fingerprint: computeFingerprint(entries.map(({ page }) => page)),
      lexicon: this.lexicon.createSnapshot(),
      pages: entries.map(createPageSnapshot),
      inboundLinks: this.inboundLinks.createSnapshot(),
    } satisfies SearchSnapshot)
  }

  /** Fills an empty index without parsing `pages`. Does nothing if `json` was created from other pages. */
  restoreSnapshot(json: string, pages: SitePage[]): void {
    const snapshot: SearchSnapshot = JSON.parse(json)
    if (snapshot.fingerprint !== computeFingerprint(pages)) return
    this.lexicon.restoreSnapshot(snapshot.lexicon)
    this.inboundLinks.restoreSnapshot(snapshot.inboundLinks)
    for (const [documentId, page] of pages.entries()) {
      const pageSnapshot = snapshot.pages[documentId]
      if (pageSnapshot) this.addEntry(restoreIndexedPage(page, pageSnapshot))
    }
  }

  private *add(page: SitePage): Incremental<void> {
    const { entry, passages } = yield* indexPage(page, this.lexicon)
    this.addEntry(entry)
    yield* this.inboundLinks.add(entry, passages, this.lexicon)
    yield ENTRY_COST + page.title.length
  }

  private addEntry(entry: IndexedPage): void {
    const { page } = entry
    const documentId = this.entries.push(entry) - 1
    this.documentIds.set(page, documentId)
    const terms = new Uint32Array(entry.terms.length + entry.title.length + entry.pathTerms.length)
    terms.set(entry.terms)
    terms.set([...entry.title, ...entry.pathTerms], entry.terms.length)
    this.postings.addDocument(documentId, terms)
    this.inboundLinks.getOrCreate(page.key).documentId = documentId
    this.termCount += entry.terms.length
    this.entryBytes += ESTIMATED_BYTES.page + entry.terms.byteLength + entry.kinds.length * ESTIMATED_BYTES.passage
  }
}

import type { Query } from '../../search/query.ts'
import { compareVersions } from '../pages/page-variant.ts'
import type { IndexedPage } from './indexed-page.ts'
import type { PostingIndex } from './postings.ts'

export interface VariantFilter {
  /** Default: the current version of each page. */
  version?: string
  /** Default: the query's language. An untranslated page is returned in the site's default language. */
  language?: string
}

interface ScoredPage {
  entry: IndexedPage
  score: number
}

const CURRENT_VERSION = 'current'

/**
 * Fraction of the query's total weight by which a translation must exceed the default language to be detected as the
 * query's language.
 */
const LANGUAGE_MARGIN = 0.15
/** An older version replaces the current one if the current one scores below this fraction of it. */
const MIN_CURRENT_SCORE_RATIO = 0.4
const LANGUAGE_WEIGHTS = { withoutPathCode: 1e6, english: 1e3, other: 1 }

const getPrimarySubtag = (language: string): string => language.split('-', 1)[0] ?? ''
/** The default language has no code in its paths, or else is English, or else has the most pages. */
function getDefaultLanguageWeight({ variant }: IndexedPage, language: string): number {
  if (!variant.language) return LANGUAGE_WEIGHTS.withoutPathCode
  return getPrimarySubtag(language) === 'en' ? LANGUAGE_WEIGHTS.english : LANGUAGE_WEIGHTS.other
}

const getTitleKey = ({ page, variant }: IndexedPage): string =>
  page.title
    .toLowerCase()
    .replaceAll(variant.version ?? '', '')
    .replace(/\P{L}+/gu, '')
const normalizeVersion = (version: string): string =>
  version
    .trim()
    .toLowerCase()
    .replace(/^v(?=\d)/, '')

/** The versions and languages of a site, and its pages grouped by variant. */
export class VariantIndex {
  /** Empty if the site has only one. The default is first. */
  readonly versions: string[]
  readonly languages: string[]
  private readonly variantsByPage: Map<string, IndexedPage[]>
  private readonly entries: (IndexedPage | undefined)[]
  private readonly postings: PostingIndex
  /** For a page that declares no language. */
  private readonly detectedLanguage: string

  constructor(entries: (IndexedPage | undefined)[], postings: PostingIndex, detectedLanguage: string) {
    this.entries = entries
    this.postings = postings
    this.detectedLanguage = detectedLanguage
    const liveEntries = entries.filter((entry) => entry !== undefined)
    this.variantsByPage = Map.groupBy(liveEntries, ({ variant }) => variant.page)
    const entriesWithVariants = [...this.variantsByPage.values()].filter((group) => group.length > 1).flat()
    const versions = new Set(
      entriesWithVariants
        .filter((entry) => this.hasVersions(entry))
        .map(({ variant }) => variant.version ?? CURRENT_VERSION),
    )
    this.versions = [...versions].sort((a, b) =>
      compareVersions(a === CURRENT_VERSION ? undefined : a, b === CURRENT_VERSION ? undefined : b),
    )
    const weights = new Map<string, number>()
    for (const entry of entriesWithVariants) {
      const language = this.getLanguage(entry)
      weights.set(language, (weights.get(language) ?? 0) + getDefaultLanguageWeight(entry, language))
    }
    this.languages = weights.size > 1 ? [...weights].sort((a, b) => b[1] - a[1]).map(([language]) => language) : []
  }

  /** The version and language labels of a result, if the site has several. */
  getLabels(entry: IndexedPage): VariantFilter {
    const version =
      this.versions.length > 0
        ? (entry.variant.version ?? (this.hasVersions(entry) ? CURRENT_VERSION : undefined))
        : undefined
    return { version, language: this.languages.length > 0 ? this.getLanguage(entry) : undefined }
  }

  /** Returns the site's form of the `requested` version, or undefined if the site has none. */
  findVersion(requested: string): string | undefined {
    const available = this.entries.flatMap((entry) => entry?.variant.version ?? [])
    return (
      available.find((version) => normalizeVersion(version) === normalizeVersion(requested)) ??
      (/^(?:current|latest|stable)$/.test(normalizeVersion(requested)) ? CURRENT_VERSION : undefined)
    )
  }

  findLanguage(requested: string): string | undefined {
    const available = this.entries.flatMap((entry) => (entry ? this.getLanguage(entry) : []))
    const tag = requested.trim().toLowerCase().replaceAll('_', '-')
    return (
      available.find((language) => language === tag) ??
      available.find((language) => getPrimarySubtag(language) === getPrimarySubtag(tag))
    )
  }

  /** The language whose pages match more query weight than the default language's, by `LANGUAGE_MARGIN`. */
  detectQueryLanguage({ terms, totalWeight }: Query): string | undefined {
    const [original, ...otherLanguages] = this.languages
    if (original === undefined) return undefined
    const weightByLanguage = new Map<string, number>()
    for (const { termWeight, variants } of terms) {
      const matchedLanguages = new Set<string>()
      const [closestTerm = -1] = variants.keys()
      this.postings.forEachDocument(closestTerm, (documentId) => {
        const entry = this.entries[documentId]
        if (entry) matchedLanguages.add(this.getLanguage(entry))
      })
      for (const language of matchedLanguages)
        weightByLanguage.set(language, (weightByLanguage.get(language) ?? 0) + termWeight)
    }
    const getLanguageWeight = (language: string): number =>
      (weightByLanguage.get(language) ?? 0) + (language === original ? LANGUAGE_MARGIN * totalWeight : 0)
    return otherLanguages.reduce(
      (best, next) => (getLanguageWeight(next) > getLanguageWeight(best) ? next : best),
      original,
    )
  }

  /** Deduplicates `matches` to the best variant of each page that passes `accepts`. */
  selectVariants(
    matches: ScoredPage[],
    { version, language }: VariantFilter,
    accepts: (entry: IndexedPage) => boolean,
  ): ScoredPage[] {
    if (this.versions.length === 0 && this.languages.length === 0) return matches
    const scores = new Map(matches.map(({ entry, score }) => [entry, score]))
    const preferredLanguages = [this.languages[0], language]
    const getLanguageRank = (entry: IndexedPage): number => preferredLanguages.lastIndexOf(this.getLanguage(entry))
    const selectedScores = new Map<IndexedPage, number>()
    const isEligible = (entry: IndexedPage): boolean => accepts(entry) && this.isInVersion(entry, version)
    const visitedEntries = new Set<IndexedPage>()
    for (const { entry } of matches) {
      if (visitedEntries.has(entry) || !isEligible(entry)) continue
      const variants = this.getVariants(entry).filter(isEligible)
      for (const variant of variants) visitedEntries.add(variant)
      variants.sort(
        (a, b) => getLanguageRank(b) - getLanguageRank(a) || compareVersions(a.variant.version, b.variant.version),
      )
      const [preferredVariant = entry] = variants
      const getScore = (variant: IndexedPage): number => scores.get(variant) ?? 0
      const peers = variants.filter((variant) => getLanguageRank(variant) === getLanguageRank(preferredVariant))
      const minScore = MIN_CURRENT_SCORE_RATIO * Math.max(...peers.map(getScore))
      const best = peers.find((variant) => getScore(variant) > minScore)
      // The query's language may differ from the requested result language.
      selectedScores.set(best ?? preferredVariant, best ? getScore(best) : Math.max(...variants.map(getScore)))
    }
    return [...selectedScores].map(([entry, score]) => ({ entry, score }))
  }

  private isInVersion(entry: IndexedPage, version: string | undefined): boolean {
    if (version === undefined || entry.variant.version === version) return true
    return version === CURRENT_VERSION && [undefined, this.versions[0]].includes(entry.variant.version)
  }

  /**
   * The language in the path, unless the page declares another, in which case that segment is an ordinary directory.
   */
  private getLanguage({ page, variant }: IndexedPage): string {
    const declaredLanguage = page.language && getPrimarySubtag(page.language)
    if (variant.language && (!declaredLanguage || declaredLanguage === getPrimarySubtag(variant.language)))
      return variant.language
    return declaredLanguage || this.detectedLanguage
  }

  private hasVersions(entry: IndexedPage): boolean {
    return this.getVariants(entry).some(({ variant }) => variant.version !== entry.variant.version)
  }

  /** The variants of `entry`, including itself. If paths differ by an ambiguous segment, the titles must match. */
  private getVariants(entry: IndexedPage): IndexedPage[] {
    return (this.variantsByPage.get(entry.variant.page) ?? []).filter((candidate) => {
      if (candidate === entry || this.getLanguage(candidate) !== this.getLanguage(entry)) return true
      const isSameVersion = candidate.variant.version === entry.variant.version
      if (isSameVersion && candidate.variant.language === entry.variant.language) return false
      const isAmbiguousMatch = isSameVersion || entry.variant.isAmbiguous || candidate.variant.isAmbiguous
      return !isAmbiguousMatch || getTitleKey(candidate) === getTitleKey(entry)
    })
  }
}

import * as z from 'zod'
import { PageError } from '../core/errors.ts'
import { formatInteger, truncateLine } from '../core/text.ts'
import { isHttpUrl } from '../core/url.ts'
import { isWithinDepth } from '../formats/html/metadata/json-ld.ts'
import { createYielder, ENTRY_COST } from '../search/incremental.ts'
import { addWarning, createCrawlState } from './crawl-state.ts'
import { getPageItems } from './pages/items.ts'
import { estimatePassageBytes, exceedsMarkupLimit } from './pages/markup-limit.ts'
import { PageSet } from './pages/page-set.ts'
import { getPageKey, getScope, isWithinScope } from './pages/scope.ts'
import {
  createSitePage,
  getPageText,
  getUrlFileName,
  PAGE_KINDS,
  type SitePage,
  toUndefinedIfEmpty,
} from './pages/site-page.ts'
import { Site } from './site.ts'

const VERSION = 2
const MAX_LISTED_SKIPS = 1000
const MAX_WARNING_LENGTH = 300
const MAX_METADATA_LENGTH = 1000
const MAX_ANCHORS = 20_000
const MAX_ANCHOR_ID_LENGTH = 200
/** Maximum total of pages, items and warnings. Each costs validation time regardless of its size. */
const MAX_ENTRIES = 200_000

// When another program wrote an optional field wrongly, the field is dropped and the page is kept.
const optionalString = z.string().optional().catch(undefined)
const createLenientArraySchema = <T>(entrySchema: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(z.unknown())
    .default([])
    .catch([])
    .transform((entries) => entries.flatMap((value) => entrySchema.safeParse(value).data ?? []))

const itemSchema = z.object({
  type: z.string(),
  name: optionalString,
  source: z.enum(['json-ld', 'microdata', 'table']),
  data: z.unknown().refine((data) => isWithinDepth(data)),
})

/** A site has tens of thousands of anchors, and a tuple schema takes several times longer for each. */
function isAnchorList(value: unknown): value is SitePage['anchors'] {
  const isAnchor = (anchor: unknown): boolean =>
    Array.isArray(anchor) &&
    anchor.length === 2 &&
    Number.isFinite(anchor[0]) &&
    typeof anchor[1] === 'string' &&
    anchor[1].length <= MAX_ANCHOR_ID_LENGTH
  return Array.isArray(value) && value.length <= MAX_ANCHORS && value.every(isAnchor)
}

const pageSchema = z.object({
  id: optionalString,
  title: optionalString,
  url: z.string(),
  text: z.string(),
  description: optionalString,
  lastModified: optionalString,
  kind: z.enum(PAGE_KINDS).catch('html'),
  visibility: z.unknown().optional(),
  items: createLenientArraySchema(itemSchema),
  // These four are not part of website2mcp's format.
  language: z.string().max(20).optional().catch(undefined),
  original: optionalString,
  anchors: z.custom<SitePage['anchors']>(isAnchorList).optional().catch(undefined),
  hash: optionalString,
})

const indexSchema = z.object({
  version: z.literal(VERSION).optional(),
  name: optionalString,
  description: optionalString,
  url: z.url({ protocol: /^https?$/ }),
  indexedAt: optionalString,
  /** Not part of website2mcp's format: the limit that truncated the index. */
  truncated: optionalString,
  warnings: createLenientArraySchema(z.string()),
  pages: z.array(z.unknown()),
})

export type IndexFile = z.output<typeof indexSchema>

const createInvalidIndexError = (reason: string): PageError =>
  new PageError('unreadable', `This is not a website2mcp index of version ${VERSION}: ${reason}.`, {
    nextStep: "Pass the site's URL instead, or write an index with `plainpage site build`.",
  })

function assertEntryLimit(json: unknown): void {
  const getArrayProperty = (parent: unknown, name: string): unknown[] => {
    const value: unknown = Object(parent)[name]
    return Array.isArray(value) ? value : []
  }
  let entryCount = getArrayProperty(json, 'warnings').length
  for (const page of getArrayProperty(json, 'pages')) entryCount += 1 + getArrayProperty(page, 'items').length
  if (entryCount <= MAX_ENTRIES) return
  const limit = formatInteger(MAX_ENTRIES)
  throw new PageError('too_large', `The index is over the limit of ${limit} pages, items and warnings.`, {
    nextStep: 'Use an index of a part of the site.',
  })
}

/** Parses and validates an index given as bytes, text or parsed JSON. */
export function parseIndex(file: Uint8Array | string | object): IndexFile {
  let json: unknown = ArrayBuffer.isView(file) ? new TextDecoder().decode(file) : file
  try {
    if (typeof json === 'string') json = JSON.parse(json.replace(/^\uFEFF/, ''))
  } catch {
    throw createInvalidIndexError('it is not valid JSON')
  }
  assertEntryLimit(json)
  const { data, error } = indexSchema.safeParse(json)
  if (data) return data
  const field = error.issues[0]?.path[0]
  throw createInvalidIndexError(field ? `its \`${String(field)}\` is missing or invalid` : 'it is not a JSON object')
}

/**
 * Replaces the pages of `site` with the public pages of `file` within `scope`. Returns false and changes nothing if
 * there are none.
 *
 * `isOwnIndex` is for the owner's file rather than a download: its private pages are included and its hashes trusted.
 */
export async function importIndex(
  site: Site,
  file: IndexFile,
  scope: string,
  { isOwnIndex = false, signal = new AbortController().signal } = {},
): Promise<boolean> {
  const { limits } = site
  const { origin } = new URL(scope)
  const pages = new Map<string, SitePage>()
  const ids = new Set<string>()
  const skippedEntries: [URL, 'invalid' | 'other_origin' | 'too_large'][] = []
  let totalBytes = 0
  let isTruncated = false
  const yieldIfDue = createYielder(signal)
  for (const [entryIndex, entry] of file.pages.entries()) {
    const { data } = pageSchema.safeParse(entry)
    await yieldIfDue(ENTRY_COST)
    // An unknown `visibility` value is treated as private.
    const visibility = (data?.visibility ?? 'public') === 'public' ? undefined : ('private' as const)
    if (visibility && !isOwnIndex) continue
    const url = data && URL.parse(data.url, file.url)
    if (!data || !url || url.origin !== origin || !isHttpUrl(url)) {
      const placeholderUrl = new URL(`?page=${entryIndex + 1}`, site.siteUrl)
      if (skippedEntries.length < MAX_LISTED_SKIPS)
        skippedEntries.push([placeholderUrl, url ? 'other_origin' : 'invalid'])
      continue
    }
    if (!isWithinScope(scope, url)) continue
    isTruncated = pages.size >= limits.maxPages || totalBytes + data.text.length > limits.maxBytes
    if (isTruncated) break
    const { text, items, hash, ...fields } = data
    const id = fields.id && !ids.has(fields.id) ? fields.id : `${url.href} ${entryIndex}`
    const title = fields.title || getUrlFileName(url)
    const page = await createSitePage(
      { ...fields, visibility, id, title, url: url.href, items: toUndefinedIfEmpty(items) },
      text,
      isOwnIndex ? hash : undefined,
    )
    if (exceedsMarkupLimit(page, limits.maxBytes)) {
      skippedEntries.push([url, 'too_large'])
      continue
    }
    // An index may list several sections of one URL as separate entries.
    const key = pages.has(page.key) ? `${page.key} ${entryIndex}` : page.key
    pages.set(key, { ...page, key })
    ids.add(id)
    if (limits.maxBytes < Infinity) totalBytes += page.bytes + estimatePassageBytes(text)
  }
  if (pages.size === 0) return false

  const { crawlState } = site
  site.pages = new PageSet(pages.values())
  crawlState.pending.clear()
  crawlState.skipped.clear()
  for (const [url, reason] of skippedEntries) crawlState.skipped.set(getPageKey(url), { url: url.href, reason })
  for (const warning of file.warnings) addWarning(crawlState, truncateLine(warning, MAX_WARNING_LENGTH))
  const [name, description, truncated] = [file.name, file.description, file.truncated].map(
    (text) => text && truncateLine(text, MAX_METADATA_LENGTH),
  )
  const indexedAt = truncateLine(file.indexedAt ?? crawlState.indexedAt)
  const declaredScope = getScope(new URL(file.url))
  const isNarrower =
    declaredScope.startsWith(scope) &&
    site.pages.getAll().every(({ url }) => isWithinScope(declaredScope, new URL(url)))
  Object.assign(crawlState, {
    scope: isNarrower ? declaredScope : scope,
    source: 'published',
    name,
    description,
    indexedAt,
    truncated,
  })
  if (isTruncated) site.markTruncated()
  return true
}

/** Loads all pages of a saved index, including private ones. Crawl limits do not apply. */
export async function createSiteFromIndex(file: IndexFile): Promise<Site> {
  const siteUrl = getScope(new URL(file.url))
  const limits = { maxPages: Number.POSITIVE_INFINITY, maxBytes: Number.POSITIVE_INFINITY }
  const site = new Site(siteUrl, createCrawlState(siteUrl, 'published', Date.now()), limits)
  await importIndex(site, file, new URL('/', siteUrl).href, { isOwnIndex: true })
  return site
}

/**
 * Serializes `site` as an index file. Skipped pages are omitted, since some are private.
 *
 * Tables are added as items for other programs; plainpage parses them from the text. With `isForBundle`, they are
 * omitted and the hashes are added, which the server would otherwise compute at each cold start.
 */
export function serializeIndex(site: Site, { isForBundle = false } = {}): string {
  const { scope, description, indexedAt, warnings, truncated } = site.crawlState
  const pages = site.pages.getAll().map((page) => {
    const { id, title, url, description, lastModified, kind, visibility, language, original, anchors } = page
    const items = isForBundle ? page.items : toUndefinedIfEmpty(getPageItems(page))
    return {
      id,
      title,
      url,
      text: getPageText(page),
      description,
      lastModified,
      kind,
      visibility,
      items,
      language,
      original,
      anchors,
      hash: isForBundle ? page.hash : undefined,
    }
  })
  return `${JSON.stringify({ version: VERSION, name: site.name, description, url: scope, indexedAt, truncated, warnings, pages })}\n`
}

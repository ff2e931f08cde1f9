import type { Item, Page } from '../../core/page.ts'
import { truncateLine } from '../../core/text.ts'
import { getScrollAnchors } from '../../search/anchors.ts'
import { sha256 } from '../../store/digest.ts'
import { decodePath, getPageKey, getRelativeUrl } from './scope.ts'

export const PAGE_KINDS = ['html', 'pdf', 'markdown', 'text'] as const
export type PageKind = (typeof PAGE_KINDS)[number]

/** A response's ETag and Last-Modified, for the conditional request that refreshes it. */
export interface Validators {
  etag?: string
  lastModified?: string
}

export interface PageFields {
  id: string
  title: string
  url: string
  kind: PageKind
  description?: string
  lastModified?: string
  items?: Item[]
  /** The language declared in the page's metadata. */
  language?: string
  /** The key shared with its `hreflang` translations, whose URLs may be unrelated. */
  original?: string
  /** The ids of its headings and terms, in order, each with its offset in the text. */
  anchors?: [offset: number, id: string][]
  /** The key of the page's declared canonical URL. */
  canonical?: string
  validators?: Validators
  /** A private page requires a site token. */
  visibility?: 'private'
}

export interface SitePage extends PageFields {
  key: string
  /** Equal for two pages with the same content at different URLs. */
  hash: string
  /** The Markdown in UTF-8. A string can take twice the memory, and a sliced string retains the source HTML. */
  body: Uint8Array
  bytes: number
  /** Its Cache-Control was `no-store` or `private`, so it is not saved to Redis. */
  unshared?: boolean
}

const MAX_TITLE_LENGTH = 300
const MAX_DESCRIPTION_LENGTH = 1000
const PAGE_OVERHEAD_BYTES = 600

const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

export const getPageText = ({ body }: SitePage, start?: number, end?: number): string =>
  decoder.decode(body.subarray(start, end))

async function computeHash({ kind, title, url, items }: PageFields, text: string): Promise<string> {
  // Links to a page's own headings are all that differs between its copies.
  const content = text.replaceAll(`(${url}#`, '(#')
  return (await sha256(JSON.stringify([kind === 'html' && title, items]) + content)).slice(0, 32)
}

export async function createSitePage(fields: PageFields, text: string, savedHash?: string): Promise<SitePage> {
  const json = JSON.stringify(fields)
  const body = new TextEncoder().encode(text)
  const hash = savedHash ?? (await computeHash(fields, text))
  const bytes = body.length + json.length * 3 + PAGE_OVERHEAD_BYTES
  // Copied through JSON, so that no sliced string retains the page's HTML.
  const copy: PageFields = JSON.parse(json)
  return { ...copy, key: getPageKey(new URL(copy.url)), hash, body, bytes }
}

export const toUndefinedIfEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined)

export const getUrlFileName = (url: URL): string =>
  decodePath(url.pathname.split('/').findLast(Boolean) ?? '') || url.hostname

/**
 * Translations list each other and themselves, so the first sorted key is common to all. A list that omits `url` comes
 * from a template and is ignored.
 */
function getTranslationKey({ metadata }: Page, url: URL): string | undefined {
  const alternates = (metadata.alternates ?? []).filter(({ language }) => language !== 'x-default')
  const keys = alternates
    .flatMap((alternate) => URL.parse(alternate.url) ?? [])
    .flatMap((alternate) => (alternate.origin === url.origin ? getPageKey(alternate) : []))
  return keys.length > 1 && keys.includes(getPageKey(url)) ? keys.sort()[0] : undefined
}

/** The index format has no kind for these, and as `text` they would lose their headings and tables. */
const MARKDOWN_OUTPUT_KINDS: Page['kind'][] = ['office', 'notebook', 'actdown']

/** A converted document as a page of a site. */
export function toSitePage(
  page: Page,
  url: URL,
  extraFields: Pick<PageFields, 'lastModified' | 'validators' | 'canonical'>,
): Promise<SitePage> {
  const { title = page.headings[0]?.text, description } = page.metadata
  const fields: PageFields = {
    id: getRelativeUrl(url),
    title: truncateLine(title || getUrlFileName(url), MAX_TITLE_LENGTH),
    url: url.href,
    kind:
      PAGE_KINDS.find((kind) => kind === page.kind) ??
      (MARKDOWN_OUTPUT_KINDS.includes(page.kind) ? 'markdown' : 'text'),
    description: description && truncateLine(description, MAX_DESCRIPTION_LENGTH),
    items: toUndefinedIfEmpty(page.items),
    language: page.metadata.language?.slice(0, 20).toLowerCase(),
    original: getTranslationKey(page, url),
    anchors: toUndefinedIfEmpty(getScrollAnchors(page).map(({ start, id }): [number, string] => [start, id])),
    ...extraFields,
  }
  return createSitePage(fields, page.markdown)
}

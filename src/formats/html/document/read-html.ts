import type { Item, Link, Metadata } from '../../../core/page.ts'
import type { PageHints } from '../classify/model/page-features.ts'
import { extractMicrodata, toItems } from '../metadata/items.ts'
import { extractJsonLdEntities } from '../metadata/json-ld.ts'
import { extractLinks } from '../metadata/links.ts'
import { extractMetaTags, type MetaTags } from '../metadata/meta-tags.ts'
import { extractMetadata } from '../metadata/metadata.ts'
import { findNextPageUrl, NEXT_PAGE_PREFILTER } from '../metadata/next-page.ts'
import { parseAndNormalize } from '../normalize/normalize.ts'
import { resetOperationCount } from '../parse/limits.ts'
import type { ReadonlyDocument } from '../parse/parsed-document.ts'
import type { TextBlock } from '../parse/text-blocks.ts'
import type { ReadonlyNode } from '../parse/tree.ts'
import { createUrlResolver, type UrlResolver } from '../parse/urls.ts'

/** A parsed and normalized page, before content selection and Markdown output. */
export interface HtmlDocument {
  document: ReadonlyDocument
  resolve: UrlResolver
  footnotes: ReadonlyMap<ReadonlyNode, ReadonlyNode>
  blocks: TextBlock[]
  items: Item[]
  tags: MetaTags
  metadata: Metadata
  links: Link[]
  hints: PageHints
}

export function readHtml(html: string, url: string | undefined, isTextOnly = false): HtmlDocument {
  resetOperationCount()
  const document = parseAndNormalize(html)
  const { footnotes, blocks } = document
  const base = document.getElementsByTag('base').find((element) => element.hasAttribute('href'))
  const resolve = createUrlResolver(url, base?.getAttribute('href'))
  const items = [
    ...toItems(extractJsonLdEntities(document), 'json-ld'),
    ...toItems(extractMicrodata(document, resolve), 'microdata'),
  ]
  const tags = extractMetaTags(document)
  const metadata = extractMetadata(document, tags, items, blocks, resolve)
  const links = extractLinks(document, resolve, isTextOnly ? NEXT_PAGE_PREFILTER : undefined)
  const nextPage = findNextPageUrl(document, links, resolve, url ?? metadata.canonical)
  if (nextPage) metadata.nextPage = nextPage
  const hints = {
    title: metadata.ogTitle ?? metadata.title ?? '',
    siteName: metadata.siteName ?? '',
    description: metadata.description ?? '',
    path: URL.parse(url ?? metadata.canonical ?? '')?.pathname ?? '/page',
    declaredTypes: [
      ...items.map(({ type }) => type),
      tags.get('og:type'),
      tags.get('generator'),
      document.root.className,
    ].join(' '),
    controls: document.controls,
  }
  return { document, resolve, footnotes, blocks, items, tags, metadata, links: isTextOnly ? [] : links, hints }
}

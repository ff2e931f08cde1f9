import type { Link } from '../../../core/page.ts'
import { stripInvisibleCharacters } from '../../../markdown/invisible-characters.ts'
import type { ReadonlyDocument } from '../parse/parsed-document.ts'
import type { ReadonlyNode } from '../parse/tree.ts'
import type { UrlResolver } from '../parse/urls.ts'
import { findDescendant, getRawText, normalizeWhitespace } from '../parse/walk.ts'
import type { MetaTags } from './meta-tags.ts'

const MAX_TEXT_CHARACTERS = 200

function getLinkLabel(link: ReadonlyNode): string {
  const text = normalizeWhitespace(getRawText(link))
  if (text) return text
  const image = findDescendant(link, ({ tag }) => tag === 'img')
  return normalizeWhitespace(
    link.getAttribute('aria-label') ??
      image?.getAttribute('alt') ??
      link.getAttribute('title') ??
      link.getAttribute('alt') ??
      '',
  )
}

/** Returns the links of the page. With `hrefPattern`, only those whose unresolved URL matches it. */
export function extractLinks(document: ReadonlyDocument, resolve: UrlResolver, hrefPattern?: RegExp): Link[] {
  const toLink = (link: ReadonlyNode): Link | undefined => {
    const href = link.getAttribute(link.tag === 'frame' ? 'src' : 'href')
    const url = href === undefined || href === '#' || hrefPattern?.test(href) === false ? undefined : resolve(href)
    return url ? { text: stripInvisibleCharacters(getLinkLabel(link).slice(0, MAX_TEXT_CHARACTERS)), url } : undefined
  }
  return document
    .getElementsByTag('a')
    .concat(document.getElementsByTag('area'), document.getElementsByTag('frame'))
    .map(toLink)
    .filter((link) => link !== undefined)
}

const MAX_FRAME_TARGETS = 5

/** Returns the URL of a meta `refresh`, or the frame URLs of a frameset. */
export function extractRedirectTargets(document: ReadonlyDocument, tags: MetaTags, resolve: UrlResolver): string[] {
  const refresh = /^\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(tags.get('refresh') ?? '')?.[1]
  const rawUrls = refresh
    ? [refresh]
    : document
        .getElementsByTag('frame')
        .slice(0, MAX_FRAME_TARGETS)
        .map((frame) => frame.getAttribute('src'))
  return rawUrls.flatMap((reference) => /^https?:\S{1,500}$/.exec(resolve(reference) ?? '')?.[0] ?? [])
}

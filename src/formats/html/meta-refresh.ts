import { MIMEType } from 'whatwg-mimetype'
import { decodeAs, findEncoding } from '../../core/decode-bytes.ts'
import { toBuffer } from '../../core/to-buffer.ts'
import { isHttpUrl } from '../../core/url.ts'

/** A meta refresh is in the `head`, which inline styles can make this long. */
const SCANNED_BYTES = 262_144
const META_REFRESH_PATTERN = /http-equiv\s*=\s*["']?\s*refresh/i
/** HTML's "shared declarative refresh steps": a delay, then an optional URL, with or without `url=` and quotes. */
const REFRESH_VALUE_PATTERN =
  /^\s*(?=[\d.])(\d*)[\d.]*(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*)))/is
/** A refresh with at most this delay is a redirect, regardless of the page's content. */
const MAX_IMMEDIATE_DELAY_SECONDS = 1
/**
 * A notice such as "This page has moved" uses a longer delay. Above these limits, the refresh is a session timeout, not
 * a redirect.
 */
const REDIRECT_NOTICE_LIMITS = { seconds: 30, characters: 600 }

/**
 * Returns the redirect URL from the `Refresh` header or `<meta http-equiv>`, or null if the page does not redirect
 * promptly.
 */
export async function getRefreshTarget({
  url,
  headers,
  body,
}: {
  url: string
  headers: Headers
  body: Uint8Array
}): Promise<URL | null> {
  const bodyPrefix = body.subarray(0, SCANNED_BYTES)
  const type = MIMEType.parse(headers.get('content-type') ?? 'text/html')
  const isHtml = /html/.test(type?.subtype ?? 'html')
  const header = headers.get('refresh')
  if (header === null && !(isHtml && META_REFRESH_PATTERN.test(toBuffer(bodyPrefix).toString('latin1')))) return null

  // Imported on demand, because a server's main thread parses no other HTML.
  const { readHtml } = await import('./document/read-html.ts')
  const { countBlockCharacters } = await import('./parse/text-blocks.ts')
  const encoding = findEncoding(bodyPrefix, { contentType: type?.toString(), isMarkup: true })
  const { tags, blocks, document } = readHtml(decodeAs(bodyPrefix, encoding), url)
  const [, delay, ...urlCaptures] = REFRESH_VALUE_PATTERN.exec(header ?? tags.get('refresh') ?? '') ?? []
  const isNotice = countBlockCharacters(blocks) <= REDIRECT_NOTICE_LIMITS.characters
  if (delay === undefined || Number(delay) > (isNotice ? REDIRECT_NOTICE_LIMITS.seconds : MAX_IMMEDIATE_DELAY_SECONDS))
    return null
  const base =
    header === null ? document.getElementsByTag('base').find((element) => element.hasAttribute('href')) : undefined
  const target = URL.parse(urlCaptures.join('').trim(), URL.parse(base?.getAttribute('href') ?? '', url) ?? url)
  // Other schemes open an application without navigating away from the page.
  return target && isHttpUrl(target) ? target : null
}

import { PageError } from '../core/errors.ts'
import { PASS_HTML } from '../core/suggestions.ts'
import { truncateLine } from '../core/text.ts'
import { isHttpUrl, withoutFragment } from '../core/url.ts'

const MAX_URL_LENGTH = 8192
const FULL_URL_ADVICE = 'Pass an absolute URL, such as https://example.com/page.'

/** Parses a user-entered URL, which may be wrapped in spaces, quotes or angle brackets, or lack a scheme. */
export function parseUrl(rawUrl: string): URL {
  const text = rawUrl.trim().replace(/^<(.*)>$|^"(.*)"$|^'(.*)'$/s, '$1$2$3')
  // In `example.com:8080/page`, what looks like a scheme is the host.
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text)
  const isPath = /^(?:\/(?!\/)|[.~\\])/.test(text)
  const url = isPath ? null : URL.parse(hasScheme ? text : `https://${text}`)
  if (!url) {
    // Anything before an `@` may be a password.
    const quotedUrl = JSON.stringify(truncateLine(text.replace(/^.*@/s, '…@')))
    throw new PageError('bad_argument', `${quotedUrl} is not a valid URL.`, { nextStep: FULL_URL_ADVICE })
  }
  assertFetchable(url)
  return url
}

/** Validates the scheme, credentials and length of every requested URL, including redirect targets. */
export function assertFetchable(url: URL): void {
  if (!isHttpUrl(url)) {
    const message = `Only http and https URLs can be read, not ${url.protocol.slice(0, -1).slice(0, 40)}.`
    throw new PageError('not_allowed', message, {
      nextStep: [FULL_URL_ADVICE, PASS_HTML],
    })
  }
  if (url.username || url.password) {
    throw new PageError('not_allowed', 'A URL that contains credentials is not fetched.', {
      nextStep: ['Remove the user name and password.', PASS_HTML],
    })
  }
  if (url.href.length > MAX_URL_LENGTH) {
    throw new PageError(
      'bad_argument',
      `The URL has ${url.href.length} characters, which exceeds the limit of ${MAX_URL_LENGTH}.`,
      {
        nextStep: 'Remove the query parameters that the page does not need.',
      },
    )
  }
}

/**
 * Whether the fragment is a client-side route, such as `#/guide` or `#!guide`. The root routes `#/` and `#!/` do not
 * count.
 */
export const hasRoute = (url: URL): boolean => /^#(?:!?\/.|![^/])/.test(url.hash)

export const withRouteOnly = (url: URL): string => (hasRoute(url) ? url.href : withoutFragment(url))

/** `example.com.` and `example.com` are one host. */
export const getHostname = (url: URL): string => url.hostname.replace(/\.$/, '')

/** Resolves a Location header against `base`. Servers send raw UTF-8 in it, which Node decodes as Latin-1. */
export function resolveRedirectTarget(location: string, base: URL): URL | null {
  const escapeBytes = (bytes: string): string => bytes.replace(/./gs, (byte) => `%${byte.charCodeAt(0).toString(16)}`)
  return URL.parse(location.replace(/[\xc2-\xf4][\x80-\xbf]+/g, escapeBytes), base)
}

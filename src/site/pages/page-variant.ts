/** The version and language in a path. All variants of a page have the same `page`. */
export interface PageVariant {
  /** The path without its version, its language, its extension and its closing slash. */
  page: string
  version?: string
  /** In lower case, such as `fr` or `pt-br`. */
  language?: string
  /** `version` may be an ordinary path segment: a plain integer, or a word such as `next` outside a docs directory. */
  isAmbiguous?: true
}

/** Common translation languages. Other codes, such as `io`, `os` and `ts`, are more often directory names. */
const LANGUAGE_CODES =
  'ar|bg|bn|ca|cn|cs|da|de|el|en|es|et|eu|fa|fi|fr|gl|he|hi|hr|hu|id|it|ja|jp|ko|kr|lt|lv|ms|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|ta|th|tr|tw|ua|uk|ur|vi|zh'
const LANGUAGE_TAG = `(?:${LANGUAGE_CODES})(?:[-_](?:[a-z]{2}|hans|hant|latn|419)){0,2}`
const LANGUAGE = new RegExp(`^${LANGUAGE_TAG}$`, 'i')
/** As in `guide.fr.html` and `guide.html.fr`. */
const LANGUAGE_SUFFIX = new RegExp(`\\.(${LANGUAGE_TAG})(?=\\.[a-z]{2,8}$)|(?<=\\.html?)\\.(${LANGUAGE_TAG})$`, 'i')
const LANGUAGE_PARAMETER = /^(?:lang|language|locale|hl)$/i
const VERSION_PARAMETER = /^(?:version|ver)$/i

const STABLE = /^(?:stable|current|lts)$/i
const UNRELEASED = /^(?:next|dev|devel|main|master|nightly|canary|beta|unstable|unreleased)$/i
const NUMBERED = /^(?:version-|v)?(\d{1,4}(?:\.(?:\d{1,4}|x)){0,3})(-?(?:alpha|beta|rc|dev|pre)[\d.]*)?$/i
/**
 * A plain integer or a final segment is a version only at the root, after a language, or after one of these segments.
 */
const DOCS_SEGMENT = /^(?:docs?|documentation|manuals?|guides?|api|reference|versions?)$/i
/** After one of these segments, a number is the page's subject and not its version. */
const CHANGELOG_SEGMENT =
  /^(?:releases?|release-notes|changelog|changes|blog|news|tags?|chapters?|sections?|lessons?)$/i
const MAX_DEPTH = 4

function isVersion(segment: string, isInDocs: boolean, isLast: boolean): boolean {
  if (STABLE.test(segment) || segment === 'latest' || UNRELEASED.test(segment)) return isInDocs || !isLast
  if (/^\d+$/.test(segment)) return isInDocs && segment.length <= 2
  return NUMBERED.test(segment) && (isInDocs || !isLast)
}

/**
 * Parses a URL's path and query, or a file path. It is purely syntactic, so it can mistake a directory name for a
 * version or language.
 */
export function parsePageVariant(path: string): PageVariant {
  const [, pathname = '', query = '', route = ''] = /^([^?#]*)(\?[^#]*)?(.*)$/s.exec(path) ?? []
  const suffix = LANGUAGE_SUFFIX.exec(pathname)
  let language = suffix?.[1] ?? suffix?.[2]
  let version: string | undefined
  let isAmbiguous: true | undefined
  const normalizedPath = (pathname.replace(LANGUAGE_SUFFIX, '') + route.replace(/^#!?/, '/#')).replace(
    /\.(?:html?|mdx?|php)$/i,
    '',
  )
  const segments = normalizedPath.split('/').filter(Boolean)
  if (segments.at(-1) === 'index') segments.pop()

  const remainingSegments = segments.filter((segment, index) => {
    const previousSegment = segments[index - 1] ?? '#'
    if (index >= MAX_DEPTH || CHANGELOG_SEGMENT.test(previousSegment)) return true
    const isInDocs = previousSegment === '#' || previousSegment === language || DOCS_SEGMENT.test(previousSegment)
    if (!language && LANGUAGE.test(segment)) language = segment
    else if (!version && isVersion(segment, isInDocs, index === segments.length - 1)) {
      version = segment
      if (/^\d+$/.test(segment) || (!isInDocs && UNRELEASED.test(segment))) isAmbiguous = true
    } else return true
    return false
  })
  const parameters = (query ? [...new URLSearchParams(query)] : []).filter(([name, value]) => {
    if (LANGUAGE_PARAMETER.test(name) && LANGUAGE.test(value)) language = value
    else if (VERSION_PARAMETER.test(name) && isVersion(value, true, false)) version = value
    else return true
    return false
  })
  return {
    page: `/${remainingSegments.join('/')}${parameters.length > 0 ? `?${new URLSearchParams(parameters)}` : ''}`,
    version: version?.replace(/^version-/, ''),
    language: language?.toLowerCase().replaceAll('_', '-'),
    isAmbiguous,
  }
}

/** Sort key of `version`. A missing component sorts highest, since `/3/` is an alias of the newest `/3.x/`. */
function getVersionSortKey(version: string | undefined): number[] {
  if (version === undefined) return [4]
  if (STABLE.test(version)) return [3]
  if (version === 'latest') return [2]
  const [, numbers, prerelease] = NUMBERED.exec(version) ?? []
  if (!numbers) return [-1]
  return [
    prerelease ? 0 : 1,
    ...numbers.split('.').map((component) => (component === 'x' ? Infinity : Number(component))),
  ]
}

/** Sorts the current version first: the one without a name, then stable, latest, the numbered ones and the unreleased. */
export function compareVersions(a: string | undefined, b: string | undefined): number {
  const sortKeyA = getVersionSortKey(a)
  const sortKeyB = getVersionSortKey(b)
  for (let index = 0; index < Math.max(sortKeyA.length, sortKeyB.length); index++) {
    const componentA = sortKeyA[index] ?? Infinity
    const componentB = sortKeyB[index] ?? Infinity
    if (componentA !== componentB) return componentA > componentB ? -1 : 1
  }
  return 0
}

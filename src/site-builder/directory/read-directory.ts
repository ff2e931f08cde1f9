import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { PageError } from '../../core/errors.ts'
import type { Page } from '../../core/page.ts'
import { RequestContext } from '../../core/request-context.ts'
import { parseRobots } from '../../fetch/robots.ts'
import { findFormatByExtension } from '../../formats/formats.ts'
import { escapeInline } from '../../markdown/escape.ts'
import type { MarkdownSource } from '../../markdown/read/front-matter.ts'
import { compareVersions, parsePageVariant } from '../../site/pages/page-variant.ts'
import { getPageKey, isSourceFile } from '../../site/pages/scope.ts'
import { toSitePage } from '../../site/pages/site-page.ts'
import { getSkipReason } from '../../site/site.ts'
import type { SiteDeps } from '../../site/site-deps.ts'
import { readTextIfExists } from '../files/disk.ts'
import { toScalarString } from '../frameworks/layout.ts'
import { selectStrictestFlag } from '../markdown/visibility-flags.ts'
import type { Entry } from '../privacy/entry.ts'
import { applyCanonicalPath, createSitemapUrlResolver } from './canonical-url.ts'
import type { DirectorySource } from './files.ts'
import { createIncludedFile, listPageFiles, type PageFile } from './page-files.ts'
import { createSourceText } from './source-text.ts'

/** A page's own title heading must start within this many characters. */
const HEADING_SEARCH_LENGTH = 500
/** Sorts a translation after default-language pages of any realistic depth. */
const TRANSLATION_DEPTH_PENALTY = 100

type ConversionResult = Partial<Pick<Entry, 'url' | 'page' | 'metadata' | 'visibilityFlag' | 'skip'>>

export interface DirectoryOptions {
  /** Whether `entry` passes the filters and should be converted. */
  shouldConvert(entry: Entry): boolean
  /** Whether the config has a `private` pattern. */
  hasPrivatePatterns: boolean
  /** The files after this many are not converted. */
  maxFiles: number
  logMessage(line: string): void
  onProgress?: (counts: { pages: number; pending: number }) => void
  /** Each file's last result, so that --watch converts only the files that changed. */
  cache?: Map<string, { fingerprint: string; converted: ConversionResult }>
}

/**
 * Returns a URL filter from the directory's robots.txt. One that disallows the whole site, as for a preview deployment,
 * is ignored.
 */
export function createRobotsFilter({
  directory,
  contentKind,
  project,
  siteUrl,
}: DirectorySource): (url: URL) => boolean {
  const servedDirectory = contentKind === 'source' ? (project?.assetDirectory ?? directory) : directory
  const robots = parseRobots(new URL(siteUrl).origin, readTextIfExists(join(servedDirectory, 'robots.txt')))
  return robots.isAllowed(new URL(siteUrl)) ? robots.isAllowed : () => true
}

/** A generator shows the title of the front matter as the page's heading. */
async function convertMarkdown(services: SiteDeps, url: URL, text: string, { fields }: MarkdownSource): Promise<Page> {
  const [title, description] = [fields.title ?? Object(fields.hero).name, fields.description].map(
    (field) => toScalarString(field)?.replace(/\s+/g, ' ').trim() || undefined,
  )
  const heading =
    title && !/^(?:# |.+\n=+$)/m.test(text.slice(0, HEADING_SEARCH_LENGTH)) ? `# ${escapeInline(title)}\n\n` : ''
  const input = {
    body: new TextEncoder().encode(heading + text),
    url: url.href,
    contentType: 'text/markdown; charset=utf-8',
  }
  const page = await services.convert(input, new RequestContext(services))
  return { ...page, metadata: { title: title ?? page.metadata.title, description } }
}

async function convertFile(
  services: SiteDeps,
  { file, url: fileUrl, markdown, modifiedAt }: PageFile,
  text = '',
): Promise<ConversionResult> {
  try {
    const page = markdown
      ? await convertMarkdown(services, fileUrl, text, markdown)
      : await services.convert(
          { body: await readFile(file), url: fileUrl.href, fileName: file },
          new RequestContext(services),
        )
    const { metadata } = page
    const url = applyCanonicalPath(fileUrl, metadata.canonical)
    const visibilityFlag = selectStrictestFlag(
      metadata.private ? 'private' : undefined,
      metadata.noindex ? 'noindex' : undefined,
    )
    const reason = getSkipReason({ ...page, metadata: {} })
    return {
      url,
      visibilityFlag,
      metadata,
      ...(reason ? { skip: { reason } } : { page: await toSitePage(page, url, { lastModified: modifiedAt }) }),
    }
  } catch (error) {
    if (error instanceof PageError) return { skip: { reason: 'unsupported', detail: error.message } }
    const { code } = error as NodeJS.ErrnoException
    if (!code) throw error
    return { skip: { reason: 'failed', detail: `The file could not be read (${code}).` } }
  }
}

/** Much faster than a conversion. Removing NUL makes the test hold for UTF-16 too. */
function mayHavePrivateMetaTag({ file }: PageFile): boolean {
  if (findFormatByExtension(file)?.name !== 'html') return false
  try {
    return /website2mcp/i.test(readTextIfExists(file).replaceAll('\0', ''))
  } catch {
    return true
  }
}

/**
 * Sorts HTML first, so that it takes precedence over its Markdown alternate. Old versions, translations and deep paths
 * sort last, so the page limit drops them first.
 */
function sortByPriority(files: PageFile[]): PageFile[] {
  const sortEntries = files.map((file) => {
    const { version, language, page } = parsePageVariant(file.route)
    return {
      file,
      version,
      formatRank: Number(isSourceFile(file.label)),
      depth: page.split('/').filter(Boolean).length + (language && language !== 'en' ? TRANSLATION_DEPTH_PENALTY : 0),
    }
  })
  sortEntries.sort(
    (a, b) =>
      a.formatRank - b.formatRank ||
      compareVersions(a.version, b.version) ||
      a.depth - b.depth ||
      (a.file.label < b.file.label ? -1 : 1),
  )
  return sortEntries.map(({ file }) => file)
}

/** Reports files that have one URL, except an HTML page and its Markdown alternate. */
function reportUrlCollisions(files: PageFile[], logMessage: DirectoryOptions['logMessage']): void {
  const pageFiles = files.filter(({ page }) => page)
  for (const group of Map.groupBy(
    pageFiles,
    ({ url, label }) => `${isSourceFile(label)} ${getPageKey(url)}`,
  ).values()) {
    if (group.length < 2) continue
    const labels = group.map(({ label }) => label).join(', ')
    logMessage(`These files have the same URL, ${group[0]?.url}, so only one of them is indexed: ${labels}.`)
  }
}

/** Returns an entry for every file of `source`, including private ones. */
export async function readDirectory(
  services: SiteDeps,
  source: DirectorySource,
  options: DirectoryOptions,
): Promise<Entry[]> {
  const { cache, logMessage } = options
  const files = sortByPriority(listPageFiles(source))
  const sourceText = createSourceText(source, files)
  const toSitemapUrl = await createSitemapUrlResolver(services, source.directory)
  const filesByPath = new Map(files.map((entry) => [entry.file, entry]))
  // The loop also visits the included files that it appends to `files`.
  for (const entry of files) {
    const { file, label, markdown } = entry
    if (markdown) {
      entry.getOwnText = () => sourceText.getOwnText(file, markdown)
      entry.visibilityFlag = selectStrictestFlag(sourceText.getBodyVisibilityFlag(file, markdown), entry.visibilityFlag)
      entry.includedEntries = sourceText.listIncludedFiles(file, markdown).map((path) =>
        filesByPath.getOrInsertComputed(path, () => {
          const includedEntry = createIncludedFile(source, path)
          files.push(includedEntry)
          return includedEntry
        }),
      )
      const consequence = entry.visibilityFlag
        ? 'It may contain a visibility flag, so the page is excluded.'
        : 'It is ignored.'
      if (markdown.parseError)
        logMessage(`The front matter of ${label} does not parse. ${markdown.parseError.message} ${consequence}`)
    } else if (/\.html?$/i.test(file)) entry.url = toSitemapUrl(entry.url)
  }

  async function convertEntry(entry: PageFile): Promise<ConversionResult> {
    const { file, markdown } = entry
    // A page changes with its partials, so its fingerprint includes its expanded text.
    const text = markdown && sourceText.getPageText(file, markdown)
    const fingerprint = `${entry.fingerprint} ${entry.url} ${text}`
    const cachedResult = cache?.get(file)
    const converted =
      cachedResult?.fingerprint === fingerprint ? cachedResult.converted : await convertFile(services, entry, text)
    cache?.set(file, { fingerprint, converted })
    return { ...converted, visibilityFlag: selectStrictestFlag(converted.visibilityFlag, entry.visibilityFlag) }
  }
  const filteredFiles: PageFile[] = []
  let pageCount = 0
  for (const [index, entry] of files.entries()) {
    if (entry.isSourceOnly || entry.skip) continue
    if (!options.shouldConvert(entry) || pageCount >= options.maxFiles) {
      filteredFiles.push(entry)
      continue
    }
    Object.assign(entry, await convertEntry(entry))
    if (entry.page) pageCount++
    options.onProgress?.({ pages: pageCount, pending: files.length - index - 1 })
  }
  reportUrlCollisions(files, logMessage)
  // A filtered file may be private, or link a private page to its copies, so the privacy checks need its content.
  const hasHiddenPages =
    options.hasPrivatePatterns ||
    files.some(({ visibilityFlag }) => visibilityFlag === 'private' || visibilityFlag === 'draft') ||
    filteredFiles.some(mayHavePrivateMetaTag)
  // `url` stays as the filters matched it.
  for (const entry of hasHiddenPages ? filteredFiles : [])
    Object.assign(entry, await convertEntry(entry), { url: entry.url })
  const builtAt = files.reduce(
    (latest, { isSourceOnly, modifiedAt }) => (!isSourceOnly && modifiedAt > latest ? modifiedAt : latest),
    '',
  )
  const newerSource =
    source.contentKind === 'output' &&
    files.find(({ isSourceOnly, modifiedAt }) => isSourceOnly && modifiedAt > builtAt)
  if (newerSource)
    logMessage(
      `${newerSource.label} has changed since the site was built. Use --build or --from-source for its new text.`,
    )
  return files
}

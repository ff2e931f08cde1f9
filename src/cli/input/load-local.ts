import { PageError } from '../../core/errors.ts'
import { parseUrl } from '../../fetch/url.ts'
import { convertDocument } from '../../formats/convert-document.ts'
import { detectFormat } from '../../formats/detect-format.ts'
import type { LoadedPage } from '../../page/loaded-page.ts'
import type { ConversionOptions } from '../../page/page-cache.ts'
import { loadSuppliedContent } from '../../page/supplied-content.ts'
import { setSinglePdfFlags } from '../../runtime/threads/v8-flags.ts'
import { readInput } from './read-input.ts'

const SNIFF_BYTES = 4096

/** Piped input is often an HTML fragment, which can start with any tag. */
const isHtmlFragment = (bytes: Buffer, url: string | undefined): boolean =>
  /^\s*<[a-z][^<>]*>/i.test(bytes.toString('utf8', 0, SNIFF_BYTES)) && detectFormat(bytes, { url }).name === 'text'

/** Converts a file, or standard input if there is no path. Nothing is fetched. */
export async function loadLocalInput(
  path: string | undefined,
  { url: baseUrl, ...options }: ConversionOptions & { url?: string },
): Promise<LoadedPage> {
  const url = baseUrl === undefined ? undefined : parseUrl(baseUrl)
  const bytes = await readInput(path)
  if (bytes.length === 0) {
    throw new PageError('unreadable', `${path ?? 'Standard input'} is empty.`, {
      nextStep: 'Check the program that produced it.',
    })
  }
  const contentType = path === undefined && isHtmlFragment(bytes, url?.href) ? 'text/html' : undefined
  const fileName = path && `/${path}`
  return loadSuppliedContent(
    { ...options, body: bytes, baseUrl: url, contentType, fileName },
    {
      convert: ({ body, ...documentOptions }) => {
        if (detectFormat(bytes, documentOptions).name === 'pdf') setSinglePdfFlags()
        return convertDocument(body, documentOptions)
      },
      now: Date.now,
      hasBrowser: Boolean(process.env.PLAINPAGE_BROWSER),
    },
  )
}

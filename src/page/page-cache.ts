import type { Page } from '../core/page.ts'
import type { RequestContext } from '../core/request-context.ts'
import { createSingleFlight } from '../core/single-flight.ts'
import type { MemoryCache } from '../store/memory-cache.ts'
import { CONVERSION_GRACE_MS, type ConversionInput, type Converter } from './converter.ts'
import type { Download } from './download-record.ts'
import { getRemainingTtlMs } from './downloads.ts'

export type ConversionOptions = Omit<ConversionInput, 'body' | 'url' | 'contentType'>

/** Estimated memory size. Each character takes 2 bytes, plus 4 in the indexes derived by page queries. */
const estimatePageBytes = (page: Page): number =>
  page.markdown.length * 6 +
  (page.images ?? []).reduce((sum, { data }) => sum + data.length, 0) +
  (page.blocks.length + page.headings.length + page.anchors.length + page.definitions.length) * 80 +
  page.links.reduce((sum, link) => sum + 80 + link.url.length + link.text.length, 0) +
  JSON.stringify([page.items, page.metadata]).length * 2

/** Converts a download to a Page, once for all callers with the same `options`. */
type PageCache = (download: Download, options: ConversionOptions, context: RequestContext) => Promise<Page>

export function createPageCache(convert: Converter, memory: MemoryCache): PageCache {
  const pages = memory.getNamespace<{ page: Page; timeoutMs: number; isTextOnly: boolean }>('page')
  const singleFlight = createSingleFlight<Page>()

  return async (download, options, context) => {
    const { url, contentType, bytes } = download
    const { isTextOnly = false, ...keyOptions } = options
    // The key is independent of the order of the options.
    const definedOptions = Object.entries(keyOptions).filter(([, value]) => value !== undefined)
    const key = JSON.stringify([url, download.hash, contentType, definedOptions.sort()])
    const cached = pages.get(key)
    // A partial PDF is cached for its later chunks, but is converted again for a caller with a longer timeout.
    const hasAllPages = cached && (!cached.page.partial || context.timeoutMs <= cached.timeoutMs)
    if (hasAllPages && (isTextOnly || !cached.isTextOnly)) return cached.page
    const convertAndCache = async (sharedContext: RequestContext): Promise<Page> => {
      const page = await convert({ ...options, body: bytes, url, contentType }, sharedContext)
      if (page.partial && sharedContext.signal.aborted) return page
      pages.set(
        key,
        { page, timeoutMs: context.timeoutMs, isTextOnly: isTextOnly && page.kind === 'html' },
        { bytes: estimatePageBytes(page), ttlMs: getRemainingTtlMs(download, context.now()) },
      )
      return page
    }
    // Only callers with a deadline in the same second share a conversion, since the deadline can truncate a PDF.
    const singleFlightKey = `${Math.floor(context.deadline / 1000)} ${isTextOnly} ${key}`
    return context.run(
      (waiterContext) => singleFlight(singleFlightKey, waiterContext, convertAndCache),
      CONVERSION_GRACE_MS,
    )
  }
}

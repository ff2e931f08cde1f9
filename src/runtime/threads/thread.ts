import { LRUCache } from 'lru-cache'
import type { Page } from '../../core/page.ts'
import { runPageQuery } from '../../read/page-queries.ts'
import {
  type ConvertTask,
  captureReply,
  deserializePage,
  type QueryTask,
  type Reply,
  type SerializedPage,
  serializePage,
} from './messages.ts'
import { HUGE_DOCUMENT_BYTES } from './v8-flags.ts'

const MAX_CACHED_CHARACTERS = 20_000_000
const CHARACTERS_PER_LINK = 50

const pageCache = new LRUCache<number, Page>({
  maxSize: MAX_CACHED_CHARACTERS,
  sizeCalculation: ({ markdown, links }) => 1 + markdown.length + links.length * CHARACTERS_PER_LINK,
})

const runConvertTask = ({ body, options }: ConvertTask): Promise<Reply<SerializedPage>> =>
  captureReply(async () => {
    const { convertDocument } = await import('../../formats/convert-document.ts')
    const page = await convertDocument(body, options)
    // Sending the Page copies it three times, so the parse tree is collected first to lower peak memory.
    if (body.length > HUGE_DOCUMENT_BYTES) globalThis.gc?.()
    return serializePage(page)
  })

/** The reply's value is undefined if a page was not sent and is not in this thread's cache. */
const runQueryTask = ({ request, pages }: QueryTask): Promise<Reply<unknown>> =>
  captureReply(async () => {
    const resolvedPages: Page[] = []
    for (const { id, serialized } of pages) {
      const page = pageCache.get(id) ?? (serialized && (await deserializePage(serialized)))
      if (!page) return undefined
      pageCache.set(id, page)
      resolvedPages.push(page)
    }
    return runPageQuery(resolvedPages[0] as Page, { ...request, omittedPage: resolvedPages[1] })
  })

/** The task handler of each pool thread. */
export default (task: ConvertTask | QueryTask): Promise<Reply<unknown>> =>
  'body' in task ? runConvertTask(task) : runQueryTask(task)

import { availableParallelism, totalmem } from 'node:os'
import type { Page } from '../../core/page.ts'
import type { Executor, Executors } from '../../page/converter.ts'
import { inlineExecutors } from '../../page/inline-executor.ts'
import type { PageQueryRunner } from '../../page/query-executor.ts'
import type { PageQueryOutput } from '../../read/page-queries.ts'
import { deserializePage, type QueryTask, type SerializedPage, serializePage } from './messages.ts'
import { createPool, type Pool } from './pool.ts'
import { disableMemorySaverMode, enableMemorySaverMode, HUGE_DOCUMENT_BYTES } from './v8-flags.ts'

const HEAP_MB = 512
/** The peak memory of a thread with a full heap, including WebAssembly and buffers. */
const HEAVY_THREAD_BYTES = 1_000_000_000
const LIGHT_THREAD_BYTES = 250_000_000
/** On Linux, such a thread gets a ninth of the CPU time of one that it competes with. */
const LOW_PRIORITY = { niceIncrement: 10 }
/** Most objects allocated for a long page survive, so a larger young generation would only raise peak memory. */
const SMALL_YOUNG_GENERATION = { resourceLimits: { maxYoungGenerationSizeMb: 12 } }

const createPoolConverter =
  (pool: Pool): Executor['convert'] =>
  async (body, options, { signal }) =>
    deserializePage(await pool.run<SerializedPage>({ body, options }, signal))

function createPoolQueryRunner(pool: Pool): PageQueryRunner {
  const ids = new WeakMap<Page, number>()
  let lastId = 0
  const getPageId = (page: Page): number => ids.getOrInsertComputed(page, () => ++lastId)
  return async (page, { omittedPage, ...request }, { signal }) => {
    const requestPages = omittedPage ? [page, omittedPage] : [page]
    const runQuery = <T>(pages: QueryTask['pages']): Promise<T> => pool.run({ request, pages }, signal)
    const queryResult = await runQuery<PageQueryOutput<typeof request.queryName> | undefined>(
      requestPages.map((requestPage) => ({ id: getPageId(requestPage) })),
    )
    return (
      queryResult ??
      runQuery(
        await Promise.all(
          requestPages.map(async (requestPage) => ({
            id: getPageId(requestPage),
            serialized: await serializePage(requestPage),
          })),
        ),
      )
    )
  }
}

/**
 * Creates pools of threads that run `filename`. Each can be terminated at any time and has a heap limit of `heapMb`.
 */
export function createWorkerPools(filename: string, heapMb = HEAP_MB): Executors {
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity)
  const computeConcurrency = (requestedCount: number, bytesPerThread: number): number =>
    Math.max(2, Math.min(requestedCount, Math.floor(memoryBytes / bytesPerThread)))
  // One client may use all slots but one, and that must be enough to use every CPU core.
  const concurrency = computeConcurrency(availableParallelism() + 1, HEAVY_THREAD_BYTES)
  // An extra slot lets a client's small page run while its slow ones occupy the others.
  const lightConcurrency = computeConcurrency(availableParallelism() + 2, LIGHT_THREAD_BYTES)
  const pools = {
    light: createPool(heapMb, { filename, minThreads: 1, maxThreads: lightConcurrency }),
    heavy: createPool(heapMb, { filename, maxThreads: concurrency + 1, ...LOW_PRIORITY }),
    // These threads exit as soon as they are idle, which frees hundreds of megabytes.
    huge: createPool(heapMb, {
      filename,
      maxThreads: concurrency + 1,
      idleTimeout: 0,
      ...LOW_PRIORITY,
      ...SMALL_YOUNG_GENERATION,
    }),
    query: createPool(heapMb, { filename, maxThreads: concurrency, ...LOW_PRIORITY, ...SMALL_YOUNG_GENERATION }),
  }
  const convertLight = createPoolConverter(pools.light)
  const convertHeavy = createPoolConverter(pools.heavy)
  const convertHuge = createPoolConverter(pools.huge)
  return {
    detectFormat: inlineExecutors.detectFormat,
    light: {
      concurrency: lightConcurrency,
      convert(body, options, context) {
        disableMemorySaverMode()
        // The local user blocks no other client, and starting a thread takes longer than converting the page.
        return (context.clientId ? convertLight : inlineExecutors.light.convert)(body, options, context)
      },
    },
    heavy: {
      concurrency,
      async convert(body, options, context) {
        if (body.length <= HUGE_DOCUMENT_BYTES) return convertHeavy(body, options, context)
        using _memorySaverMode = enableMemorySaverMode()
        return await convertHuge(body, options, context)
      },
    },
    query: { concurrency, queryPage: createPoolQueryRunner(pools.query) },
    close: async () => void (await Promise.all(Object.values(pools).map((pool) => pool.close()))),
  }
}

import type { ByteQuota } from '../core/byte-quota.ts'
import { PageError } from '../core/errors.ts'
import type { PlatformLimits } from '../core/limits.ts'
import type { Page } from '../core/page.ts'
import { createQueue, type Queue } from '../core/queue.ts'
import type { RequestContext } from '../core/request-context.ts'
import { PASS_PART } from '../core/suggestions.ts'
import { startTimeout } from '../core/timers.ts'
import { toBuffer } from '../core/to-buffer.ts'
import type { DocumentOptions, Format } from '../formats/formats.ts'
import type { QueryExecutor } from './query-executor.ts'

/** Plain data, so that it can be sent to a thread. */
export interface ConversionInput extends Omit<DocumentOptions, 'deadline'> {
  /** A document's bytes, or HTML that is already text. */
  body: Uint8Array | string
}

/** The entry point for conversion. It waits for a queue slot, and settles soon after the context's deadline. */
export type Converter = (input: ConversionInput, context: RequestContext) => Promise<Page>

export interface Executor {
  concurrency: number
  /** Stops, if possible, when the context's signal aborts. The returned Page shares no memory with `body`. */
  convert(body: Uint8Array | string, options: DocumentOptions, context: RequestContext): Promise<Page>
}

/** A platform's conversion executors. Light documents have their own, so they are never queued behind heavy ones. */
export interface Executors {
  light: Executor
  /** Must be able to run `concurrency + 1` conversions: the extra one is the speculative run. */
  heavy: Executor
  /** Absent on a platform without threads. */
  query?: QueryExecutor
  detectFormat(input: ConversionInput): Pick<Format, 'name' | 'signature'>
  close(): Promise<void>
}

/** A PDF conversion stops by itself at the deadline, and needs this long to return the converted pages. */
export const CONVERSION_GRACE_MS = 1000
const MAX_QUEUED_TASKS = 256
/** A light conversion moves to the heavy executor after this time. */
const LIGHT_TIMEOUT_MS = 3000
const MAX_LIGHT_TEXT_BYTES = 1_000_000
/** Most of a large web page is scripts and attributes, which are skipped, so its tag count predicts its cost. */
const LIGHT_HTML_LIMITS = { bytes: 6_000_000, tagCount: 40_000 }
const LESS_THAN = 0x3c
/** When the heavy executor is full, a binary document or text up to `bytes` gets a speculative run of at most `ms`. */
const SPECULATIVE_LIMITS = { bytes: 2_000_000, ms: 1000 }

const createPlatformSizeError = (maxBytes: number): PageError =>
  new PageError(
    'too_large',
    `The page exceeds this server's limit of ${maxBytes / 1_000_000} MB, which bounds memory use.`,
    {
      nextStep: ['Look for a smaller version, or use plainpage on Node or Vercel.', PASS_PART],
    },
  )

function isLightText(body: Uint8Array | string, formatName: string): boolean {
  if (body.length <= MAX_LIGHT_TEXT_BYTES) return true
  if (formatName !== 'html' || body.length > LIGHT_HTML_LIMITS.bytes) return false
  const buffer = typeof body === 'string' ? Buffer.from(body) : toBuffer(body)
  let offset = 0
  for (let tagCount = 0; tagCount <= LIGHT_HTML_LIMITS.tagCount; tagCount++) {
    offset = buffer.indexOf(LESS_THAN, offset) + 1
    if (offset === 0) return true
  }
  return false
}

export function createConverter(executors: Executors, bytesInFlight: ByteQuota, limits: PlatformLimits): Converter {
  const createExecutorQueue = (running: number): Queue =>
    createQueue({ running, perClient: Math.max(1, running - 1), waiting: MAX_QUEUED_TASKS })
  const heavyConcurrency = Math.min(executors.heavy.concurrency, limits.heavyConversions)
  const allowsSpeculativeRun = heavyConcurrency < limits.heavyConversions
  const queues = {
    light: createExecutorQueue(executors.light.concurrency),
    heavy: createExecutorQueue(heavyConcurrency),
    speculative: createExecutorQueue(1),
  }

  async function scheduleConversion(input: ConversionInput, context: RequestContext): Promise<Page> {
    const { body, ...options } = input
    const format = executors.detectFormat(input)
    // The size of a binary format such as PDF does not predict its conversion time.
    const isBinaryFormat = format.signature !== undefined
    if (!isBinaryFormat && body.length > limits.textBytes) throw createPlatformSizeError(limits.textBytes)
    const convertOnExecutor = (executor: Executor, taskContext: RequestContext): Promise<Page> =>
      executor.convert(body, { ...options, deadline: Date.now() + context.remainingMs }, taskContext)

    /**
     * Returns undefined after `timeoutMs`. It ignores cancellation by the caller, because aborting would terminate a
     * warm thread.
     */
    async function tryConvert(executor: Executor, timeoutMs: number): Promise<Page | undefined> {
      const timeoutController = new AbortController()
      using _timer = startTimeout(() => timeoutController.abort(), timeoutMs)
      try {
        const page = await convertOnExecutor(executor, context.withSignal(timeoutController.signal))
        return timeoutController.signal.aborted && page.partial ? undefined : page
      } catch (error) {
        if (!timeoutController.signal.aborted) throw error
        return undefined
      }
    }

    let page: Page | undefined
    if (!isBinaryFormat && isLightText(body, format.name)) {
      page = await queues.light(context, () => tryConvert(executors.light, LIGHT_TIMEOUT_MS))
    } else if (
      allowsSpeculativeRun &&
      !queues.heavy.hasFreeSlot(context) &&
      (isBinaryFormat || body.length <= SPECULATIVE_LIMITS.bytes)
    ) {
      page = await queues.speculative(context, async () =>
        queues.heavy.hasFreeSlot(context) ? undefined : tryConvert(executors.heavy, SPECULATIVE_LIMITS.ms),
      )
    }
    return page ?? queues.heavy(context, () => convertOnExecutor(executors.heavy, context))
  }

  return (input, context) =>
    context.run((timedContext) => {
      const conversionPromise = bytesInFlight(timedContext, (reserveBytes, endTransfer) => {
        // Downloads stay reserved while queued, or the queues could retain gigabytes. Supplied HTML was reserved with
        // the request body.
        if (typeof input.body !== 'string') reserveBytes(input.body.length)
        endTransfer()
        return scheduleConversion(input, timedContext)
      })
      context.keepAlive(conversionPromise.catch(() => {}))
      return conversionPromise
    }, CONVERSION_GRACE_MS)
}

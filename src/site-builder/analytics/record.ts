import { hash } from 'node:crypto'
import { appendFile } from 'node:fs/promises'
import { PageError } from '../../core/errors.ts'

export interface AnalyticsSettings {
  file: string
  redactQueries?: boolean
}

/** One line of the analytics file, as listed in PRIVACY.md. It contains no IP address, token or action argument. */
export interface CallRecord {
  ts: string
  tool: string
  client?: string
  transport: 'stdio' | 'http'
  auth: boolean
  query?: string
  pageId?: string
  pathPrefix?: string
  itemType?: string
  resultCount?: number
  /** For an action: whether its request was sent. */
  sent?: boolean
  ok: boolean
  /** The code alone, since a message can quote the caller. */
  error?: string
  durationMs: number
}

export interface Recorder {
  /** Never throws, and never makes a call wait for the disk. */
  record(call: CallRecord): void
  /** Resolves when all pending records are written or dropped. */
  flush(): Promise<void>
}

/** Further records are dropped while this many await a write. */
const MAX_PENDING_LINES = 10_000

const hashQuery = (query: string): string =>
  `sha256:${hash('sha256', query.normalize('NFKC').toLowerCase().trim().replace(/\s+/g, ' ')).slice(0, 12)}`

/** Throws at startup if `file` is not writable. A later write failure is logged once and does not fail calls. */
export async function openRecorder(
  { file, redactQueries }: AnalyticsSettings,
  logMessage: (line: string) => void,
): Promise<Recorder> {
  const appendText = (text: string): Promise<void> => appendFile(file, text, { mode: 0o600 })
  await appendText('').catch(({ code }: NodeJS.ErrnoException) => {
    throw new PageError('bad_argument', `Cannot write analytics to ${file} (${code}).`, { nextStep: 'Check the path.' })
  })
  const pendingRecords: CallRecord[] = []
  let writePromise = Promise.resolve()
  let hasFailed = false

  function serializeRecord({ query, ...call }: CallRecord): string {
    return `${JSON.stringify({ ...call, query: query && redactQueries ? hashQuery(query) : query })}\n`
  }

  async function writePendingRecords(): Promise<void> {
    const lines = pendingRecords.splice(0).map(serializeRecord)
    try {
      // A write that failed may have left half a line.
      await appendText((hasFailed ? '\n' : '') + lines.join(''))
      hasFailed = false
    } catch (error) {
      if (!hasFailed)
        logMessage(`Analytics are not being written to ${file} (${(error as NodeJS.ErrnoException).code}).`)
      hasFailed = true
    }
  }

  return {
    record(call) {
      if (pendingRecords.length >= MAX_PENDING_LINES) return
      pendingRecords.push(call)
      // The scheduled write also takes the records that are added before it starts.
      if (pendingRecords.length === 1) writePromise = writePromise.then(writePendingRecords)
    },
    flush: () => writePromise,
  }
}

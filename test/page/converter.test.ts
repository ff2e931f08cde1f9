import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createByteQuota } from '../../src/core/byte-quota.ts'
import { raceWithSignal } from '../../src/core/deadline.ts'
import { DEFAULT_LIMITS } from '../../src/core/limits.ts'
import { RequestContext } from '../../src/core/request-context.ts'
import { createConverter } from '../../src/page/converter.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())
const advanceTime = (ms = 0) => vi.advanceTimersByTimeAsync(ms)

/** Each mock document's `url` is its name and its conversion time in milliseconds. */
function createConverterFixture(limits = {}) {
  const startedJobs: string[] = []
  const createExecutor = (name: string) => ({
    concurrency: 2,
    convert(_body, { url }, { signal }) {
      startedJobs.push(`${name} ${url}`)
      return raceWithSignal(
        new Promise((resolve) => setTimeout(resolve, Number(url.split(' ')[1]), 'converted')),
        signal,
      )
    },
  })
  const executors = {
    light: createExecutor('light'),
    heavy: createExecutor('heavy'),
    detectFormat: ({ url }) =>
      url.startsWith('pdf') ? { name: 'pdf', signature: /%PDF/ } : { name: url.split(' ')[0] },
  }
  const mergedLimits = { ...DEFAULT_LIMITS, ...limits }
  const converter = createConverter(executors as never, createByteQuota(mergedLimits.bytesInFlight), mergedLimits)
  function convert(url: string, { bytes = 100, fill = ' ', client = 'a', timeoutMs = 60_000 } = {}) {
    const job = { outcome: undefined }
    converter(
      { url, body: Buffer.alloc(bytes, fill) },
      new RequestContext({ clientId: client }).withTimeout(timeoutMs),
    ).then(
      (outcome) => Object.assign(job, { outcome }),
      ({ code }) => Object.assign(job, { outcome: code }),
    )
    return job
  }
  return { convert, startedJobs }
}

test('a small page or a quick PDF does not wait behind long PDFs, even those of its own client', async () => {
  const { convert } = createConverterFixture()
  const longJobs = Array.from({ length: 4 }, () => convert('pdf 20000'))
  const pageJob = convert('html 10')
  await advanceTime(10)
  expect(pageJob.outcome).toBe('converted')
  await advanceTime(3000)
  const quickJob = convert('pdf 100')
  await advanceTime(100)
  expect(quickJob.outcome).toBe('converted')
  expect(longJobs[0].outcome).toBeUndefined()
  await advanceTime(40_000)
  expect(longJobs.map(({ outcome }) => outcome)).toEqual(['converted', 'converted', undefined, undefined])
})

test("one client's heavy documents leave a slot for another client", async () => {
  const { convert } = createConverterFixture()
  for (let index = 0; index < 4; index++) convert('html 50000', { bytes: 5_000_000, fill: '<p>' })
  const otherClientJob = convert('pdf 5000', { client: 'b' })
  await advanceTime(5000)
  expect(otherClientJob.outcome).toBe('converted')
})

test('a small page that converts slowly is moved to the heavy executor', async () => {
  const { convert, startedJobs } = createConverterFixture()
  const slowJob = convert('html 4000')
  await advanceTime(7000)
  expect(slowJob.outcome).toBe('converted')
  expect(startedJobs).toEqual(['light html 4000', 'heavy html 4000'])
})

test.each([
  ['light', 'html', 5_000_000, `<script>${'x'.repeat(1000)}</script>`],
  ['heavy', 'html', 1_100_000, '<p>Text'],
  ['heavy', 'html', 7_000_000, 'Text'],
  ['heavy', 'json', 1_100_000, '0,'],
])('the %s executor converts %s of %i bytes', async (expectedExecutor, format, bytes, fill) => {
  const { convert, startedJobs } = createConverterFixture()
  convert(`${format} 10`, { bytes, fill })
  await advanceTime(10)
  expect(startedJobs).toEqual([`${expectedExecutor} ${format} 10`])
})

test('a conversion ends within 1 s of its deadline and releases its slot', async () => {
  const { convert } = createConverterFixture()
  const timedOutJob = convert('pdf 1000000', { timeoutMs: 2000 })
  await advanceTime(3000)
  const nextJob = convert('pdf 5000')
  await advanceTime(5000)
  expect(timedOutJob.outcome).toBe('timeout')
  expect(nextJob.outcome).toBe('converted')
})

test('a download counts as bytes in flight until it is converted', async () => {
  const { convert } = createConverterFixture({ bytesInFlight: 1000 })
  const jobs = [convert('pdf 10000', { bytes: 500 })]
  await advanceTime(5000)
  jobs.push(convert('html 10', { bytes: 500 }))
  await advanceTime(5000)
  expect(jobs.map(({ outcome }) => outcome)).toEqual(['converted', 'busy'])
})

test('`heavyConversions: 1` serializes heavy conversions and disables speculative runs', async () => {
  const { startedJobs, convert } = createConverterFixture({ heavyConversions: 1 })
  convert('pdf1 500', { client: 'a' })
  convert('pdf2 500', { client: 'b' })
  await advanceTime(400)
  expect(startedJobs).toEqual(['heavy pdf1 500'])
  await advanceTime(200)
  expect(startedJobs).toEqual(['heavy pdf1 500', 'heavy pdf2 500'])
})

import { execFile } from 'node:child_process'
import { resolve } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { PageError } from '../../src/core/errors.ts'
import { RequestContext } from '../../src/core/request-context.ts'
import { convertDocument } from '../../src/formats/convert-document.ts'
import { createNodeServices } from '../../src/runtime/node-services.ts'
import { HUGE_DOCUMENT_BYTES } from '../../src/runtime/threads/v8-flags.ts'
import { createWorkerPools } from '../../src/runtime/threads/worker-pools.ts'
import { createLongPage, createSlowPdf } from '../support/hostile-documents.ts'
import { createArticleHtml, startSite } from '../support/site.ts'

const createThreadedServices = (heapMb?: number) =>
  createNodeServices({}, { executors: createWorkerPools(resolve('dist/thread.js'), heapMb) })
const services = createThreadedServices()
afterAll(services.close)
const createRemoteContext = (timeoutMs = 60_000) => new RequestContext({ clientId: 'a' }).withTimeout(timeoutMs)

test.each([
  ['light', createArticleHtml()],
  ['heavy', createLongPage(0.6)],
])('a %s page converted in a worker thread equals the inline result', async (_, body) => {
  const options = { url: 'https://a.test/' }
  const toJson = (page) => JSON.stringify(page)
  expect(toJson(await services.convert({ body, ...options }, createRemoteContext()))).toBe(
    toJson(await convertDocument(body, options)),
  )
})

test('querying a long page in a worker thread gives the same results and errors as inline', async () => {
  const page = await convertDocument(createLongPage(0.6), {})
  const runQuery = (request, context) =>
    services.queryPage(page, request, context).catch((error) => {
      if (!(error instanceof PageError)) throw error
      return { code: error.code, message: error.message }
    })
  const requests = [
    { queryName: 'body', options: { query: 'buoy 1z cables', defaultMaxLength: 2000 } },
    { queryName: 'body', options: { section: 'no such heading', defaultMaxLength: 2000 } },
    { queryName: 'find', options: { text: 'Chart 899' }, omittedPage: { ...page } },
    { queryName: 'navigation', options: { chunkLength: 100_000 } },
  ]
  for (const request of requests)
    expect(await runQuery(request, createRemoteContext())).toEqual(await runQuery(request, new RequestContext()))
  // The deadline and its grace period have both passed: only a worker thread can be terminated mid-query.
  const expiredQuery = services.queryPage({ ...page }, requests[0] as never, createRemoteContext(-1500))
  await expect(expiredQuery).rejects.toMatchObject({ code: 'timeout' })
})

test('a PageError from a worker thread keeps its code and next steps', async () => {
  const expected = await convertDocument(createArticleHtml(), { selector: '.none' }).catch((error) => error)
  const error = await services
    .convert({ body: createArticleHtml(), selector: '.none' }, createRemoteContext())
    .catch((error) => error)
  expect(error).toBeInstanceOf(PageError)
  expect(error).toMatchObject({ code: 'no_match', message: expected.message, next: expected.next })
})

test('a non-terminating conversion is aborted at its deadline, while small pages are still served', async () => {
  const completionOrder = []
  const nonTerminatingConversions = [1, 2, 3, 4].map(() =>
    services
      .convert({ body: createSlowPdf() }, createRemoteContext(1500))
      .catch(({ code }) => completionOrder.push(code)),
  )
  await services.convert({ body: createArticleHtml() }, createRemoteContext()).then(() => completionOrder.push('small'))
  await Promise.all(nonTerminatingConversions)
  expect(completionOrder[0]).toBe('small')
  for (const code of completionOrder.slice(1)) expect(code).toMatch(/timeout|too_large/)
  expect(completionOrder).toHaveLength(5)
})

test('a conversion is aborted at the heap limit, and the next conversion succeeds', async () => {
  const lowMemoryServices = createThreadedServices(32)
  onTestFinished(lowMemoryServices.close)
  await expect(lowMemoryServices.convert({ body: createLongPage(8) }, createRemoteContext())).rejects.toThrow(
    'more memory than the limit of 32 MB',
  )
  expect(
    (
      await lowMemoryServices.convert(
        { body: createArticleHtml(`<!--${' '.repeat(600_000)}-->`) },
        createRemoteContext(),
      )
    ).markdown,
  ).toContain('Tide')
})

test('the CLI starts no worker thread for a small file', async () => {
  const workerLoggerUrl = "data:text/javascript,process.on('worker', () => console.error('worker started'))"
  const args = ['--import', workerLoggerUrl, 'dist/cli.js', 'test/fixtures/page--article/input.html']
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args)
  expect(stdout.length).toBeGreaterThan(1000)
  expect(stderr).not.toContain('worker started')
})

describe('converting a huge page', () => {
  const flagLoggerUrl = `data:text/javascript,import v8 from 'node:v8'; import { syncBuiltinESMExports } from 'node:module';
    v8.setFlagsFromString = (flags) => console.error('V8 flags:', flags); syncBuiltinESMExports()`

  /** Runs Node with `args` and the URL of a huge page, and logs each V8 flag that it sets to stderr. */
  async function runWithHugePage(...args: string[]) {
    const site = await startSite({ '/': createArticleHtml(`<!--${'<'.repeat(HUGE_DOCUMENT_BYTES)}-->`) })
    onTestFinished(site.close)
    const env = { PLAINPAGE_ALLOW_HOSTS: site.host }
    return promisify(execFile)(process.execPath, ['--import', flagLoggerUrl, ...args, site.origin], { env })
  }

  test("sets no V8 flag in a library user's process", async () => {
    const script = `import { readPage } from './dist/index.js'
      console.log((await readPage(process.argv[1], { timeoutMs: 60_000 })).markdown)`
    const { stdout, stderr } = await runWithHugePage('--input-type=module', '-e', script)
    expect(stdout).toContain('Tide tables')
    expect(stderr).not.toContain('V8 flags')
  })

  test("enables and then disables memory-saver mode in the CLI's process", async () => {
    const { stderr } = await runWithHugePage('dist/cli.js', '--timeout-ms=60000')
    expect(stderr).toContain('V8 flags: --memory-saver-mode')
    expect(stderr).toContain('V8 flags: --no-memory-saver-mode')
  })
})

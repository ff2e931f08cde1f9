import { createHash } from 'node:crypto'
import { mkdtempDisposableSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createLocalCall } from '../../src/core/call.ts'
import { encodeDownload } from '../../src/page/download-record.ts'
import { createPageLoader } from '../../src/page/loader.ts'
import { createCrawlStore } from '../../src/site-builder/disk-store.ts'
import { createFakeServices } from '../support/fake-network.ts'
import { redisServer, startRedis } from '../support/redis.ts'
import { createArticleHtml } from '../support/site.ts'

const url = 'https://a.test/page'
const createHtmlResponse = (text: string, status = 200, headers = {}) =>
  new Response(text, { status, headers: { 'content-type': 'text/html', ...headers } })
const CHALLENGE_HTML = '<title>Just a moment...</title><h1>Checking your browser</h1><script src="/check.js"></script>'

/** The page's Markdown with its warnings, or the error's message. */
const loadTextOrError = (services, request = {}) =>
  services.loadPage({ url, ...request }, createLocalCall({})).then(
    ({ page, notes }) => [page.markdown, ...notes.map(({ text, warning }) => (warning ? text : ''))].join(' '),
    (error) => error.message,
  )

test.each([
  ['a bot challenge', () => createHtmlResponse(CHALLENGE_HTML), 'bot challenge', {}],
  ['a bot challenge under a selector', () => createHtmlResponse(CHALLENGE_HTML), 'bot challenge', { selector: 'main' }],
  ['an empty 200', () => createHtmlResponse('\ufeff \r\n'), 'empty body', {}],
  ['a 204', () => new Response(null, { status: 204 }), 'empty body', {}],
  ['a blank page', () => createHtmlResponse('<html><body></body></html>'), '', {}],
  ['a 202', () => createHtmlResponse(createArticleHtml('<p>Being made.</p>'), 202), 'HTTP 202', {}],
  ['a 206', () => createHtmlResponse(createArticleHtml(), 206, { 'content-range': 'bytes 0-99/900' }), 'cut off', {}],
  ['a damaged PDF', () => new Response('%PDF-1.7\n1 0 obj'), 'PDF', {}],
])('%s is reported and not cached', async (_, createFirstResponse, expectedText, request) => {
  let requestCount = 0
  const { services } = createFakeServices({
    [url]: () =>
      requestCount++ ? createHtmlResponse(createArticleHtml('<p>Good reading.</p>')) : createFirstResponse(),
  })
  expect(await loadTextOrError(services, request)).toContain(expectedText)
  expect(await loadTextOrError(services)).toContain('Good reading')
})

test('a 206 response that covers the entire body is accepted', async () => {
  const { services } = createFakeServices({
    [url]: () => createHtmlResponse(createArticleHtml(), 206, { 'content-range': 'bytes 0-899/900' }),
  })
  expect(await loadTextOrError(services)).toContain('Tide tables')
})

test.each([
  [404, 'HTTP 404'],
  [403, 'HTTP 403'],
  [502, 'Tide tables'],
])('after `fresh` receives HTTP %i, the next call returns %j', async (status, expected) => {
  let requestCount = 0
  const { services } = createFakeServices({
    [url]: () => (requestCount++ ? createHtmlResponse('', status) : createHtmlResponse(createArticleHtml())),
  })
  await loadTextOrError(services)
  expect(await loadTextOrError(services, { fresh: true })).toContain(`HTTP ${status}`)
  expect(await loadTextOrError(services)).toContain(expected)
})

describe.skipIf(!redisServer)('two instances with a shared Redis cache', () => {
  async function createTwoInstances(route) {
    const redis = await startRedis()
    onTestFinished(redis.close)
    return [1, 2].map(() => createFakeServices({ [url]: route }, redis.env).services)
  }

  test.each([
    ['a new version', () => createHtmlResponse(createArticleHtml('<p>Second.</p>')), 'Second', 2],
    [
      'a private version',
      () => createHtmlResponse(createArticleHtml('<p>Second.</p>'), 200, { 'cache-control': 'private' }),
      'Second',
      3,
    ],
    ['no page', () => createHtmlResponse('', 410), 'HTTP 410', 3],
  ])(
    "`fresh` on one instance invalidates the other's cache when it finds %s",
    async (_, createLaterResponse, expected, expectedRequestCount) => {
      let requestCount = 0
      const [firstInstance, secondInstance] = await createTwoInstances(() =>
        requestCount++ ? createLaterResponse() : createHtmlResponse(createArticleHtml()),
      )
      for (const services of [firstInstance, secondInstance]) await loadTextOrError(services)
      await loadTextOrError(firstInstance, { fresh: true })
      expect(await loadTextOrError(secondInstance)).toContain(expected)
      expect(requestCount).toBe(expectedRequestCount)
    },
  )

  test('a bot challenge received by one instance is not served to another from the shared cache', async () => {
    let requestCount = 0
    const [firstInstance, secondInstance] = await createTwoInstances(() =>
      createHtmlResponse(requestCount++ ? createArticleHtml() : CHALLENGE_HTML),
    )
    await loadTextOrError(firstInstance)
    expect(await loadTextOrError(secondInstance)).toContain('Tide tables')
  })
})

describe.each(['Redis', 'the disk cache'])('a download record in %s', (storeName) => {
  async function createStore() {
    if (storeName === 'Redis') {
      const redis = await startRedis()
      onTestFinished(redis.close)
      return createFakeServices({}, redis.env).services.store
    }
    const directory = mkdtempDisposableSync(join(tmpdir(), 'plainpage-cache-'))
    onTestFinished(directory.remove)
    return createCrawlStore({ PLAINPAGE_CACHE_DIR: directory.path })
  }

  /** The format that release 0.1.0 wrote: a line of JSON, then the bytes. */
  const encodeFormat2 = ({ bytes, ...header }) =>
    Buffer.concat([Buffer.from(`${JSON.stringify({ format: 2, ...header })}\n`), bytes])

  test.skipIf(storeName === 'Redis' && !redisServer).each([
    ['in the current format is a hit', encodeDownload, 'cached'],
    ['in format 2 is a miss', encodeFormat2, 'fetched'],
    ['without a header is a miss', ({ bytes }) => bytes, 'fetched'],
  ])('%s', async (_, encodeRecord, expectedText) => {
    const store = await createStore()
    const { services, clock } = createFakeServices({ [url]: () => new Response('fetched') })
    const bytes = Buffer.from('cached')
    const hash = createHash('sha256').update(bytes).digest('hex')
    await store.set(
      `download:${url}`,
      encodeRecord({ url, contentType: 'text/plain', capturedAt: clock.time, hash, bytes }),
      600,
    )
    const loadPage = createPageLoader({ ...services, store, maxTimeoutMs: 60_000 })
    expect((await loadPage({ url }, createLocalCall())).page.markdown).toBe(expectedText)
  })
})

test('a page that was cached as text only has its links and items for a later caller, without another download', async () => {
  let requestCount = 0
  const content = '<a href="/charts">Charts</a><script type="application/ld+json">{"@type":"Event"}</script>'
  const { services } = createFakeServices({
    [url]: () => {
      requestCount++
      return createHtmlResponse(createArticleHtml(content))
    },
  })
  const loadPage = async (request) => (await services.loadPage({ url, ...request }, createLocalCall({}))).page
  const textPage = await loadPage({ isTextOnly: true })
  expect(textPage).toMatchObject({ links: [], items: [] })
  const fullPage = await loadPage({})
  expect(fullPage.links).toContainEqual({ text: 'Charts', url: 'https://a.test/charts' })
  expect(fullPage).toMatchObject({ markdown: textPage.markdown, items: [{ type: 'Event' }] })
  expect(await loadPage({ isTextOnly: true })).toBe(fullPage)
  expect(requestCount).toBe(1)
})

import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createLocalCall } from '../../src/core/call.ts'
import { RequestContext } from '../../src/core/request-context.ts'
import { isPublicIpAddress } from '../../src/fetch/ip-address.ts'
import { createConnectionError } from '../../src/fetch/network-errors.ts'
import { readBytes } from '../../src/fetch/read-bytes.ts'
import { parseRobots } from '../../src/fetch/robots.ts'
import { parseUrl } from '../../src/fetch/url.ts'
import { createNodeNetwork } from '../../src/runtime/network/node-network.ts'
import { createFakeServices, PUBLIC_ADDRESS } from '../support/fake-network.ts'
import { startSite } from '../support/site.ts'

const url = new URL('https://a.test/page')
const robotsUrl = 'https://a.test/robots.txt'
const pageOptions = { purpose: 'page' } as const
const fetchUrl = (services, url, options) => services.fetcher.fetch(url, options, new RequestContext())

test('only global unicast addresses are public', () => {
  const nonPublicAddresses =
    '0.0.0.0 10.1.1.1 100.64.0.1 127.0.0.2 169.254.1.1 198.18.0.1 224.0.0.1 :: ::1 ::7f00:1 ::ffff:7f00:1 64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 4000::1'
  expect(nonPublicAddresses.split(' ').filter(isPublicIpAddress)).toEqual([])
  expect(isPublicIpAddress(PUBLIC_ADDRESS)).toBe(true)
  expect(isPublicIpAddress('2606:2800::1')).toBe(true)
})

test.each([' a.test/page\n', '<HTTPS://A.test/page>', 'a.test:443/page', '//a.test/page'])(
  'parses the URL %j',
  (rawUrl) => {
    expect(parseUrl(rawUrl).href).toBe(url.href)
  },
)

test('the error for an invalid URL quotes it without its credentials', () => {
  expect(() => parseUrl('https://user:secret@a b.test/')).toThrow('"…@a b.test/" is not a valid URL.')
})

test('rejects a redirect to a host with any private address, and reports an unresolvable host differently', async () => {
  const dns = { 'mixed.test': [PUBLIC_ADDRESS, '10.0.0.1'], 'none.test': [] }
  const { services, sentUrls } = createFakeServices(
    { [url.href]: () => Response.redirect('https://mixed.test/') },
    {},
    { dns },
  )
  await expect(fetchUrl(services, url, pageOptions)).rejects.toMatchObject({ code: 'not_allowed' })
  await expect(fetchUrl(services, new URL('https://none.test'), pageOptions)).rejects.toThrow('does not resolve')
  expect(sentUrls).toEqual([robotsUrl, url.href])
})

test('sends no request to the port of another protocol, even after a redirect', async () => {
  const { services, sentUrls } = createFakeServices({ [url.href]: () => Response.redirect('http://a.test:25/') })
  await expect(fetchUrl(services, url, pageOptions)).rejects.toThrow('Port 25 is reserved')
  expect(sentUrls).toEqual([robotsUrl, url.href])
})

test('on Node, the socket connects to the validated IP address without a DNS lookup', async () => {
  const site = await startSite({ '/': 'pinned' })
  onTestFinished(site.close)
  const request = { method: 'GET', headers: {}, signal: AbortSignal.timeout(20_000) }
  const { body } = await createNodeNetwork().send(`http://name.invalid:${site.port}/`, request, ['127.0.0.1'])
  expect(new TextDecoder().decode((await readBytes(body, 100, () => {})).bytes)).toBe('pinned')
})

test("reports an expired certificate without the platform's error message", () => {
  const error = new TypeError('fetch failed', { cause: { code: 'CERT_HAS_EXPIRED', message: '10.0.0.1' } })
  expect(createConnectionError(url, error).message).toBe('The TLS certificate of a.test has expired.')
})

test('matches robots.txt whatever the percent-encoding', () => {
  const robots = parseRobots(
    url.origin,
    'User-agent: PlainPage\nDisallow: /%7Ea\nDisallow: /b[\nAllow: /~a/ok\nCrawl-delay: 2\nSitemap: /map.xml',
  )
  for (const path of ['/~a', '/%7ea', '/b[1]']) expect(robots.isAllowed(new URL(path, url)), path).toBe(false)
  expect(robots.isAllowed(new URL('/~a/ok', url))).toBe(true)
  expect(robots).toMatchObject({ crawlDelaySeconds: 2, sitemaps: ['https://a.test/map.xml'] })
})

test('caches an unreachable robots.txt for only a few seconds', async () => {
  let status = 503
  const { services, clock } = createFakeServices({ [robotsUrl]: () => new Response('', { status }) })
  await expect(fetchUrl(services, url, pageOptions)).rejects.toThrow(/robots.txt.*503/)
  status = 403
  await expect(fetchUrl(services, url, pageOptions)).rejects.toThrow('503')
  clock.time += 6000
  expect((await fetchUrl(services, url, pageOptions)).status).toBe(404)
})

test('a crawl obeys robots.txt even with PLAINPAGE_IGNORE_ROBOTS', async () => {
  const { services } = createFakeServices(
    { [robotsUrl]: () => new Response('User-agent: *\nDisallow: /') },
    { PLAINPAGE_IGNORE_ROBOTS: 'true' },
  )
  expect((await fetchUrl(services, url, pageOptions)).status).toBe(404)
  await expect(fetchUrl(services, url, { purpose: 'crawl' })).rejects.toMatchObject({ code: 'robots' })
})

test('a single request sends no cookie and follows no redirect', async () => {
  const route = ({ headers }) =>
    new Response(Object.keys(headers).join(), { status: 302, headers: { location: '/next' } })
  const { services, sentUrls } = createFakeServices({ [url.href]: route })
  const { body } = await fetchUrl(services, url, { purpose: 'single', headers: { Cookie: 'a', 'X-App': 'b' } })
  expect(new TextDecoder().decode(body)).toBe('accept,accept-language,x-app,user-agent')
  expect(sentUrls).toEqual([url.href])
})

test('a host has one rate limit, which includes robots.txt requests', async () => {
  const { services } = createFakeServices({}, { PLAINPAGE_HOST_LIMIT: '2' })
  const onRequest = vi.fn()
  await fetchUrl(services, url, { ...pageOptions, onRequest })
  expect(onRequest).toHaveBeenCalledTimes(2)
  await expect(fetchUrl(services, new URL('http://a.test.:81/'), pageOptions)).rejects.toMatchObject({
    retryAfterSeconds: 60,
  })
})

test('fails with `busy` when the queue or byte quota is full, and then recovers', async () => {
  const pendingResolvers = []
  const routes = { [url.href]: () => new Promise<Response>((resolve) => pendingResolvers.push(resolve)) }
  const { services } = createFakeServices(
    routes,
    {},
    { limits: { runningDownloads: 1, waitingDownloads: 1, bytesInFlight: 5 } },
  )
  const [first, second, third] = [1, 2, 3].map(() => fetchUrl(services, url, pageOptions).catch((error) => error.code))
  expect(await third).toBe('busy')
  for (const body of ['too many bytes', 'fits'])
    (await vi.waitUntil(() => pendingResolvers.shift(), 20_000))(new Response(body))
  expect(await first).toBe('busy')
  expect((await second).status).toBe(200)
})

test.each([
  [{}, ')'],
  [{ PLAINPAGE_PUBLIC_URL: 'https://read.test/secret' }, '; +https://read.test)'],
  [{ PLAINPAGE_PUBLIC_URL: 'https://read.test', PLAINPAGE_CONTACT: 'ops@read.test' }, '; +ops@read.test)'],
])('with the settings %j, the User-Agent ends in %j', async (env, expectedSuffix) => {
  const { services } = createFakeServices({ [url.href]: ({ headers }) => new Response(headers['user-agent']) }, env)
  const { body } = await fetchUrl(services, url, pageOptions)
  expect(new TextDecoder().decode(body).replace(/^.*plainpage\/[\d.]+/, '')).toBe(expectedSuffix)
})

test.each([429, 403])("Vercel's bot challenge with HTTP %i is reported as a challenge", async (status) => {
  const headers = { 'x-vercel-mitigated': 'challenge' }
  const { services } = createFakeServices({ [url.href]: () => new Response('', { status, headers }) })
  await expect(services.loadPage({ url: url.href }, createLocalCall())).rejects.toThrow('bot challenge')
})

test('a GET is retried when the site closes a reused connection', async () => {
  const usedSockets = new Set()
  let closedCount = 0
  function handleRequest({ socket }, response) {
    if (!usedSockets.has(socket)) return void (usedSockets.add(socket) && response.end('High water'))
    closedCount++
    socket.destroy()
  }
  const site = await startSite({ '/': handleRequest })
  onTestFinished(site.close)
  const { services } = createFakeServices({}, { PLAINPAGE_ALLOW_HOSTS: site.host }, { network: createNodeNetwork() })
  const fetchHomePage = () => fetchUrl(services, new URL(site.origin), { purpose: 'resource' })
  await fetchHomePage()
  // Lets the transport return the connection to its pool.
  await setTimeout(50)
  expect((await fetchHomePage()).status).toBe(200)
  expect(closedCount).toBe(1)
})

test.each([
  ['a GET', { purpose: 'resource' }, 2],
  ['a POST', { purpose: 'resource', method: 'POST' }, 1],
  ["an action's GET", { purpose: 'single' }, 1],
])('if every connection is closed, %s with %j is sent %i times', async (_, options, expectedCount) => {
  const { services, sentUrls } = createFakeServices({ [url.href]: () => Promise.reject({ code: 'ECONNRESET' }) })
  await expect(fetchUrl(services, url, options)).rejects.toThrow('closed the connection')
  expect(sentUrls).toHaveLength(expectedCount)
})

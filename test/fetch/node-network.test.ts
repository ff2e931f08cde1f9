import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { promisify } from 'node:util'
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { createLocalCall } from '../../src/core/call.ts'
import { readBytes } from '../../src/fetch/read-bytes.ts'
import { createNodeNetwork } from '../../src/runtime/network/node-network.ts'
import { createNodeServices } from '../../src/runtime/node-services.ts'
import { createArticleHtml, createResponder, startSite } from '../support/site.ts'

const pageHtml = createArticleHtml(
  Array.from({ length: 3000 }, (_, index) => `<p>Gauge ${(index * 7919).toString(36)} on day ${index}.</p>`).join(''),
)
const loadMarkdown = async (services, url: string) =>
  (await services.loadPage({ url }, createLocalCall({}))).page.markdown

async function readFromHandler(handler) {
  const site = await startSite({ '/': handler })
  onTestFinished(site.close)
  return loadMarkdown(createNodeServices({ PLAINPAGE_ALLOW_HOSTS: site.host }), site.origin)
}
const createEncodedHandler = (encoding: string, body) =>
  createResponder(200, { 'content-type': 'text/html', 'content-encoding': encoding }, body)

describe.each([
  ['gzip', gzipSync(pageHtml)],
  ['X-Gzip', gzipSync(pageHtml)],
  ['br', brotliCompressSync(pageHtml, { params: { 1: 4 } })],
  ['zstd', zstdCompressSync(pageHtml)],
  ['deflate', deflateSync(pageHtml)],
  ['deflate', deflateRawSync(pageHtml)],
  ['deflate, gzip', gzipSync(deflateSync(pageHtml))],
])('a body in %s', (encoding, body) => {
  test('is decoded completely', async () =>
    expect(await readFromHandler(createEncodedHandler(encoding, body))).toContain('day 2999'))

  test('is rejected if truncated, even when the HTTP response is complete', async () => {
    await expect(readFromHandler(createEncodedHandler(encoding, body.subarray(0, body.length >> 1)))).rejects.toThrow(
      'cut off',
    )
  })
})

test('an unsupported Content-Encoding is reported, and an invalid one is ignored', async () => {
  await expect(readFromHandler(createEncodedHandler('compress', Buffer.from('1f9d900000', 'hex')))).rejects.toThrow(
    'cannot decode: compress',
  )
  expect(await readFromHandler(createEncodedHandler('UTF-8', pageHtml))).toContain('day 2999')
  await expect(readFromHandler(createEncodedHandler('gzip', ''))).rejects.toThrow('empty body')
})

test('a compressed body that exceeds the size limit closes its connection', async () => {
  let isClosed = false
  function sendOversizedBody(_, response) {
    response.on('close', () => {
      isClosed = true
    })
    response.writeHead(200, { 'content-encoding': 'gzip' }).write(gzipSync(Buffer.alloc(16_000_000)))
  }
  await expect(readFromHandler(sendOversizedBody)).rejects.toThrow('15 MB')
  await vi.waitUntil(() => isClosed, 20_000)
})

describe('the transport', () => {
  async function startTransport(handler) {
    const site = await startSite({ '/': handler })
    onTestFinished(site.close)
    const { send } = createNodeNetwork()
    return (request = {}) =>
      send(site.origin, { method: 'GET', headers: {}, signal: AbortSignal.timeout(20_000), ...request }, ['127.0.0.1'])
  }
  const readText = async ({ body }) => new TextDecoder().decode((await readBytes(body, 1000, () => {})).bytes)

  test('reuses a connection whose body was read and then cancelled', async () => {
    const sendRequest = await startTransport(({ socket }, response) => response.end(String(socket.remotePort)))
    const firstResponse = await sendRequest()
    const firstPort = await readText(firstResponse)
    await firstResponse.body.cancel()
    expect(await readText(await sendRequest())).toBe(firstPort)
  })

  test.each(['POST', 'DELETE'])('declares the length of a %s body', async (method) => {
    const sendRequest = await startTransport((request, response) => request.pipe(response))
    expect(await readText(await sendRequest({ method, body: Buffer.from('gauge=4') }))).toBe('gauge=4')
  })

  test('asks intermediate caches to revalidate only with `cache`', async () => {
    const sendRequest = await startTransport(({ headers }, response) => response.end(headers['cache-control']))
    expect(await readText(await sendRequest({ cache: 'no-store' }))).toBe('no-cache')
    expect(await readText(await sendRequest())).toBe('')
  })

  test('keeps repeated Set-Cookie headers separate', async () => {
    const cookies = ['a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT', 'b=2']
    const sendRequest = await startTransport(createResponder(200, { 'set-cookie': cookies }))
    expect((await sendRequest()).headers.getSetCookie()).toEqual(cookies)
  })

  test('closes the connection if the signal aborts during the body', async () => {
    const closed = Promise.withResolvers()
    const sendRequest = await startTransport((_, response) => response.on('close', closed.resolve).write('Part'))
    const controller = new AbortController()
    const textPromise = readText(await sendRequest({ signal: controller.signal }))
    controller.abort()
    await expect(textPromise).rejects.toThrow('cut off')
    await closed.promise
  })

  test.each([
    ['switches protocols', '101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: gauge\r\n\r\n', 'failed'],
    ['is shorter than its Content-Length', '200 OK\r\nContent-Length: 99\r\n\r\n<p>Part', 'cut off'],
    ['lacks its last chunk', '200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n', 'cut off'],
    ['has an invalid status line', 'OK\r\n\r\n', 'not valid HTTP'],
  ])('rejects a response that %s', async (_, rawResponse, expectedMessage) => {
    await expect(readFromHandler(({ socket }) => socket.end(`HTTP/1.1 ${rawResponse}`))).rejects.toThrow(
      expectedMessage,
    )
  })
})

describe('a proxy', () => {
  /** Starts a mock proxy that answers every HTTP request and rejects every CONNECT. DNS is stubbed. */
  async function startProxyFixture(env = {}, addresses: string[] = []) {
    const proxiedRequests = []
    const proxy = createServer((request, response) => {
      proxiedRequests.push(request.url)
      createResponder(
        200,
        { 'content-type': 'text/html', 'content-encoding': 'gzip' },
        gzipSync(createArticleHtml()),
      )(request, response)
    })
    proxy.on('connect', ({ url, headers }, socket) => {
      proxiedRequests.push(`${url} ${headers['proxy-authorization']}`)
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    })
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void proxy.close().closeAllConnections())
    const host = `127.0.0.1:${(proxy.address() as { port: number }).port}`
    const network = createNodeNetwork({ http_proxy: host, HTTPS_PROXY: `http://user:key@${host}`, ...env })
    return {
      proxiedRequests,
      services: createNodeServices({}, { network: { ...network, resolve: async () => addresses } }),
    }
  }

  test('receives requests, including those for hostnames that do not resolve locally', async () => {
    const { services, proxiedRequests } = await startProxyFixture()
    expect(await loadMarkdown(services, 'http://a.test/page')).toContain('Tide tables')
    await expect(loadMarkdown(services, 'https://a.test/')).rejects.toThrow('the proxy refused')
    expect(proxiedRequests).toEqual([
      'http://a.test/robots.txt',
      'http://a.test/page',
      `a.test:443 Basic ${btoa('user:key')}`,
    ])
  })

  test('is bypassed for hosts in NO_PROXY', async () => {
    const { services, proxiedRequests } = await startProxyFixture({ NO_PROXY: 'other.test, .a.test' })
    await expect(loadMarkdown(services, 'http://www.a.test/')).rejects.toThrow('DNS has no address')
    expect(proxiedRequests).toEqual([])
  })

  test.each([
    ['http://wiki/', []],
    ['http://wiki.internal/', []],
    ['http://a.test/', ['10.0.0.1']],
  ])('receives no request for the internal URL %s', async (url, addresses) => {
    const { services, proxiedRequests } = await startProxyFixture({}, addresses)
    await expect(loadMarkdown(services, url)).rejects.toMatchObject({ code: 'not_allowed' })
    expect(proxiedRequests).toEqual([])
  })

  test('is used only with `usesProxy`, and an invalid proxy URL is reported', () => {
    const env = { HTTPS_PROXY: 'ftp://proxy.test' }
    expect(() => createNodeServices(env)).not.toThrow()
    expect(() => createNodeServices(env, { usesProxy: true })).toThrow('HTTPS_PROXY must be')
  })
})

test('the command line obeys HTTP_PROXY', async () => {
  const proxy = await startSite({ 'http://a.test/page': createArticleHtml() })
  onTestFinished(proxy.close)
  // Stubs the lookup to fail without a DNS query, because only the proxy can resolve the hostname.
  const dnsStubUrl = `data:text/javascript,import dns from 'node:dns'; import { syncBuiltinESMExports as sync } from 'node:module';
    dns.promises.lookup = () => Promise.reject(new Error('no DNS')); sync()`
  const args = ['--import', dnsStubUrl, 'dist/cli.js', 'http://a.test/page']
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { HTTP_PROXY: proxy.origin } })
  expect(stdout).toContain('Tide tables')
})

import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { createLocalCall } from '../../src/core/call.ts'
import { parseSettings } from '../../src/core/settings.ts'
import { findInstalledBrowser } from '../../src/runtime/installed-browser.ts'
import { createWorkerBrowser } from '../../src/runtime/network/worker-network.ts'
import { createNodeServices } from '../../src/runtime/node-services.ts'
import { createProject } from '../site-builder/projects.ts'
import { chromium, createAppShell, createRenderScript } from '../support/chromium.ts'
import { createResponder, startSite } from '../support/site.ts'

const site = await startSite({
  '/': createAppShell(createRenderScript('2 + 2')),
  '/json/version': createResponder(429),
  '/socket': createResponder(429),
})
afterAll(site.close)

function loadShell(env, platform) {
  const services = createNodeServices({ PLAINPAGE_ALLOW_HOSTS: site.host, ...env }, platform)
  onTestFinished(services.close)
  return services.loadPage({ url: site.origin, timeoutMs: 60_000 }, createLocalCall())
}

test.each([
  ['linux', 'PATH', '', 'microsoft-edge'],
  ['win32', 'PROGRAMFILES', 'Programs', 'Programs (x86)/Microsoft/Edge/Application/msedge.exe'],
  ['win32', 'LOCALAPPDATA', '', 'Google/Chrome/Application/chrome.exe'],
  ['darwin', 'HOME', '', 'Applications/Google Chrome.app/Contents/MacOS/Google Chrome'],
] as const)('on %s, a browser is found through %s', (platform, variable, directory, path) => {
  const { root } = createProject({ [path]: 'executable' })
  expect(findInstalledBrowser({ [variable]: join(root, directory) }, platform)).toBe(join(root, path))
})

test.skipIf(!chromium)('an installed browser renders an app shell with no setting', { timeout: 90_000 }, async () => {
  expect((await loadShell({}, { discoversBrowser: true })).page.markdown).toContain('reads 4')
})

test.each([
  ['on a server', {}, {}],
  ['with PLAINPAGE_BROWSER=off', { PLAINPAGE_BROWSER: 'OFF' }, { discoversBrowser: true }],
])('an installed browser is not used %s', async (_, env, platform) => {
  expect((await loadShell(env, platform)).notes).toMatchObject([{ code: 'shell' }])
})

test('if the installed browser does not start, the page is returned with a warning', async () => {
  const { root } = createProject({ chromium: '#!/bin/sh\nexit 1' })
  chmodSync(join(root, 'chromium'), 0o755)
  vi.stubEnv('PATH', root)
  onTestFinished(() => void vi.unstubAllEnvs())
  const { notes } = await loadShell({}, { discoversBrowser: true })
  expect(notes).toMatchObject([{ text: expect.stringContaining('could not be started'), warning: true }])
})

test.each(['http', 'ws'])("a hosted browser's HTTP 429 over %s is reported as a rate limit", async (scheme) => {
  const env = { PLAINPAGE_BROWSER: `${scheme}://${site.host}/${scheme === 'ws' ? 'socket' : ''}` }
  await expect(loadShell(env, {})).rejects.toMatchObject({ code: 'rate_limited' })
})

test("HTTP 429 from a Worker's browser binding is reported as a rate limit, with its Retry-After", async () => {
  const binding = { fetch: async () => new Response(null, { status: 429, headers: { 'retry-after': '20' } }) }
  const connection = createWorkerBrowser(parseSettings({}), binding)?.connect(new AbortController().signal)
  await expect(connection).rejects.toMatchObject({ code: 'rate_limited', retryAfterSeconds: 20 })
})

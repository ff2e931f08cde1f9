import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { getCpuMs, getPeakMegabytes, stopProcess } from '../interfaces/processes.ts'
import { createCallBody, type ServerProcess, sendPost, startProcess, startServer } from '../load/harness.ts'
import { printTable } from '../measure.ts'
import type { BenchOptions } from '../run.ts'

const PAGE_COUNT = 250
const PEERS = ['mdream JS', 'Readability and turndown']
const IDLE_MS = 120_000
/** Over fewer pages, one major garbage collection in either server would dominate the ratio. */
const PAGES_AFTER_IDLE = 30
/** Lets the compiler threads finish, so that their time is counted. */
const SETTLE_MS = 500

type PageReader = (server: ServerProcess, pageIndex: number) => Promise<boolean>

/** The servers take turns on each page, so that noise affects them equally. */
async function compareFromStart(origin: string, readPage: PageReader): Promise<void> {
  const servers: Record<string, ServerProcess> = { plainpage: await startServer(origin) }
  for (const peer of PEERS) servers[peer] = await startProcess([process.execPath, 'bench/bare-server.ts', peer])
  const rows = Object.entries(servers).map(([name, server]) => ({ name, server, failureCount: 0 }))
  for (let pageIndex = 0; pageIndex < PAGE_COUNT; pageIndex++)
    for (const row of rows) if (!(await readPage(row.server, pageIndex))) row.failureCount++
  printTable(
    `Uncached calls from process start, over ${PAGE_COUNT} pages`,
    rows.map(({ name, server: { child }, failureCount }) => ({
      server: name,
      'CPU ms per call': getCpuMs(child.pid) / PAGE_COUNT,
      'times plainpage': getCpuMs(child.pid) / getCpuMs(servers.plainpage?.child.pid),
      'peak MB': Math.round(getPeakMegabytes(child.pid)),
      'failed calls': failureCount,
    })),
  )
  await Promise.all(rows.map(({ server }) => stopProcess(server.child)))
}

/** Two servers read the same pages, one before the idle period and one throughout it. Then both read new ones. */
async function compareAfterIdle(origin: string, readPage: PageReader): Promise<void> {
  const [idleServer, busyServer] = [await startServer(origin), await startServer(origin)]
  for (let pageIndex = 0; pageIndex < PAGE_COUNT; pageIndex++) await readPage(idleServer, pageIndex)
  for (let pageIndex = 0; pageIndex < PAGE_COUNT; pageIndex++)
    await Promise.all([readPage(busyServer, pageIndex), sleep(IDLE_MS / PAGE_COUNT)])
  const servers = [idleServer, busyServer]
  const startCpuMs = servers.map(({ child }) => getCpuMs(child.pid))
  for (let pageIndex = PAGE_COUNT; pageIndex < PAGE_COUNT + PAGES_AFTER_IDLE; pageIndex++)
    for (const server of servers) await readPage(server, pageIndex)
  await sleep(SETTLE_MS)
  const [idleMs = 0, busyMs = 0] = servers.map(
    ({ child }, index) => (getCpuMs(child.pid) - (startCpuMs[index] as number)) / PAGES_AFTER_IDLE,
  )
  printTable(`CPU ms per call, over the first ${PAGES_AFTER_IDLE} pages after ${IDLE_MS / 1000} idle seconds`, [
    { idle: idleMs, busy: busyMs, ratio: idleMs / busyMs },
  ])
  await Promise.all(servers.map(({ child }) => stopProcess(child)))
}

/** Measures the CPU time of the built server's process, in all its threads. Linux only. */
export async function runBenchmark({ readPages }: BenchOptions): Promise<void> {
  const pages = readPages()
  if (pages.length === 0) return console.log('\nThe server suite needs a directory of pages.')
  const site = createServer(({ url = '' }, response) => {
    // A modular stride shuffles the pages.
    const page = pages[(Number(url.slice(1)) * 7919) % pages.length]
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(page?.html)
  }).listen(0, '127.0.0.1')
  await once(site, 'listening')
  const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`
  const readPage: PageReader = ({ url }, pageIndex) => sendPost(url, createCallBody({ url: `${origin}/${pageIndex}` }))
  await compareFromStart(origin, readPage)
  await compareAfterIdle(origin, readPage)
  site.close().closeAllConnections()
}

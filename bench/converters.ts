// Benchmarks one converter in a separate process: `converters.ts NAME`, with the pages as JSON on stdin.
import { existsSync, readFileSync } from 'node:fs'
import { json } from 'node:stream/consumers'

type Convert = (html: string) => unknown

const MDREAM_WASM = new URL('../node_modules/mdream/wasm/mdream_edge_bg.wasm', import.meta.url)
// The specifiers are constants, so that type checking requires neither mdream nor a build.
const MDREAM = 'mdream/wasm'
const BUILD_ENTRY = '../dist/index.js'
const importBuild = (): Promise<typeof import('../src/index.ts')> => import(BUILD_ENTRY)
const url = 'https://example.com/page'

/** Each converter is configured for the same task: extract the main content and convert it to Markdown. */
export const CONVERTERS: Record<string, () => Promise<Convert>> = {
  async plainpage() {
    const { convertHtml } = await importBuild()
    return (html) => convertHtml(html, { url })
  },
  async 'plainpage, actdown'() {
    const { convertHtml } = await importBuild()
    return (html) => convertHtml(html, { url, format: 'actdown' })
  },
  async 'mdream JS'() {
    const { htmlToMarkdown } = await import('@mdream/js')
    const { withMinimalPreset } = await import('@mdream/js/preset/minimal')
    return (html) => htmlToMarkdown(html, withMinimalPreset({ origin: url }))
  },
  async 'mdream WASM'() {
    const wasm = await import(MDREAM)
    wasm.initSync({ module: readFileSync(MDREAM_WASM) })
    const filter = { exclude: ['nav', 'aside', 'footer', 'form', 'button', 'select', 'iframe'] }
    return (html) => wasm.htmlToMarkdown(html, { origin: url, plugins: { isolateMain: true, tailwind: true, filter } })
  },
  async 'Readability and turndown'() {
    const { parseHTML } = await import('linkedom')
    const { Readability } = await import('@mozilla/readability')
    const turndown = new (await import('turndown')).default()
    return (html) => turndown.turndown(new Readability(parseHTML(html).document).parse()?.content ?? '')
  },
  async Defuddle() {
    const { parseHTML } = await import('linkedom')
    const { Defuddle } = await import('defuddle/node')
    return (html) => Defuddle(parseHTML(html).document, url, { markdown: true, useAsync: false })
  },
}

/** mdream's native packages break `npm ci`, so it is measured only after `npm install --no-save mdream@1.7.2`. */
export const INSTALLED_CONVERTERS = Object.keys(CONVERTERS).filter(
  (name) => name !== 'mdream WASM' || existsSync(MDREAM_WASM),
)

export interface ConverterRun {
  cpuMs: number[]
}

if (process.argv[1] === import.meta.filename) {
  const name = process.argv[2] as string
  const convert = await (CONVERTERS[name] as () => Promise<Convert>)()
  const cpuMs: number[] = []
  for (const html of (await json(process.stdin)) as string[]) {
    const cpuUsageBefore = process.cpuUsage()
    try {
      await convert(html)
    } catch (error) {
      // If a third-party converter throws, its CPU time up to the error is still counted.
      if (name.startsWith('plainpage')) throw error
    }
    const { user, system } = process.cpuUsage(cpuUsageBefore)
    cpuMs.push((user + system) / 1000)
  }
  const converterRun: ConverterRun = { cpuMs }
  console.log(`\n${JSON.stringify(converterRun)}`)
}

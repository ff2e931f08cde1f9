import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createCrawlState } from '../../src/site/crawl-state.ts'
import { createSitePage } from '../../src/site/pages/site-page.ts'
import { searchPages } from '../../src/site/search-pages.ts'
import { Site } from '../../src/site/site.ts'

const ORIGIN = 'https://a.test/'
const FILLER = 'The office keeps its notes in order, and the pilots read them every week.\n\n'

/** `texts` maps each path to its page content, whose first line is the title. */
async function createSearchableSite(texts: Record<string, string>, kind: 'markdown' | 'text' = 'markdown') {
  const site = new Site(ORIGIN, createCrawlState(ORIGIN, 'folder', 0), { maxPages: 100, maxBytes: 1e8 })
  for (const [id, text] of Object.entries(texts)) {
    site.add(await createSitePage({ id, url: ORIGIN + id, title: text.split('\n')[0].replace('# ', ''), kind }, text))
  }
  const searchSite = (query: string) => searchPages(site, query, { limit: 10 }).results
  return { searchSite, searchIds: (query: string) => searchSite(query).map(({ id }) => id) }
}

test('ranks a title match above a heading match, and a heading match above a body match', async () => {
  const { searchIds } = await createSearchableSite({
    a: `# Notes\n\n${FILLER}## Spring\n\nMooring is hard in a wind.`,
    b: `# Guide\n\n${FILLER}## Mooring\n\nIt is hard in a wind.`,
    c: `# Mooring\n\n${FILLER}## Spring\n\nIt is hard in a wind.`,
    d: `# Other\n\n${FILLER}`,
  })
  expect(searchIds('mooring')).toEqual(['c', 'b', 'a'])
})

test('release notes with one template do not fill the results', async () => {
  const releaseNotes = [1, 2, 3, 4].map((minor) => [
    `release-3-${minor}`,
    `# Release 3.${minor}\n\n## Migration\n\nA new major version needs a migration, but 3.${minor} does not.`,
  ])
  const { searchIds } = await createSearchableSite({
    ...Object.fromEntries(releaseNotes),
    upgrading: `# Upgrading\n\nA new major version changes the format.\n\n${FILLER.repeat(9)}Copy the data to migrate it.`,
  })
  expect(searchIds('migrating to a new major version').slice(0, 2)).toContain('upgrading')
})

test('ranks terms in one passage above the same terms in distant passages', async () => {
  const { searchIds } = await createSearchableSite({
    apart: `# One\n\n${FILLER.repeat(5)}## A\n\nThe winch is old.\n\n${FILLER.repeat(9)}## B\n\nGrease is sold here.`,
    together: `# Two\n\n${FILLER.repeat(5)}## A\n\nGrease the winch when it is old.\n\n${FILLER.repeat(9)}## B\n\nIt is sold here.`,
  })
  expect(searchIds('how do I grease a winch?')).toEqual(['together', 'apart'])
})

test('matches a page by inbound link text, and ranks a table of contents below the page', async () => {
  const { searchIds } = await createSearchableSite({
    contents: '# Contents\n\n- [Tariff](dues)\n- [Tariff of the north quay](dues#north)\n- [Tides](tides)',
    dues: '# Dues\n\nEach boat pays by its length.',
    tides: `# Tides\n\n${FILLER}See the [tariff](dues) too.`,
  })
  expect(searchIds('tariff')).toContain('dues')
  expect(searchIds('tides')).toEqual(['tides', 'contents'])
})

test.each([
  ['a stem', 'dredg'],
  ['a prefix', 'navigat'],
  ['a typo', 'nagigation'],
  ['swapped letters', 'chanenl'],
  ['an identifier in parts', 'max depth'],
  ['an operator', '->>'],
  ['a flag', '-Z'],
  ['upper case', 'DREDGED'],
])('a query with %s matches the page', async (_, query) => {
  const { searchIds } = await createSearchableSite({
    other: `# Other\n\n${FILLER}Use \`->\` or \`-z\`.`,
    right: '# Works\n\nDredging keeps the channel open for navigation. Set `maxDepth` with `->>` or `-Z`.',
  })
  expect(searchIds(query)[0]).toBe('right')
})

test('stems German and segments Japanese', async () => {
  const germanSite = await createSearchableSite({
    a: '# Hafen\n\nDie Schiffe liegen in dem Hafen, und die Lotsen warten auf das Wasser.',
    b: '# Stadt\n\nDie Stadt ist nicht groß.',
  })
  expect(germanSite.searchIds('Lotse')).toEqual(['a'])
  const japaneseSite = await createSearchableSite({
    a: '# 港\n\n水先案内人は満潮を待っています。',
    b: '# 町\n\n町は大きくありません。',
  })
  expect(japaneseSite.searchSite('満潮')).toMatchObject([{ id: 'a', text: '水先案内人は満潮を待っています。' }])
})

test('a query with no indexed term returns no results', async () => {
  const { searchIds } = await createSearchableSite({ a: `# Notes\n\n${FILLER}` })
  for (const query of ['zebra', 'where is the zebra?', '???', 'constructor __proto__'])
    expect(searchIds(query)).toEqual([])
})

test('a snippet shows the match in a long paragraph, a nested list or plain text, without markup', async () => {
  const longParagraph = `${'Ébb and flöw 🌊 go on. '.repeat(400)}The **capstan** [turns](x). ${'So it goes. '.repeat(100)}`
  const { searchSite } = await createSearchableSite({
    a: `# A\n\n## Gear\n\n${longParagraph}`,
    b: `# B\n\n- One\n  - Two\n\n    ${FILLER.repeat(1)}${`    ${FILLER}`.repeat(8)}    The *bollard* holds.`,
  })
  expect(searchSite('capstan')[0]).toMatchObject({
    section: 'Gear',
    text: expect.stringMatching(/^….*The capstan turns\. So/),
  })
  expect(searchSite('bollard')[0].text).toContain('The bollard holds.')
  expect((await createSearchableSite({ a: 'NOTES\n\nUse a_b_c *as* is.' }, 'text')).searchSite('a_b_c')[0].text).toBe(
    'Use a_b_c *as* is.',
  )
})

test('a million blank lines between two words do not stall a snippet', async () => {
  const { searchSite } = await createSearchableSite({
    a: `# A\n\n\`\`\`\ntide${'\n'.repeat(1_000_000)}capstan\n\`\`\``,
  })
  expect(searchSite('capstan')[0].text).toBe('capstan')
})

test('any word of any text is found, with a short and well-formed snippet', async () => {
  const noiseArbitrary = fc.array(
    fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('\n\n', '\r\n', '\n## ', '| a | b |\n', '\n- ', '**')),
    { maxLength: 40 },
  )
  await fc.assert(
    fc.asyncProperty(
      noiseArbitrary,
      noiseArbitrary,
      fc.string({ unit: 'grapheme' }),
      async (prefixParts, suffixParts, query) => {
        const { searchSite } = await createSearchableSite({
          a: `# A\n\nText ${prefixParts.join(' ')}\n\nThe capstan turns.\n\n${suffixParts.join(' ')}`,
        })
        const [{ text }] = searchSite('capstan')
        expect(text).toContain('capstan')
        expect(text.length).toBeLessThanOrEqual(360)
        expect(text.isWellFormed()).toBe(true)
        expect(searchSite(query).length).toBeLessThanOrEqual(1)
      },
    ),
    { seed: 5, numRuns: 200 },
  )
})

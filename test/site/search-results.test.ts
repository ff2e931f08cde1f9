import { describe, expect, test } from 'vitest'
import { convertHtml } from '../../src/formats/html/convert-html.ts'
import { createCrawlState } from '../../src/site/crawl-state.ts'
import { createSiteFromIndex, parseIndex, serializeIndex } from '../../src/site/index-format.ts'
import { toSitePage } from '../../src/site/pages/site-page.ts'
import { searchPages } from '../../src/site/search-pages.ts'
import { Site } from '../../src/site/site.ts'

const ORIGIN = 'https://a.test'
const createPageHtml = (title, body, { lang = 'en', head = '' } = {}) =>
  `<html lang="${lang}"><title>${title}</title>${head}<body><h1>${title}</h1>${body}`

/**
 * Returns a search function over the site after a round trip through a saved index, so the index must contain
 * everything that search needs.
 */
async function createSearchFunction(pages: Record<string, string>) {
  const site = new Site(`${ORIGIN}/`, createCrawlState(`${ORIGIN}/`, 'folder', 0), { maxPages: 100, maxBytes: 1e8 })
  for (const [path, html] of Object.entries(pages)) {
    const url = new URL(path, ORIGIN)
    site.add(await toSitePage(convertHtml(html, { url: url.href, selector: 'body' }), url, {}))
  }
  const reloadedSite = await createSiteFromIndex(parseIndex(serializeIndex(site)))
  return (query: string, options = {}) => searchPages(reloadedSite, query, { limit: 10, ...options })
}

const formatVariants = ({ results }) =>
  results.map(({ id, version, language }) => [id, version, language].join(' ').trim())

describe('a versioned and translated site', async () => {
  const englishHtml = createPageHtml('Install', '<p>Install the gauge with the wrench.</p>')
  const frenchHtml = createPageHtml('Installer', '<p>Il faut installer la jauge (gauge) avec une clé.</p>', {
    lang: 'fr',
  })
  const searchSite = await createSearchFunction({
    '/docs/1.0/install': createPageHtml('Install', '<p>Install the gauge with the wrench, and oil its sprocket.</p>'),
    '/docs/next/install': englishHtml,
    '/fr/docs/1.0/install': frenchHtml,
    '/fr/docs/install': frenchHtml,
    '/docs/install': englishHtml,
    '/docs/1.0/floats': createPageHtml('Floats', '<p>Floats are made of cork.</p>'),
  })

  test.each([
    ['install the gauge', {}, '/docs/install current en'],
    ['gauge', {}, '/docs/install current en'],
    ['installer la jauge', {}, '/fr/docs/install current fr'],
    ['wrench', { language: 'FR' }, '/fr/docs/install current fr'],
    ['gauge', { version: 'v1.0' }, '/docs/1.0/install 1.0 en'],
    ['gauge', { version: 'next', language: 'fr' }, '/docs/next/install next en'],
    ['gauge', { version: 'latest' }, '/docs/install current en'],
    ['gauge', { also: ['sprocket'] }, '/docs/install current en'],
    ['sprocket', {}, '/docs/1.0/install 1.0 en'],
    ['cork', {}, '/docs/1.0/floats 1.0 en'],
  ])('returns one page variant for "%s" with %j', (query, options, expectedVariant) => {
    expect(formatVariants(searchSite(query, options))).toEqual([expectedVariant])
  })

  test('lists available versions and languages, and rejects an unknown version', () => {
    expect(searchSite('gauge')).toMatchObject({ versions: ['current', '1.0', 'next'], languages: ['en', 'fr'] })
    expect(() => searchSite('gauge', { version: '7' })).toThrow('Available: current, 1.0, next.')
  })
})

test('hreflang groups translations with different URLs', async () => {
  const head =
    '<link rel="alternate" hreflang="en" href="/dues"><link rel="alternate" hreflang="de" href="/de/gebuehren">'
  const searchSite = await createSearchFunction({
    '/dues': createPageHtml('Dues', '<p>Each yacht pays.</p>', { head }),
    '/de/gebuehren': createPageHtml('Gebühren', '<p>Jede Yacht zahlt.</p>', { lang: 'de', head }),
  })
  expect(formatVariants(searchSite('yacht'))).toEqual(['/dues  en'])
})

test('path segments that only resemble versions or languages do not deduplicate pages', async () => {
  const searchSite = await createSearchFunction({
    '/guide/1/intro': createPageHtml('Tides', '<p>Read the gauge.</p>'),
    '/guide/2/intro': createPageHtml('Weirs', '<p>Clean the gauge.</p>'),
    '/sdk/next/start': createPageHtml('Next.js client', '<p>Render the gauge.</p>'),
    '/sdk/cs/start': createPageHtml('C# client', '<p>Call the gauge.</p>'),
    '/sdk/start': createPageHtml('All clients', '<p>Pick a gauge.</p>'),
  })
  const searchResult = searchSite('gauge')
  expect(searchResult.results.length).toBe(5)
  expect(searchResult.versions).toBeUndefined()
  expect(searchResult.languages).toBeUndefined()
})

describe('a search result', async () => {
  const searchSite = await createSearchFunction({
    '/weirs': createPageHtml('Weirs', '<h2 id="crest">Crest</h2><p>It stands above the datum.</p>'),
    '/locks': createPageHtml(
      'Locks',
      '<p>A sluice fills the chamber. The sluice lifts boats.</p><p>Grease each sluice.</p>',
    ),
    '/dues': createPageHtml('Dues', '<table><tr><th>Boat<th>Fee<tr><td>Punt<td>4<tr><td>Barge<td>9</table>'),
    '/index-of-terms': createPageHtml('Terms', '<ul><li>overflow, <a href="/weirs">Weirs</a></ul>'),
  })

  test('links to the section anchor, or else to a text fragment', () => {
    expect(searchSite('datum').results[0]).toMatchObject({ url: `${ORIGIN}/weirs`, link: `${ORIGIN}/weirs#crest` })
    expect(searchSite('chamber').results[0].link).toMatch(/\/locks#:~:text=\S*chamber/)
  })

  test('shows a matching table row with its header', () => {
    expect(searchSite('barge').results[0].text).toBe('[Boat | Fee] Barge | 9')
  })

  test('matches the text of a term-index entry that links to the page', () => {
    expect(searchSite('overflow').results.map(({ id }) => id)).toContain('/weirs')
  })

  test('omits `nearby` if no word near the matches is topical', async () => {
    const searchNotes = await createSearchFunction({
      '/a': createPageHtml('Pumps', '<p>Just check pumps on a daily basis, just as we do, just in case.</p>'),
    })
    expect(searchNotes('pumps warranty invoice').nearby).toBeUndefined()
  })

  test('suggests site terms in `nearby` for a weak match, and matches query variants in `also`', () => {
    expect(searchSite('lifts boats').nearby).toBeUndefined()
    expect(searchSite('elevator that raises boats').nearby).toContain('sluice')
    expect(searchSite('elevator')).toMatchObject({ results: [], nearby: expect.arrayContaining(['Weirs', 'Locks']) })
    expect(searchSite('elevator', { also: ['hoist', 'lifts boats'] }).results[0].id).toBe('/locks')
  })
})

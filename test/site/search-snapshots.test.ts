import { expect, test, vi } from 'vitest'
import { createSiteFromIndex, importIndex, parseIndex, serializeIndex } from '../../src/site/index-format.ts'
import { InboundLinkIndex } from '../../src/site/search/inbound-links.ts'
import { searchPages } from '../../src/site/search-pages.ts'
import { attachSearchSnapshots, createSearchSnapshots } from '../../src/site/search-snapshots.ts'
import { createSiteViews } from '../../src/site/site-provider.ts'

const PAGES = [
  { title: 'Tides', url: '/tides', text: '# Tides\n\nThe river has two tides. See [sluices](/locks).' },
  { title: 'Locks', url: '/locks', text: '# Locks\n\n| Name | max_depth |\n| --- | --- |\n| Écluse | 4 m |' },
  { title: 'Pay', url: '/pay', text: 'Wages on the river, at the [payroll](/locks).', visibility: 'private' },
]
const QUERIES = ['river', 'sluices', 'ecluse maxDepth', 'payroll', 'wages', 'tdies']

const createIndexJson = (pages: object[]) => JSON.stringify({ version: 2, url: 'https://harbour.test/', pages })
const loadViews = async (pages: object[]) =>
  createSiteViews(await createSiteFromIndex(parseIndex(createIndexJson(pages))))
const runQueries = (site: Parameters<typeof searchPages>[0]) =>
  QUERIES.map((query) => searchPages(site, query, { limit: 5 }))

test.each(['publicView', 'privateView'] as const)(
  'a restored %s gives the same results without indexing a page',
  async (view) => {
    const expected = runQueries((await loadViews(PAGES))[view])
    const views = attachSearchSnapshots(await loadViews(PAGES), await createSearchSnapshots(createIndexJson(PAGES)))
    using addLinks = vi.spyOn(InboundLinkIndex.prototype, 'add')
    expect(runQueries(views[view])).toEqual(expected)
    expect(addLinks).not.toHaveBeenCalled()
  },
)

test('private pages do not change the public search snapshot', async () => {
  const { publicView } = await createSearchSnapshots(createIndexJson(PAGES))
  expect(await createSearchSnapshots(createIndexJson(PAGES.slice(0, 2)))).toEqual({ publicView })
})

test("a bundle's index loads with the same hashes, without computing them", async () => {
  const { privateView } = await loadViews(PAGES)
  const index = parseIndex(serializeIndex(privateView, { isForBundle: true }))
  using digest = vi.spyOn(crypto.subtle, 'digest')
  const site = await createSiteFromIndex(index)
  expect(site.pages.getAll().map(({ hash }) => hash)).toEqual(privateView.pages.getAll().map(({ hash }) => hash))
  expect(digest).not.toHaveBeenCalled()
})

test('the hashes of a downloaded index are computed again', async () => {
  const { publicView } = await loadViews(PAGES.slice(0, 1))
  const expectedHash = publicView.pages.get('/tides')?.hash
  await importIndex(publicView, parseIndex(createIndexJson([{ ...PAGES[0], hash: 'stale' }])), publicView.siteUrl)
  expect(publicView.pages.getAll().map(({ hash }) => hash)).toEqual([expectedHash])
})

test('a search snapshot of other pages is ignored', async () => {
  const pages = [{ ...PAGES[0], text: 'Wages rise with the river.' }, ...PAGES.slice(1)]
  const views = attachSearchSnapshots(await loadViews(pages), await createSearchSnapshots(createIndexJson(PAGES)))
  expect(runQueries(views.publicView)).toEqual(runQueries((await loadViews(pages)).publicView))
})

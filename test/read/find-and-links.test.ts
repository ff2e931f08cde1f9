import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { findInPage } from '../../src/read/find.ts'
import { listLinks } from '../../src/read/links.ts'
import { createHtmlPage, fromMarkdown, repeatText } from './pages.ts'

describe('find', () => {
  const page = fromMarkdown(
    '# A\n\nCall \\_\\_init\\_\\_ on the **old** [mill](https://hidden.test)\nweir.\n\n# B\n\nIt’s ÉTÉ at 12 m.',
  )
  const findText = (text, options) => findInPage(page, { text, ...options }).text

  test.each(['__INIT__', 'old mill weir', "it's été"])('finds %j in the rendered text', (text) => {
    expect(findText(text)).toMatch(/^1 match /)
  })

  test.each(['hidden.test', '**', 'm.ll'])('does not find %j', (text) => {
    expect(findText(text)).toMatch(/^0 matches/)
  })

  test('gives the context and the section of a pattern', () => {
    expect(findText('\\d+ M', { regex: true })).toMatch(/In B \(s2\):\n- .*at «12 m»\. \(#:~:text=\S+12%20m\.\)$/)
  })

  test('shows a match in a table as its row under the columns, with empty cells', () => {
    const table = '| Port | Min | Max |\n| - | - | - |\n| Hull | 1 | 2 |\n| Old mill | | 7 |\n| a\\|b | mill | |'
    const { text } = findInPage({ ...fromMarkdown(table), url: undefined }, { text: 'mill' })
    expect(text.split('\n').slice(2)).toEqual([
      'Columns: | Port | Min | Max |',
      '- | Old «mill» |  | 7 |',
      '- | a\\|b | «mill» |  |',
    ])
  })

  test('shows only the context of a match in a very long table row', () => {
    const { text } = findInPage(fromMarkdown(`| A |\n| - |\n| ${'weir '.repeat(1000)}mill |`), { text: 'mill' })
    expect(text).toMatch(/^- …(?:weir ){10,16}«mill»/m)
  })

  test('reports the number of matches omitted by `limit`', () => {
    const { text } = findInPage(fromMarkdown(repeatText(50, (index) => `Gauge ${index}`)), { text: 'gauge', limit: 3 })
    expect(text).toMatch(/^50 matches for "gauge"; 3 shown, 47 left out/)
    expect(text.match(/«/g)).toHaveLength(3)
  })

  test('limits regex searches on a long line by elapsed time, or by count if the clock is frozen', () => {
    const runSearch = () => findInPage(fromMarkdown('ab '.repeat(10_000)), { text: 'a+', regex: true }).text
    const clockSpy = vi.spyOn(performance, 'now')
    onTestFinished(() => clockSpy.mockRestore())
    clockSpy.mockReturnValue(5).mockReturnValueOnce(0)
    expect(runSearch()).toMatch(/^10,000 matches/)
    clockSpy.mockReturnValue(9000).mockReturnValueOnce(0)
    expect(runSearch).toThrow(/too slow/)
    clockSpy.mockReturnValue(0)
    expect(runSearch).toThrow(/too slow/)
  })

  test('handles a backtracking-prone regex, and reports an invalid one', () => {
    expect(findInPage(fromMarkdown(`${'a'.repeat(5000)}!`), { text: '^(a+)+$', regex: true }).text).toMatch(
      /^0 matches/,
    )
    expect(() => findText('(', { regex: true })).toThrow(/not valid/)
    expect(() => findText('.{999}a{999}', { regex: true })).toThrow(/too large/)
    expect(() => findText(' ')).toThrow(/text must/)
  })
})

describe('links', () => {
  const page =
    createHtmlPage(`<nav><a href="#top">Top</a><a href="/a?utm_source=x&q=a%20b&fbclid=1">First [page]</a></nav>
    <p><a href="/a?q=a%20b">Again</a> <a href="https://example.test/b">B</a> <a href="https://other.test/">Other</a></p>`)

  test('lists deduplicated absolute URLs without tracking parameters, with fragment links last', () => {
    expect(listLinks(page).text.split('\n')).toEqual([
      '4 links.',
      '',
      '- [First \\[page\\]](https://www.example.test/a?q=a%20b)',
      '- [B](https://example.test/b)',
      '- [Other](https://other.test/)',
      '- [Top](https://www.example.test/docs/page#top)',
    ])
  })

  test('filters by any link text and by site, and reports the omitted count', () => {
    expect(listLinks(page, { contains: 'AGAIN' }).text).toMatch(/^1 of 4 links match\.\n\n- \[First/)
    expect(listLinks(page, { sameSite: true, limit: 1 }).text).toMatch(/^3 of 4 links match; 1 shown, 2 left out/)
  })
})

import { expect, test } from 'vitest'
import { parseInline } from '../../src/markdown/read/inline.ts'
import { parseSimpleInline } from '../../src/markdown/read/simple-inline.ts'

const FRAGMENTS = [
  ...'a|b1|é| | | |\n|\t|\u00a0|.|(|)|!|"|*|**|_|__|`|``|[|]|](u)|](u "t")|\\|~|&|amp;|#1;|<|>'.split('|'),
  ...['`c`', '`*[`', '[l](u_v?a&b)', ' *e* ', ' **s**', '_e_', '\\*', '\\`', 'x_y'],
]

/** A request for bare links bypasses the simple parser. */
const parseWithMarkdownIt = (source: string) => parseInline(source, undefined, () => [])

test('parses code, escapes, links and emphasis', () => {
  expect(parseSimpleInline('Set **max_size** \\* 2 in [`a.b` *now*](/x?a&b "Title")!')).toEqual({
    text: 'Set max_size * 2 in a.b now!',
    links: [{ text: 'a.b now', url: '/x?a&b' }],
  })
})

test('agrees with markdown-it on all generated content that it accepts', () => {
  let seed = 1
  const pickFragment = (): string => {
    seed = (seed * 48_271) % 2_147_483_647
    return FRAGMENTS[seed % FRAGMENTS.length] ?? ''
  }
  const sources = Array.from({ length: 50_000 }, (_, index) =>
    Array.from({ length: 2 + (index % 7) }, pickFragment).join(''),
  ).filter(parseSimpleInline)
  expect(sources.length).toBeGreaterThan(5000)
  expect(sources.map(parseSimpleInline)).toEqual(sources.map(parseWithMarkdownIt))
})

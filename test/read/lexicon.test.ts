import { expect, test } from 'vitest'
import { IntegerList } from '../../src/search/integer-list.ts'
import { ENGLISH } from '../../src/search/languages.ts'
import { Lexicon } from '../../src/search/lexicon.ts'
import { StringTable } from '../../src/search/string-table.ts'
import { extractWords } from '../../src/search/words.ts'

test.each([
  ['os.path, --force-with-lease. a__b _c d_', ['os.path', 'force-with-lease', 'a', 'b', 'c', 'd']],
  ['ﬁle e\u0301te\u0301 ３.５', ['file', 'été', '3.5']],
  ['𠮷田 😀 a.𠮷 b-😀c', ['𠮷田', 'a.𠮷', 'b', 'c']],
  ['a\ud842 𠮷', ['a', '𠮷']],
])('extracts the words of %j', (text, expected) => {
  expect(extractWords(text)).toEqual(expected)
})

test.each(['startTime', 'start_time', 'HTTPServer.v1.2', 'ÉtatCivil', '東京タワー', `${'a'.repeat(79)}_b`])(
  'a lexicon encodes %s as the terms that the tokenizer gives a query, with or without cached parts',
  (word) => {
    const lexicon = new Lexicon(ENGLISH)
    const termIds = lexicon.encodeText(word)
    expect(termIds).toEqual(lexicon.tokenizer.tokenizeWord(word).map((term) => lexicon.getTermId(term)))
    expect(lexicon.encodeText(word)).toEqual(termIds)
  },
)

test('a string table finds every key after it has grown, also as a range of a text', () => {
  const table = new StringTable()
  const keys = Array.from({ length: 5000 }, (_, index) => `key${index}`)
  const ids = keys.map((key) => table.addKey(key))
  expect(keys.map((key) => table.findId(`(${key})`, 1, key.length + 1))).toEqual(ids)
  expect(table.findId('key5000')).toBe(-1)
})

test('an integer list keeps its values when it grows', () => {
  const list = new IntegerList()
  const values = Array.from({ length: 5000 }, (_, index) => index * 7)
  for (const value of values) list.push(value)
  expect([...list.toArray()]).toEqual(values)
})

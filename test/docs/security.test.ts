import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LIMITS } from '../../src/formats/html/parse/limits.ts'

const manual = readFileSync('docs/security.md', 'utf8')
const citedTests = [...manual.matchAll(/\| `([\w/-]+)` ([^|]+?) +\|$/gm)].map(([, file, title]) => [file, title])

test('docs/security.md cites more than 30 tests', () => {
  expect(citedTests.length).toBeGreaterThan(30)
})

test.each(citedTests)('test/%s has "%s"', (file, title) => {
  expect(readFileSync(`test/${file}.test.ts`, 'utf8')).toContain(title)
})

test.each(Object.entries(LIMITS))('the limit of %s is documented', (_, { maxCount: limit }) => {
  const formattedLimit = limit >= 1e7 ? `${limit / 1e6} million` : limit.toLocaleString('en')
  expect(manual.split('## Limits')[1]).toContain(formattedLimit)
})

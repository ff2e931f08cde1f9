import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parse as parseYaml, stringify as stringifyYaml } from 'yaml'
import { parseJsonTree } from '../../src/data/parse-json.ts'
import { parseYamlTree } from '../../src/data/parse-yaml.ts'
import { formatPointer, resolvePointer } from '../../src/data/pointer.ts'
import { writeValue } from '../../src/data/write-node.ts'
import { openFile, repeatText } from './pages.ts'

const stations = Array.from({ length: 300 }, (_, index) => ({
  code: `S${index}`,
  name: { 7: 'Niger', 8: 'Nigeria', 9: 'Upper Niger' }[index] ?? `Station ${index}`,
  sensor: { model: 'float', offset: index * 3 },
}))
const openStations = () => openFile('stations.json', JSON.stringify({ updated: '2027-02-01', stations }))
const openServices = () =>
  openFile(
    'compose.yaml',
    `base: &base\n  restart: always\nservices:\n${repeatText(50, (index) => `  worker${index}:\n    <<: *base\n    image: ${index === 40 ? 'dredger' : 'pump'} # pinned\n`, '')}`,
  )

describe('outline', () => {
  test('lists keys with array lengths and the keys of array items', async () => {
    const { text } = await (await openStations()).readOutline()
    expect(text).toContain(
      '- /stations: array of 300 items\n- /stations/*: object with 3 keys\n- /stations/*/code: "S0"',
    )
  })

  test('labels the root apart from the empty key, and the label selects it', async () => {
    const file = await openFile('a.json', '{"": 1}')
    expect((await file.readOutline()).text).toContain('- (root): object with 1 key\n- /: 1')
    expect(JSON.parse((await file.read({ section: '(root)' })).text)).toEqual({ '': 1 })
  })

  test('samples a large map, and lists all of its keys for an explicit depth', async () => {
    const file = await openFile('a.yaml', `hosts:\n${repeatText(100, (index) => `  host${index}: up`, '\n')}`)
    expect((await file.readOutline()).text).toContain('object with 100 keys, 95 not listed')
    expect((await file.readOutline({ depth: 2 })).text).toContain('/hosts/host99')
  })
})

describe('section', () => {
  test.each(['/stations/7', '#/stations/7', 'stations/7', '/stations/7/'])('%s selects an item', async (section) => {
    expect(JSON.parse((await (await openStations()).read({ section })).text)).toEqual(stations[7])
  })

  test('returns numbers as written', async () => {
    const file = await openFile('a.json', '{"a/b": [12345678901234567890, 1.10]}')
    expect((await file.read({ section: '/a~1b' })).text).toBe('[\n  12345678901234567890,\n  1.10\n]')
  })

  test('that matches no key is an error with the nearest keys', async () => {
    await expect((await openStations()).read({ section: '/stations/7/nmae' })).rejects.toThrow(
      '3 keys: /stations/7/name,',
    )
  })

  test('that matches no index is an error with the range', async () => {
    await expect((await openStations()).read({ section: '/stations/300' })).rejects.toThrow('from 0 to 299')
  })

  test('follows YAML merge keys', async () => {
    expect((await (await openServices()).read({ section: '/services/worker3/restart' })).text).toBe('restart: always')
  })

  test.each([
    ['a.jsonl', '{"a":1}\r\n\r\n{"a":2}\r\n', '{"a":2}'],
    ['a.yaml', '---\na: 1\n---\na: 2\n---\n', 'a: 2'],
  ])('indexes the documents of %s', async (fileName, source, expected) => {
    expect((await (await openFile(fileName, source)).read({ section: '/1' })).text).toBe(expected)
  })

  test('keeps the comments of a configuration file', async () => {
    const file = await openFile('a.json', '/* a */ {"tide": {\n"height": 2, // metres\n},}')
    expect((await file.read({ query: 'height' })).text).toContain('"height": 2, // metres\n}')
  })

  test('applies to JSON that is served as plain text', async () => {
    expect((await (await openFile('a.json', '{"a":[1,2]}', 'text/plain')).read({ section: '/a/1' })).text).toBe('2')
  })

  const jsonValue = fc.jsonValue({ maxDepth: 4 }).map((value) => JSON.parse(JSON.stringify(value)))
  test.each([
    ['JSON', parseJsonTree, (value) => JSON.stringify(value, null, 2), JSON.parse],
    ['block YAML', parseYamlTree, (value) => stringifyYaml(value, { aliasDuplicateObjects: false }), parseYaml],
    [
      'flow YAML',
      parseYamlTree,
      (value) => stringifyYaml(value, { aliasDuplicateObjects: false, collectionStyle: 'flow' }),
      parseYaml,
    ],
  ])('of any container in %s parses to the same value', async (_, parseTree, stringify, parse) => {
    const property = fc.property(jsonValue, (value) => {
      const tree = parseTree(stringify({ items: [value, [value]], last: value }))
      for (let node = tree.root; node < tree.nodeCount; node++) {
        if (!tree.isContainer(node)) continue
        const pointer = formatPointer(tree, node)
        const names = pointer
          .split('/')
          .slice(1)
          .map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'))
        const expected = names.reduce((parent, name) => parent[name], { items: [value, [value]], last: value })
        const actual = parse(writeValue(tree, resolvePointer(tree, pointer)))
        const hasKey = tree.format === 'yaml' && tree.getKey(node) !== undefined
        expect(JSON.stringify(hasKey ? Object.values(actual)[0] : actual)).toBe(JSON.stringify(expected))
      }
    })
    await fc.assert(property, { seed: 26, numRuns: 100 })
  })
})

describe('query', () => {
  test('returns whole records with their pointers, and no prefix match beside exact ones', async () => {
    const { text, notes } = await (await openStations()).read({ query: 'Niger' })
    expect(text).toBe(
      '/stations/7\n{"code": "S7", "name": "Niger", "sensor": {"model": "float", "offset": 21}}\n\n' +
        '/stations/9\n{"code": "S9", "name": "Upper Niger", "sensor": {"model": "float", "offset": 27}}',
    )
    expect(notes[0]).toBe('2 of 2 matching records, best first.')
  })

  test('omits partial matches if a record has every term', async () => {
    expect((await (await openStations()).read({ query: 'Niger 27' })).text.match(/^\/.*/gm)).toEqual(['/stations/9'])
  })

  test('does not combine the terms of different records', async () => {
    const { notes } = await (await openStations()).read({ query: 'Nigeria S20' })
    expect(notes[0]).toContain('No record has all of the words.')
  })

  test('counts the records that do not fit', async () => {
    expect((await (await openStations()).read({ query: 'float', maxLength: 300 })).notes[0]).toMatch(
      /^3 of 300 matching/,
    )
  })

  test('returns a YAML record with its comment, and names the target of its alias', async () => {
    const { text, notes } = await (await openServices()).read({ query: 'dredger' })
    expect(text).toBe('/services/worker40\nworker40:\n  <<: *base\n  image: dredger # pinned')
    expect(notes).toContain('Aliases: *base is /base.')
  })

  test('returns the short members of a record that is too long, and counts them', async () => {
    const createFeature = (name) => ({ name, area: 12, outline: Array.from({ length: 5000 }, () => [1, 2]) })
    const file = await openFile('a.json', JSON.stringify([createFeature('Ash'), createFeature('Elm')]))
    expect((await file.read({ query: 'Elm' })).text).toBe('/1 (only 2 of its 3 keys)\n/1/name\n"Elm"\n/1/area\n12')
  })

  test('returns the matching part of a long string', async () => {
    const file = await openFile('a.json', JSON.stringify({ log: `${'calm water. '.repeat(2000)}An otter.` }))
    expect((await file.read({ query: 'otter', maxLength: 200 })).text).toMatch(
      /^\/log \(part of 24,009 characters\)\n.*otter/,
    )
  })
})

test('find shows a match as its record', async () => {
  expect((await (await openStations()).find({ text: 'nigeria' })).text).toContain(
    '/stations/8\n{"code": "S8", "name": "Nigeria"',
  )
})

describe('bad input', () => {
  test.each([
    ['a.json', '{"a": 1,\n"otter": }', 'JSON (expected a value in line 2)'],
    ['a.json', `${'['.repeat(600)}"otter"${']'.repeat(600)}`, 'JSON (nesting deeper than 500 levels'],
    ['a.yaml', 'a: [1\notter: 2', 'YAML ('],
  ])('%s that does not parse is searched as text, with the cause', async (fileName, source, cause) => {
    const { text, notes } = await (await openFile(fileName, source)).read({ query: 'otter' })
    expect(text).toContain('otter')
    expect(notes.at(-1)).toContain(cause)
  })

  test('an alias bomb is not expanded', async () => {
    const levels = repeatText(
      40,
      (index) => `l${index + 1}: &l${index + 1} {<<: [*l${index}, *l${index}], a: [*l${index}, *l${index}]}`,
      '\n',
    )
    const file = await openFile(
      'a.yaml',
      `openapi: 3.1.0\nl0: &l0 {name: otter}\n${levels}\nself: &self [*self]\npaths: {/a: {get: *l40}}`,
    )
    expect((await file.readOutline()).text).toContain('/l40')
    expect((await file.read({ query: 'otter' })).text).toBe('/l0\nl0: &l0 {name: otter}')
    await expect(file.read({ section: '/l40/missing' })).rejects.toThrow('No value matches')
  })
})

test('a YAML record keeps its indentation if lines end with a carriage return alone', async () => {
  const file = await openFile('a.yaml', 'ports:\r  - name: Dover\r    depth: 6\r  - name: Brest\r    depth: 4\r')
  expect((await file.read({ query: 'Brest' })).text).toBe('/ports/1\nname: Brest\ndepth: 4')
})

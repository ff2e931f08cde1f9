import { readdirSync, readFileSync } from 'node:fs'
import { join, posix, sep } from 'node:path'
import { expect, test } from 'vitest'

/** Ordered from top to bottom. A directory may import from its own layer and lower ones. See docs/architecture.md. */
const LAYERS = [
  ['.'],
  ['runtime', 'cli', 'http', 'mcp'],
  ['operations'],
  ['site-builder'],
  ['site'],
  ['page'],
  ['read'],
  ['openapi'],
  ['data'],
  ['search'],
  ['fetch', 'browser'],
  ['formats'],
  ['actdown'],
  ['markdown'],
  ['core', 'store'],
]
const NODE_ONLY_DIRECTORIES = ['runtime', 'cli', 'site-builder']
const MAX_FILES_PER_DIRECTORY = 34

const SOURCE_DIRECTORY = join(import.meta.dirname, '../src')
const files = readdirSync(SOURCE_DIRECTORY, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll(sep, '/'))
const imports = files.flatMap((file) =>
  [...readFileSync(join(SOURCE_DIRECTORY, file), 'utf8').matchAll(/\b(?:from |import[ (])'([^'\s]+)'/g)].map(
    ([, name]) => ({
      file,
      target: name.startsWith('.') ? posix.join(posix.dirname(file), name) : name,
      isRelative: name.startsWith('.'),
    }),
  ),
)
const internalImports = imports.filter(({ isRelative, target }) => isRelative && !target.startsWith('..'))

const getTopLevelDirectory = (file) => posix.dirname(file).split('/')[0]
const getLayerIndex = (file) => LAYERS.findIndex((layer) => layer.includes(getTopLevelDirectory(file)))
const formatImport = ({ file, target }) => `${file} imports ${target}`

test('every directory has a layer, and imports only from the same or lower layers', () => {
  expect(internalImports.length).toBeGreaterThan(files.length)
  expect(files.filter((file) => getLayerIndex(file) < 0)).toEqual([])
  expect(
    internalImports.filter(({ file, target }) => getLayerIndex(target) < getLayerIndex(file)).map(formatImport),
  ).toEqual([])
})

/** Returns the imports that form a cycle, or connect two cycles, among the modules that `getModule` maps files to. */
function findCyclicImports(getModule) {
  let edges = internalImports
    .map(({ file, target }) => ({ file: getModule(file), target: getModule(target) }))
    .filter(({ file, target }) => file !== target)
  // An edge can be part of a cycle only if its source has an incoming edge and its target has an outgoing edge.
  for (let previousEdgeCount = Infinity; edges.length < previousEdgeCount;) {
    previousEdgeCount = edges.length
    const importers = new Set(edges.map(({ file }) => file))
    const importedModules = new Set(edges.map(({ target }) => target))
    edges = edges.filter(({ file, target }) => importedModules.has(file) && importers.has(target))
  }
  return [...new Set(edges.map(formatImport))]
}

test('there are no import cycles between directories', () => {
  expect(findCyclicImports(posix.dirname)).toEqual([])
})

test('there are no import cycles between files, type-only imports included', () => {
  expect(findCyclicImports((file) => file)).toEqual([])
})

test('only Node-specific directories import node: modules', () => {
  const portableImports = imports.filter(({ file }) => !NODE_ONLY_DIRECTORIES.includes(getTopLevelDirectory(file)))
  expect(portableImports.filter(({ target }) => target.startsWith('node:')).map(formatImport)).toEqual([])
})

test('no directory has more than MAX_FILES_PER_DIRECTORY files', () => {
  const directories = files.map((file) => posix.dirname(file))
  const countFiles = (directory) => directories.filter((fileDirectory) => fileDirectory === directory).length
  expect([...new Set(directories)].filter((directory) => countFiles(directory) > MAX_FILES_PER_DIRECTORY)).toEqual([])
})

import { computeEditRatio } from '../core/edit-ratio.ts'
import { PageError } from '../core/errors.ts'
import { createStep, requestUserInput } from '../core/suggestions.ts'
import { decodePercentEncoding, formatCount, truncateLine } from '../core/text.ts'
import type { DataTree, NodeId } from './tree.ts'

export const MERGE_KEY = '<<'
/** Shown for the root, whose pointer is empty. `/` would be the pointer of the key "". */
export const ROOT_LABEL = '(root)'
const MAX_SUGGESTIONS = 8
/** Edit distance takes quadratic time, so only this many characters of a name are compared. */
const MAX_COMPARED_LENGTH = 100
const MAX_POINTER_LENGTH = 300

export const escapePointerToken = (name: string): string => name.replaceAll('~', '~0').replaceAll('/', '~1')

/** Returns the JSON Pointer (RFC 6901) of `node`. The root's is empty. */
export function formatPointer(tree: DataTree, node: NodeId): string {
  const parent = tree.getParent(node)
  return parent === undefined ? '' : `${formatPointer(tree, parent)}/${escapePointerToken(tree.getName(node))}`
}

/** The objects that a YAML merge key refers to, in order of precedence. */
export function getMergeSources(tree: DataTree, mergeNode: NodeId): NodeId[] {
  const sources = tree.isArray(mergeNode) ? [...tree.iterateChildren(mergeNode)] : [mergeNode]
  return sources.map((source) => tree.resolveAlias(source))
}

/** Follows aliases and merge keys. Of duplicate keys the last is used, as in `JSON.parse`. */
export function findChild(tree: DataTree, parent: NodeId, name: string): NodeId | undefined {
  const visitedNodes = new Set<NodeId>()
  const pendingNodes = [tree.resolveAlias(parent)]
  for (let node = pendingNodes.pop(); node !== undefined; node = pendingNodes.pop()) {
    if (visitedNodes.has(node)) continue
    visitedNodes.add(node)
    let match: NodeId | undefined
    for (const child of tree.iterateChildren(node)) {
      if (tree.getName(child) === name) match = child
      else if (tree.format === 'yaml' && tree.getKey(child) === MERGE_KEY)
        for (const source of getMergeSources(tree, child).reverse()) pendingNodes.push(source)
    }
    if (match !== undefined) return match
  }
  return undefined
}

/** Resolves a JSON Pointer, also in its URI fragment form or without the leading slash. Throws if nothing matches. */
export function resolvePointer(tree: DataTree, pointer: string): NodeId {
  const path = pointer.startsWith('#') ? decodePercentEncoding(pointer.slice(1)) : pointer
  const tokens = path === '' || path === ROOT_LABEL ? [] : path.replace(/^\//, '').split('/')
  let node = tree.root
  for (const [index, token] of tokens.entries()) {
    const name = token.replaceAll('~1', '/').replaceAll('~0', '~')
    const child = findChild(tree, node, name)
    const isTrailingSlash = token === '' && index === tokens.length - 1
    if (child === undefined && !isTrailingSlash) throw createNoMatchError(tree, tree.resolveAlias(node), name, pointer)
    node = child ?? node
  }
  return tree.resolveAlias(node)
}

/** Returns the `names` that are most similar to `requestedName`, best first. */
export function findNearestNames(names: Iterable<string>, requestedName: string): string[] {
  const normalizeName = (name: string): string => name.slice(0, MAX_COMPARED_LENGTH).toLowerCase()
  const requestedKey = normalizeName(requestedName)
  return Array.from(names, (name) => {
    const key = normalizeName(name)
    return { name, dissimilarity: computeEditRatio(key, requestedKey) - Number(key.includes(requestedKey)) }
  })
    .sort((a, b) => a.dissimilarity - b.dissimilarity)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => name)
}

function describeChildren(tree: DataTree, parent: NodeId, requestedName: string): string {
  const pointer = formatPointer(tree, parent)
  const label = truncateLine(pointer, MAX_POINTER_LENGTH) || 'The root'
  const childCount = tree.getChildCount(parent)
  if (childCount === 0) return `${label} has no keys or items.`
  if (tree.isArray(parent)) return `${label} has ${formatCount(childCount, 'item')}, from 0 to ${childCount - 1}.`
  const names = tree.iterateChildren(parent).map((child) => tree.getName(child))
  const pointers = findNearestNames(names, requestedName).map((name) =>
    truncateLine(`${pointer}/${escapePointerToken(name)}`, MAX_POINTER_LENGTH),
  )
  return `Nearest of ${formatCount(childCount, 'key')}: ${pointers.join(', ')}.`
}

function createNoMatchError(tree: DataTree, parent: NodeId, name: string, pointer: string): PageError {
  const message = `No value matches "${truncateLine(pointer, MAX_POINTER_LENGTH)}".`
  return new PageError('no_match', `${message} ${describeChildren(tree, parent, name)}`, {
    nextStep: [
      createStep('read a value', { section: requestUserInput('its JSON Pointer') }),
      createStep('search for it', {
        query: name === '*' ? requestUserInput('some words') : truncateLine(name),
        section: null,
      }),
    ],
  })
}

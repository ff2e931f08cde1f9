import { formatCount, formatInteger, truncateLine } from '../core/text.ts'
import { escapePointerToken, ROOT_LABEL } from './pointer.ts'
import { type DataTree, NODE_KINDS, type NodeId } from './tree.ts'

/** One line of the outline. It describes all `nodes`: those at the same path in each item of an array. */
interface OutlineEntry {
  pointer: string
  nodes: NodeId[]
  depth: number
  children: OutlineEntry[]
  omittedKeyCount: number
}

const MAX_LISTED_KEYS = 60
/** Applies when the caller specifies a depth. */
const MAX_EXPLICIT_KEYS = 500
/** A nested object with more than `MAX_LISTED_KEYS` keys is usually a map. A few of its keys show the form. */
const MAP_SAMPLE_SIZE = 5
const MAX_EXAMPLE_LENGTH = 40
const MAX_POINTER_LENGTH = 200

function formatRange(counts: number[], noun: string): string {
  const min = counts.reduce((a, b) => Math.min(a, b))
  const max = counts.reduce((a, b) => Math.max(a, b))
  return min === max ? formatCount(max, noun) : `${formatInteger(min)} to ${formatCount(max, noun)}`
}

function describeNodes(tree: DataTree, nodes: NodeId[]): string {
  const first = nodes.find((node) => tree.getText(node) !== 'null') ?? nodes[0] ?? 0
  if (!tree.isContainer(first)) {
    const text = truncateLine(tree.getText(first), MAX_EXAMPLE_LENGTH)
    return tree.getKind(first) === NODE_KINDS.string ? `"${text}"` : text
  }
  const counts = nodes
    .filter((node) => tree.getKind(node) === tree.getKind(first))
    .map((node) => tree.getChildCount(node))
  return tree.isArray(first) ? `array of ${formatRange(counts, 'item')}` : `object with ${formatRange(counts, 'key')}`
}

function formatEntry(tree: DataTree, { pointer, nodes, omittedKeyCount }: OutlineEntry): string {
  const omittedText = omittedKeyCount > 0 ? `, ${formatInteger(omittedKeyCount)} not listed` : ''
  return `- ${truncateLine(pointer, MAX_POINTER_LENGTH) || ROOT_LABEL}: ${describeNodes(tree, nodes)}${omittedText}`
}

/** Groups the children of the entry's nodes by key. All array items form one group. */
function expandEntry(tree: DataTree, entry: OutlineEntry, isExplicit: boolean): OutlineEntry {
  const groups = new Map<string | undefined, NodeId[]>()
  for (const node of entry.nodes)
    for (const child of tree.iterateChildren(node)) groups.getOrInsertComputed(tree.getKey(child), () => []).push(child)
  const isMap = groups.size > MAX_LISTED_KEYS && entry.depth > 0
  const defaultKeyCount = isMap ? MAP_SAMPLE_SIZE : MAX_LISTED_KEYS
  const children = groups
    .entries()
    .take(isExplicit ? MAX_EXPLICIT_KEYS : defaultKeyCount)
    .map(([key, nodes]) => ({
      pointer: `${entry.pointer}/${key === undefined ? '*' : escapePointerToken(key)}`,
      nodes,
      depth: entry.depth + Number(key !== undefined),
      children: [],
      omittedKeyCount: 0,
    }))
    .toArray()
  return { ...entry, children, omittedKeyCount: groups.size - children.length }
}

/** Lists the keys of `tree` breadth first, down to `maxDepth` levels of keys, while they fit in `maxLength`. */
export function listKeys(tree: DataTree, maxLength: number, maxDepth = Infinity): string {
  const root: OutlineEntry = { pointer: '', nodes: [tree.root], depth: 0, children: [], omittedKeyCount: 0 }
  const queue = [root]
  let remainingLength = maxLength
  let isComplete = true
  for (const entry of queue) {
    const expandedEntry = expandEntry(tree, entry, maxDepth !== Infinity)
    const length = expandedEntry.children.reduce((sum, child) => sum + formatEntry(tree, child).length + 1, 0)
    if (length > 0 && entry !== root && (entry.depth >= maxDepth || length > remainingLength)) {
      isComplete = false
      continue
    }
    remainingLength -= length
    Object.assign(entry, expandedEntry)
    queue.push(...entry.children)
  }
  const formatSubtree = (entry: OutlineEntry): string[] => [
    formatEntry(tree, entry),
    ...entry.children.flatMap(formatSubtree),
  ]
  const title = 'Keys (JSON Pointer: size or first value; * stands for an index from 0):'
  return [title, ...formatSubtree(root), ...(isComplete ? [] : ['\nDeeper keys are left out.'])].join('\n')
}

import { formatCount, type Span, truncateLine } from '../core/text.ts'
import { formatPointer, ROOT_LABEL } from './pointer.ts'
import type { DataTree, NodeId } from './tree.ts'

/** It often has the value's unit or meaning. */
const TRAILING_COMMENT = /[ \t]+#.*/y
const MAX_LISTED_ALIASES = 10
/** Bounds the backward search for a line break, since minified JSON has none. */
const MAX_INDENT = 1000
const MAX_POINTER_LENGTH = 300
/** Reserved for the count in the label of a shortened record. */
const COUNT_LABEL_LENGTH = 50

/** Returns the text of `span` without the indentation of its first line. */
function dedentSpan({ source, format }: DataTree, { start, end }: Span): string {
  const precedingText = source.slice(Math.max(0, start - MAX_INDENT), start)
  const linePrefix = precedingText.slice(precedingText.lastIndexOf('\n') + 1)
  // In YAML, the `- ` of a sequence item counts as indentation.
  const indent = linePrefix.search(format === 'yaml' ? /[^ -]|$/ : /[^ \t]|$/)
  return source
    .slice(start, end)
    .replaceAll('\r\n', '\n')
    .replace(new RegExp(`\\n[ \\t]{0,${indent}}`, 'g'), '\n')
    .trimEnd()
}

/** Returns the source text of `node`, as a valid document. In YAML it includes the key, which carries the anchor. */
export function writeValue(tree: DataTree, node: NodeId): string {
  const isUnkeyedYamlScalar = tree.format === 'yaml' && !tree.isContainer(node) && tree.getKey(node) === undefined
  if (isUnkeyedYamlScalar) return tree.getText(node)
  if (tree.format === 'json') return dedentSpan(tree, tree.getValueSpan(node))
  const { start, end } = tree.getMemberSpan(node)
  TRAILING_COMMENT.lastIndex = end
  const comment = tree.source[end - 1] === '\n' ? '' : (TRAILING_COMMENT.exec(tree.source)?.[0] ?? '')
  return dedentSpan(tree, { start, end: end + comment.length })
}

/** A JSON string has no literal line break, so this changes no value. */
const joinJsonLines = (json: string): string => json.replace(/(,?)\r?\n\s*/g, (_, comma) => (comma ? ', ' : ''))

function writeCompactValue(tree: DataTree, node: NodeId): string {
  return tree.format === 'json' && !tree.hasComments ? joinJsonLines(writeValue(tree, node)) : writeValue(tree, node)
}

export const formatNodeLabel = (tree: DataTree, node: NodeId): string =>
  truncateLine(formatPointer(tree, node), MAX_POINTER_LENGTH) || ROOT_LABEL

/** Returns the pointer and the complete value of `node`, or undefined if they exceed `maxLength`. */
export function writeRecord(tree: DataTree, node: NodeId, maxLength: number): string | undefined {
  const text = `${formatNodeLabel(tree, node)}\n${writeCompactValue(tree, node)}`
  return text.length <= maxLength ? text : undefined
}

/**
 * Writes the part of `record` that fits in `maxLength`: `match` first, and then the record's other members. Each has
 * its own pointer. `shortenText` selects the part of a scalar to keep.
 */
export function writePartialRecord(
  tree: DataTree,
  { record, match }: { record: NodeId; match: NodeId },
  maxLength: number,
  shortenText: (text: string, maxLength: number) => string,
): string {
  const getAvailableLength = (node: NodeId): number =>
    Math.max(1, maxLength - formatNodeLabel(tree, node).length - COUNT_LABEL_LENGTH)
  const matchText = match === record ? undefined : writeRecord(tree, match, getAvailableLength(record))
  if (!matchText && !tree.isContainer(match)) {
    const text = tree.getText(match)
    const snippet = shortenText(text, getAvailableLength(match))
    return `${formatNodeLabel(tree, match)} (part of ${formatCount(text.length, 'character')})\n${snippet}`
  }
  const parent = matchText ? record : match
  const texts = matchText ? [matchText] : []
  let remainingLength = getAvailableLength(parent) - (matchText?.length ?? 0)
  let memberCount = 0
  for (const child of tree.iterateChildren(parent)) {
    const text =
      child === match || tree.getLength(child) > maxLength ? '' : writeRecord(tree, child, remainingLength - 1)
    if (text || child === match) memberCount++
    // An array is shown as a prefix without gaps.
    else if (tree.isArray(parent)) break
    if (!text) continue
    texts.push(text)
    remainingLength -= text.length + 1
  }
  const totalText = formatCount(tree.getChildCount(parent), tree.isArray(parent) ? 'item' : 'key')
  return [`${formatNodeLabel(tree, parent)} (only ${memberCount} of its ${totalText})`, ...texts].join('\n')
}

/** Returns a sentence with the target of each YAML alias in `nodes`, whose text shows only the alias's name. */
export function describeAliases(tree: DataTree, nodes: NodeId[]): string | undefined {
  const aliasByTarget = new Map<NodeId, NodeId>()
  for (const node of tree.aliasTargets.size > 0 ? nodes : []) {
    const end = tree.getSubtreeEnd(node)
    for (let descendant = node; descendant < end; descendant++) {
      const target = tree.resolveAlias(descendant)
      if (target < node) aliasByTarget.set(target, descendant)
    }
  }
  const descriptions = [...aliasByTarget]
    .slice(0, MAX_LISTED_ALIASES)
    .map(([target, alias]) => `${truncateLine(tree.getText(alias))} is ${formatNodeLabel(tree, target)}`)
  return descriptions.length > 0 ? `Aliases: ${descriptions.join(', ')}.` : undefined
}

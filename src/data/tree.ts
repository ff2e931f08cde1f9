import { assertNodeCount } from '../core/heap-limit.ts'
import type { Span } from '../core/text.ts'

/** The index of a node in its tree. Nodes are in document order, so a subtree is a range of indexes. */
export type NodeId = number

export const NODE_KINDS = { object: 0, array: 1, string: 2, literal: 3, alias: 4 } as const
export type NodeKind = (typeof NODE_KINDS)[keyof typeof NODE_KINDS]

/** Bounds the recursion of the functions that traverse a tree. */
export const MAX_DEPTH = 500
const FIELDS = { kind: 0, parent: 1, position: 2, keyStart: 3, start: 4, end: 5, subtreeEnd: 6, childCount: 7 } as const
const FIELD_COUNT = 8
/** The heap size of a node relative to a Markdown token. */
const NODE_WEIGHT = 0.5
const INITIAL_CAPACITY = 256
const GROWTH_FACTOR = 1.5

/**
 * The structure of a JSON or YAML text, as offsets into it. Values are returned as source text, because parsing and
 * serializing would round large numbers and drop comments.
 */
export class DataTree {
  readonly source: string
  readonly format: 'json' | 'yaml'
  /** The anchored node of each YAML alias. */
  readonly aliasTargets = new Map<NodeId, NodeId>()
  /** Decoded scalars, for those that differ from their source text without its quotes. */
  readonly decodedScalars = new Map<NodeId, string>()
  /** Set for JSON with comments, whose lines cannot be joined. */
  hasComments = false
  private readonly keys: (string | undefined)[] = []
  private fields = new Int32Array(INITIAL_CAPACITY * FIELD_COUNT)

  /** Node 0 is an array of the text's documents. */
  constructor(source: string, format: DataTree['format']) {
    this.source = source
    this.format = format
    this.addNode(NODE_KINDS.array, -1, 0)
  }

  /** The only document, or the array of documents in JSON Lines and multi-document YAML. */
  get root(): NodeId {
    return this.getChildCount(0) === 1 ? 1 : 0
  }

  get nodeCount(): number {
    return this.keys.length
  }

  addNode(kind: NodeKind, parent: NodeId, start: number, key?: string, keyStart = start): NodeId {
    const node = this.keys.push(key) - 1
    assertNodeCount(node, 'values', NODE_WEIGHT)
    if (node * FIELD_COUNT === this.fields.length) {
      const resizedFields = new Int32Array(Math.ceil(node * GROWTH_FACTOR) * FIELD_COUNT)
      resizedFields.set(this.fields)
      this.fields = resizedFields
    }
    const position = parent < 0 ? 0 : this.getChildCount(parent)
    if (parent >= 0) this.fields[parent * FIELD_COUNT + FIELDS.childCount] = position + 1
    const offset = node * FIELD_COUNT
    this.fields[offset + FIELDS.kind] = kind
    this.fields[offset + FIELDS.parent] = parent
    this.fields[offset + FIELDS.position] = position
    this.fields[offset + FIELDS.keyStart] = keyStart
    this.fields[offset + FIELDS.start] = start
    return node
  }

  /** Call after all descendants of `node` have been added. */
  closeNode(node: NodeId, end: number): void {
    this.fields[node * FIELD_COUNT + FIELDS.end] = end
    this.fields[node * FIELD_COUNT + FIELDS.subtreeEnd] = this.nodeCount
  }

  getKind(node: NodeId): NodeKind {
    return this.getField(node, FIELDS.kind) as NodeKind
  }

  isContainer(node: NodeId): boolean {
    return this.getKind(node) <= NODE_KINDS.array
  }

  isArray(node: NodeId): boolean {
    return this.getKind(node) === NODE_KINDS.array
  }

  getParent(node: NodeId): NodeId | undefined {
    return node === this.root ? undefined : this.getField(node, FIELDS.parent)
  }

  /** Undefined for an array element. */
  getKey(node: NodeId): string | undefined {
    return this.keys[node]
  }

  /** The key or array index. */
  getName(node: NodeId): string {
    return this.keys[node] ?? String(this.getField(node, FIELDS.position))
  }

  getValueSpan(node: NodeId): Span {
    return { start: this.getField(node, FIELDS.start), end: this.getField(node, FIELDS.end) }
  }

  /** The span of the value with its key. */
  getMemberSpan(node: NodeId): Span {
    return { start: this.getField(node, FIELDS.keyStart), end: this.getField(node, FIELDS.end) }
  }

  getLength(node: NodeId): number {
    return this.getField(node, FIELDS.end) - this.getField(node, FIELDS.start)
  }

  getChildCount(node: NodeId): number {
    return this.getField(node, FIELDS.childCount)
  }

  /** The first node after the descendants of `node`. */
  getSubtreeEnd(node: NodeId): NodeId {
    return this.getField(node, FIELDS.subtreeEnd)
  }

  *iterateChildren(node: NodeId): Generator<NodeId> {
    for (let child = node + 1; child < this.getSubtreeEnd(node); child = this.getSubtreeEnd(child)) yield child
  }

  /** The decoded text of a scalar. Empty for a container. */
  getText(node: NodeId): string {
    if (this.isContainer(node)) return ''
    const { start, end } = this.getValueSpan(node)
    const quoteLength = this.getKind(node) === NODE_KINDS.string ? 1 : 0
    return this.decodedScalars.get(node) ?? this.source.slice(start + quoteLength, end - quoteLength)
  }

  resolveAlias(node: NodeId): NodeId {
    return this.aliasTargets.get(node) ?? node
  }

  /** Returns the innermost node whose key or value contains `offset`. */
  findNodeAtOffset(offset: number): NodeId {
    let [low, high] = [this.root, this.nodeCount]
    while (low + 1 < high) {
      const middle = (low + high) >> 1
      if (this.getField(middle, FIELDS.keyStart) <= offset) low = middle
      else high = middle
    }
    while (low !== this.root && this.getField(low, FIELDS.end) <= offset) low = this.getField(low, FIELDS.parent)
    return low
  }

  private getField(node: NodeId, field: number): number {
    return this.fields[node * FIELD_COUNT + field] ?? 0
  }
}

/** `offset` is the position of the error in `source`. */
export function createSyntaxError(reason: string, source: string, offset: number): SyntaxError {
  let lineNumber = 1
  for (let index = source.indexOf('\n'); index >= 0 && index < offset; index = source.indexOf('\n', index + 1))
    lineNumber++
  return new SyntaxError(`${reason} in line ${lineNumber}`)
}

import { assertWithinLimit, LIMITS } from '../parse/limits.ts'
import type { Node } from '../parse/tree.ts'

/**
 * Throws if the tree exceeds the nesting limit. Moving nodes can exceed the parser's limit, and traversals are
 * recursive.
 */
export function assertMaxDepth(node: Node, depth: number): void {
  assertWithinLimit(LIMITS.assembledNesting, depth)
  for (const child of node.children) assertMaxDepth(child, depth + 1)
}

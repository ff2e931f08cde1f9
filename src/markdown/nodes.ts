import { allocateElement, allocateTextNode } from './turndown-adapter.ts'

/** Kinds that always have `literalText` instead of children. Any other has it if its content is only text. */
type LiteralKind = 'PRE' | 'TT' | 'MATH' | 'DISPLAYMATH' | 'NOTEREF' | 'IMG' | 'RAW' | 'BATCH' | 'VERBATIM'
export type InlineStyleKind = 'A' | 'STRONG' | 'EM' | 'DEL' | 'TT'
export type TitleKind = `H${number}` | 'DT'
type BlockKind = 'P' | 'UL' | 'LI' | 'BLOCKQUOTE' | 'FOOTNOTE' | 'TABLE' | 'TR' | 'TD' | 'HR' | 'BODY'
export type NodeKind = LiteralKind | InlineStyleKind | TitleKind | BlockKind | 'BR'

/** Data that a rule needs in addition to the content. Plain properties are much faster than DOM attributes. */
export interface NodeAttributes {
  url?: string
  /** Alt text, a footnote label, a code block's language, or a heading's plain text. */
  label?: string
  /** A list item's bullet or number. `task` is the checkbox or letter that follows it. */
  marker?: string
  task?: string
  /** True if no blank line separates this block from the previous one. */
  isTight?: boolean
  isInCell?: boolean
  columnCount?: number
}

export interface OutputElement extends HTMLElement {
  kind: NodeKind
  /** Content that is already Markdown, code or a URL, and is not escaped. */
  literalText: string
  /** `startSentinelId` and `endSentinelId` are the ids of the offset sentinels to emit, or -1 for none. */
  nodeAttributes: NodeAttributes & Record<'childCount' | 'batchedLength' | 'startSentinelId' | 'endSentinelId', number>
}

/**
 * Pools of rendered nodes for reuse. Creating a node costs linkedom a Map and a WeakMap entry, which was a third of the
 * writer's time and most of its allocations.
 */
const elementPool: OutputElement[] = []
const textNodePool: Text[] = []
const MAX_POOL_SIZE = 3000
const ELEMENT_NODE = 1
const NO_ATTRIBUTES: NodeAttributes = {}
function createAttributes({
  url,
  label,
  marker,
  task,
  isTight,
  isInCell,
  columnCount,
}: NodeAttributes): OutputElement['nodeAttributes'] {
  // Fixed property order, so that the rules stay monomorphic.
  return {
    childCount: 0,
    batchedLength: 0,
    url,
    label,
    marker,
    task,
    isTight,
    isInCell,
    columnCount,
    startSentinelId: -1,
    endSentinelId: -1,
  }
}

export function createOutputElement(kind: NodeKind, nodeAttributes = NO_ATTRIBUTES, literalText = ''): OutputElement {
  const output = elementPool.pop() ?? allocateElement({ kind, literalText, nodeAttributes: DEFAULT_ATTRIBUTES })
  output.kind = kind
  output.nodeAttributes = createAttributes(nodeAttributes)
  output.literalText = literalText
  return output
}

const DEFAULT_ATTRIBUTES = createAttributes(NO_ATTRIBUTES)

/**
 * Returns the nodes of `renderedElement` to the pools. Their text is cleared, because it would retain the page in
 * memory.
 */
export function recycleElement(renderedElement: OutputElement): void {
  renderedElement.remove()
  for (let child = renderedElement.firstChild; child; child = renderedElement.firstChild) {
    if (child.nodeType === ELEMENT_NODE) recycleElement(child as OutputElement)
    else {
      child.remove()
      child.nodeValue = ''
      if (textNodePool.length < MAX_POOL_SIZE) textNodePool.push(child as Text)
    }
  }
  renderedElement.nodeAttributes = DEFAULT_ATTRIBUTES
  renderedElement.literalText = ''
  if (elementPool.length < MAX_POOL_SIZE) elementPool.push(renderedElement)
}

export const getLastChild = (parent: OutputElement): OutputElement | null => parent.lastChild as OutputElement | null

export const isEmpty = (parent: OutputElement): boolean =>
  parent.firstChild === null && parent.literalText.trim() === ''

export function appendText(parent: OutputElement, text: string): void {
  const node = textNodePool.pop() ?? allocateTextNode()
  node.nodeValue = text
  parent.appendChild(node)
}

export const createImageElement = (url: string, alt: string): OutputElement =>
  createOutputElement('IMG', { label: alt }, url)

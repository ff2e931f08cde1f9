import type { ClassList } from './classes.ts'
import { HIDDEN_MASK } from './style-flags.ts'
import { getTagByName } from './tags.ts'
import type { TextBlock } from './text-blocks.ts'
import { createObjectArray, Node, type ReadonlyNode } from './tree.ts'

/** The members of a `ParsedDocument` that are used after normalization, as read-only types. */
export interface ReadonlyDocument {
  readonly root: ReadonlyNode
  readonly elementsById: ReadonlyMap<string, ReadonlyNode>
  readonly hiddenElements: readonly ReadonlyNode[]
  readonly toggles: readonly ReadonlyNode[]
  readonly fragmentLinks: readonly ReadonlyNode[]
  readonly svgMarkup: ReadonlyMap<ReadonlyNode, string>
  readonly classLists: ReadonlyMap<string, { readonly value: string; readonly nodes: readonly ReadonlyNode[] }>
  readonly microdata: readonly ReadonlyNode[]
  readonly clickableElements: readonly ReadonlyNode[]
  readonly controls: readonly (readonly [control: ReadonlyNode, form: ReadonlyNode | undefined])[]
  readonly language: string | undefined
  readonly eventHandlerCount: number
  readonly css: string
  readonly footnotes: ReadonlyMap<ReadonlyNode, ReadonlyNode>
  readonly footnoteLabels: ReadonlySet<string>
  readonly nestingDepth: number
  readonly blocks: TextBlock[]
  getElementsByTag(tag: string): readonly ReadonlyNode[]
}

/** A lightweight DOM tree with element indexes, so that later passes do not need to traverse the entire tree. */
export class ParsedDocument {
  /** Represents both `html` and `body`. Elements that belong in `head` are non-rendered wherever they occur. */
  readonly root = new Node(getTagByName('body'))
  readonly elementsById = new Map<string, Node>()
  readonly hiddenElements: Node[] = createObjectArray()
  /** Elements that expand or switch to another element: `aria-controls` and similar attributes. */
  readonly toggles: Node[] = createObjectArray()
  /** Elements whose role or class mentions tabs. */
  readonly tabCandidates: Node[] = createObjectArray()
  /** Links to an id in this page. */
  readonly fragmentLinks: Node[] = createObjectArray()
  /** Icons and other elements that represent content other than their text. */
  readonly placeholders: Node[] = createObjectArray()
  /** Elements whose `style` attribute or style rule defines grid columns, with its declarations. */
  readonly styledGrids = new Map<Node, string>()
  /** Tables defined by ARIA roles. */
  readonly ariaTables: Node[] = createObjectArray()
  /** The inner markup of each `svg` that has text or references a symbol. No nodes are created for it. */
  readonly svgMarkup = new Map<Node, string>()
  /** The inner markup of each `svg` that consists of shapes. */
  readonly svgShapes = new Map<Node, string>()
  /** Custom elements that may have their label in an attribute. */
  readonly disclosureElements: Node[] = createObjectArray()
  readonly classLists = new Map<string, ClassList>()
  readonly microdata: Node[] = createObjectArray()
  /** Elements with a click handler or a button's role. */
  readonly clickableElements: Node[] = createObjectArray()
  /**
   * Each control with the form that was open at its start tag, which is not its ancestor if the markup is misnested.
   */
  readonly controls: [control: Node, form: Node | undefined][] = createObjectArray()
  private readonly elementsByTag = new Map<string, Node[]>()
  language: string | undefined = undefined
  eventHandlerCount = 0
  /** The page's inline style sheets for screen media, without comments. */
  css = ''
  /** Maps each footnote reference to its definition. */
  readonly footnotes = new Map<Node, Node>()
  /** The footnote labels in use, which must be unique in the Markdown of a page and its nested documents. */
  footnoteLabels = new Set<string>()
  /** The number of enclosing documents: 0 for the page, 1 for its frames and embedded HTML. */
  nestingDepth = 0
  /** The text blocks of a page, including those of its frames. Empty for a nested document. */
  blocks: TextBlock[] = createObjectArray()

  /** Returns the elements with `tag` in document order. Only tags with the `INDEXED` flag are recorded. */
  getElementsByTag(tag: string): Node[] {
    return this.elementsByTag.get(tag) ?? []
  }

  /** Hides `node` for the reasons that its style flags declare. */
  markHidden(node: Node): void {
    if (!node.hidden) this.hiddenElements.push(node)
    node.visibility |= node.flags & HIDDEN_MASK
  }

  indexElement(node: Node): void {
    this.elementsByTag.getOrInsertComputed(node.tag, createObjectArray<Node>).push(node)
  }
}

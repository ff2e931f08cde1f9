import { createOutputElement } from '../../../markdown/nodes.ts'
import { MarkdownBuilder, type MarkdownOutput } from '../../../markdown/write/builder.ts'
import { writeOnSeparateLines } from '../../../markdown/write/structures.ts'
import { createNodeFilter } from '../classify/node-filter.ts'
import type { CardLinks, LayoutPlan, NodeLayout } from '../classify/output/layout-plan.ts'
import type { Selection } from '../classify/output/selection.ts'
import type { HtmlDocument } from '../document/read-html.ts'
import { isCodeBlockControl } from '../elements/code.ts'
import { createLayoutBoxCheck } from '../elements/layout-boxes.ts'
import { hasLayoutBox, isFlexOrGridContainer } from '../parse/classes.ts'
import { getShortText } from '../parse/siblings.ts'
import { BOLD, ITALIC, NORMAL_FONT, STRIKETHROUGH } from '../parse/style-flags.ts'
import { BLOCK, NON_RENDERED } from '../parse/tags.ts'
import { type Annotation, type ReadonlyNode, TEXT } from '../parse/tree.ts'
import { getElementHandler } from './handlers.ts'
import { extractFormula } from './math.ts'
import { writeBoldLine, writeButton, writeFootnote, writeTab } from './write-blocks.ts'
import { isNumberBoundary, writeCents, writeFormula, writeText } from './write-inline.ts'
import { CARD_FIELD_SEPARATOR, writeAttributeList, writePlannedContent } from './write-layout.ts'
import { writeEmbed } from './write-links.ts'
import type { HtmlTreeWriter, WriteOptions } from './writer.ts'

/** Traverses the selected tree once and holds the state shared by the element handlers. */
class TreeWriter implements HtmlTreeWriter {
  readonly document: HtmlDocument
  readonly isSelected: (node: ReadonlyNode) => boolean
  readonly plan: LayoutPlan
  readonly options: WriteOptions
  readonly builder: MarkdownBuilder
  readonly tableUsage = { cells: 0 }
  readonly writtenImageUrls = new Set<string>()
  card: CardLinks | undefined = undefined
  lastCardWithImage: CardLinks | undefined = undefined
  pendingHeadingUrl: string | undefined = undefined
  tabDepth = 0
  inAdmonition = false
  admonitionTitle: ReadonlyNode | undefined = undefined
  /** Whether the page's style rules give two adjacent nodes separate layout boxes. */
  private readonly hasSeparateBoxes: (parent: ReadonlyNode, previous: ReadonlyNode, next: ReadonlyNode) => boolean

  constructor(
    document: HtmlDocument,
    selection: Selection,
    plan: LayoutPlan,
    options: WriteOptions,
    builder: MarkdownBuilder,
  ) {
    this.document = document
    this.isSelected = createNodeFilter(selection, plan)
    this.plan = plan
    this.options = options
    this.builder = builder
    this.hasSeparateBoxes = createLayoutBoxCheck(document.document)
  }

  writeChildren(parent: ReadonlyNode): void {
    const layout = this.plan.getLayout(parent)
    if (layout) writePlannedContent(this, parent, layout)
    else this.writeChildNodes(parent)
  }

  writeChildNodes(parent: ReadonlyNode): void {
    const { children } = parent
    for (let index = 0; index < children.length; index++) {
      const child = children[index] as ReadonlyNode
      if (index > 0 && this.builder.line.endsInText && !this.plan.isBlock(child))
        this.markInlineBoundary(parent, children[index - 1] as ReadonlyNode, child)
      this.writeNode(child)
    }
  }

  writeBlock(node: ReadonlyNode): void {
    writeOnSeparateLines(this.builder, () => this.writeChildren(node))
  }

  /** Records a boundary where CSS separates adjacent elements that have no whitespace between them in the HTML. */
  private markInlineBoundary(parent: ReadonlyNode, previous: ReadonlyNode, next: ReadonlyNode): void {
    if (next.text[0] === ' ' || this.builder.hasStyle('TT') || this.plan.getLayout(next)?.hasSeparator) return
    if (isFlexOrGridContainer(parent) || hasLayoutBox(previous) || hasLayoutBox(next))
      this.builder.line.recordBoundary('box')
    if (isNumberBoundary(previous, next)) this.builder.line.recordBoundary('number')
    if (previous.tag === TEXT || next.tag === TEXT) return
    if (/[\p{L}\d]$/u.test(this.builder.line.trailingText) && this.hasSeparateBoxes(parent, previous, next))
      this.builder.line.recordBoundary('box')
    if (previous.tag === 'a' && next.tag === 'a' && previous.getAttribute('href') !== next.getAttribute('href'))
      this.builder.addSpace()
    else if (!this.builder.isInTitle && previous.className !== next.className)
      this.builder.line.recordBoundary('element')
    else if (previous.tag === 'span' && (next.tag === 'span' || this.plan.getLayout(next)?.display))
      this.builder.line.recordBoundary('phrase')
  }

  writeNode(node: ReadonlyNode): void {
    if (node.hidden || node.isRedundant) return
    const layout = this.plan.getLayout(node)
    if (layout) this.writePlannedNode(node, layout)
    else this.writeIfSelected(node)
  }

  private writePlannedNode(node: ReadonlyNode, layout: Readonly<NodeLayout>): void {
    const { builder, card } = this
    this.card = layout.card ?? card
    if (layout.hasSeparator) builder.addText(CARD_FIELD_SEPARATOR)
    if (layout.isOnSeparateLines) writeOnSeparateLines(builder, () => this.writeIfSelected(node))
    else this.writeIfSelected(node)
    this.card = card
    // The space replaces the line break that the element would have produced.
    if (layout.display === 'inline' && (node.flags & BLOCK || node.tag === 'br')) builder.addText(' ')
    if (layout.followingItems) writeAttributeList(this, layout.followingItems)
  }

  private writeIfSelected(node: ReadonlyNode): void {
    const { builder } = this
    if (!this.isSelected(node)) {
      if (this.plan.isBlock(node)) builder.endLine()
      return
    }
    if (node.tag === TEXT) {
      if (node.endBlock > node.firstBlock) builder.beginTextBlock(node.firstBlock)
      writeText(this, node)
      return
    }
    const formula = extractFormula(node)
    if (formula) writeFormula(this, formula)
    else if (!(node.flags & NON_RENDERED) && !isCodeBlockControl(node)) this.writeElement(node)
  }

  private writeElement(node: ReadonlyNode): void {
    if (node.id) this.builder.addAnchor(node.id)
    if (node.annotation) this.writeByAnnotation(node, node.annotation)
    else if (node === this.admonitionTitle) writeBoldLine(this, node)
    else if (node.flags & NORMAL_FONT && this.builder.hasStyle('STRONG'))
      this.builder.withoutBold(() => this.writeStyled(node, this.getInactiveStyles(node)))
    else if (node.flags & (STRIKETHROUGH | BOLD | ITALIC)) this.writeStyled(node, this.getInactiveStyles(node))
    else this.writeByTag(node)
  }

  /**
   * Returns the element's styles that are not already active. Each adds stack frames, and deep nesting leaves little
   * stack space.
   */
  private getInactiveStyles({ flags }: ReadonlyNode): number {
    const { builder } = this
    if (builder.hasStyle('TT')) return 0
    let styles = flags & (STRIKETHROUGH | BOLD | ITALIC)
    if (builder.isInTitle || builder.hasStyle('STRONG')) styles &= ~BOLD
    if (builder.isInTitle || builder.hasStyle('EM')) styles &= ~ITALIC
    if (builder.hasStyle('DEL')) styles &= ~STRIKETHROUGH
    return styles
  }

  /** Writes `node` inside the inline styles in the `styles` bit mask. */
  private writeStyled(node: ReadonlyNode, styles: number): void {
    if (styles === 0) this.writeByTag(node)
    else if (styles & STRIKETHROUGH) {
      const writeContent = (): void => this.writeStyled(node, styles & ~STRIKETHROUGH)
      // An old-price class may also be on the container of both prices.
      if (/price/i.test(node.className) && getShortText(node).match(/\d+(?:[.,]\d+)*/g)?.length !== 1) writeContent()
      else this.builder.withStyle({ name: 'DEL' }, writeContent)
    } else if (this.plan.isBlock(node) && node.tag !== 'p') this.writeByTag(node)
    else if (styles & BOLD) this.builder.withStyle({ name: 'STRONG' }, () => this.writeStyled(node, styles & ~BOLD))
    else this.builder.withStyle({ name: 'EM' }, () => this.writeByTag(node))
  }

  private writeByTag(node: ReadonlyNode): void {
    const isBlock = this.plan.isBlock(node)
    if (!isBlock && writeCents(this, node)) return
    const handler = getElementHandler(this, node)
    if (handler) handler(this, node)
    else if (isBlock) this.writeBlock(node)
    else this.writeChildren(node)
  }

  private writeByAnnotation(node: ReadonlyNode, annotation: Annotation): void {
    if (annotation.kind === 'tab') writeTab(this, node, annotation.label, () => this.writeByTag(node))
    else if (annotation.kind === 'footnote') writeFootnote(this, node, annotation.label)
    else if (annotation.kind === 'button') writeButton(this, node, annotation.purpose)
    else if (annotation.kind === 'embed') writeEmbed(this, annotation)
    else if (annotation.kind === 'footnote-reference') {
      const note = this.document.footnotes.get(node) ?? this.options.embeddedDocument?.footnotes.get(node)
      if (note && this.isSelected(note)) this.builder.addAtom(createOutputElement('NOTEREF', {}, annotation.label))
    } else this.writeByTag(node)
  }
}

/** Writes the content of `document` that each of `selections` includes, in that order, with the layout of `plan`. */
export function writeMarkdown(
  document: HtmlDocument,
  selections: Selection[],
  plan: LayoutPlan,
  options: WriteOptions,
): MarkdownOutput {
  const builder = new MarkdownBuilder(options.inserts)
  for (const selection of selections) {
    const writer = new TreeWriter(document, selection, plan, options, builder)
    const roots = selection.roots ?? [document.document.root]
    for (const root of options.embeddedDocument ? [...roots, options.embeddedDocument.root] : roots) {
      writer.writeNode(root)
      builder.endLine()
    }
  }
  return builder.buildMarkdown()
}

import { assertWithinLimit, LIMITS } from './limits.ts'
import { BLOCK, HEADING } from './tags.ts'
import { createObjectArray, type Node, type ReadonlyNode, TEXT } from './tree.ts'
import { VISIBLE } from './visibility.ts'

/** A run of text between two block boundaries: the unit of content selection. */
export interface TextBlock {
  /** The nearest block-level ancestor. */
  blockElement: ReadonlyNode
  /** The parent element of its first text node. */
  textParent: ReadonlyNode
  text: string
  characters: number
  linkCharacters: number
  links: number
  /** 1 if its first link is a same-page fragment link, otherwise 0. */
  isFragmentLink: number
  boldCharacters: number
  codeCharacters: number
  images: number
}

export const countBlockCharacters = (blocks: TextBlock[]): number =>
  blocks.reduce((sum, { characters }) => sum + characters, 0)

/** Whether `node` is a button whose label is not content: see normalize/buttons.ts. */
export const isUiButton = (node: ReadonlyNode): boolean => node.tag === 'button' && node.annotation?.kind !== 'button'

/** Returns the heading level (1 to 6) of a block, or 0 if it is not a heading. */
export function getHeadingLevel({ blockElement }: TextBlock): number {
  const heading = blockElement.flags & HEADING ? blockElement : blockElement.parent
  return heading && heading.flags & HEADING ? Number(heading.tag[1]) : 0
}

/** Whether a block starts a section. A heading that links to another page does not: it is the title of a card. */
export const isSectionHeading = ({ links, isFragmentLink }: TextBlock, level: number): boolean =>
  level > 0 && (links === 0 || isFragmentLink === 1)

class BlockSegmenter {
  readonly blocks: TextBlock[] = createObjectArray()
  private currentBlock: TextBlock | undefined = undefined
  private link: Node | undefined = undefined
  private countedLink: Node | undefined = undefined
  private boldDepth = 0
  private codeDepth = 0
  private pendingImageCount = 0

  visitNode(node: Node, blockElement: Node): void {
    const { blocks } = this
    const { tag, flags } = node
    const isBlock = (flags & BLOCK) !== 0 && (this.codeDepth === 0 || tag === 'pre')
    if (isBlock) this.currentBlock = undefined
    node.firstBlock = this.currentBlock ? blocks.length - 1 : blocks.length
    if (node.visibility !== VISIBLE || isUiButton(node)) {
      node.endBlock = blocks.length
      return
    }
    const outerLink = this.link
    const boldDelta = tag === 'b' || tag === 'strong' ? 1 : 0
    const codeDelta = tag === 'pre' || tag === 'code' ? 1 : 0
    if (tag === 'a' && node.hasAttribute('href')) this.link = node
    else if (tag === 'img') this.pendingImageCount++
    else if (tag === 'br' && this.currentBlock) this.currentBlock.text += ' '
    this.boldDepth += boldDelta
    this.codeDepth += codeDelta
    const nearestBlock = isBlock ? node : blockElement
    const { children } = node
    for (let index = 0; index < children.length; index++) {
      const child = children[index] as Node
      child.depth = node.depth + 1
      if (child.tag === TEXT) this.appendText(child, node, nearestBlock)
      else this.visitNode(child, nearestBlock)
    }
    this.boldDepth -= boldDelta
    this.codeDepth -= codeDelta
    this.link = outerLink
    node.endBlock = blocks.length
    if (isBlock) this.currentBlock = undefined
  }

  private appendText(node: Node, textParent: Node, blockElement: Node): void {
    const { length } = node.text.trim()
    if (length > 0 && !this.currentBlock) {
      this.currentBlock = {
        blockElement,
        textParent,
        text: '',
        characters: 0,
        linkCharacters: 0,
        links: 0,
        isFragmentLink: 0,
        boldCharacters: 0,
        codeCharacters: 0,
        images: this.pendingImageCount,
      }
      assertWithinLimit(LIMITS.textBlocks, this.blocks.push(this.currentBlock))
      this.pendingImageCount = 0
      this.countedLink = undefined
    }
    const block = this.currentBlock
    node.endBlock = this.blocks.length
    node.firstBlock = block ? node.endBlock - 1 : node.endBlock
    if (!block || node.hidden) return
    block.text += node.text
    block.characters += length
    if (this.boldDepth > 0) block.boldCharacters += length
    if (this.codeDepth > 0) block.codeCharacters += length
    if (!this.link || length === 0) return
    block.linkCharacters += length
    if (this.link === this.countedLink) return
    this.countedLink = this.link
    if (block.links++ === 0) block.isFragmentLink = this.link.hasFragmentHref() ? 1 : 0
  }
}

/** Segments the visible text into blocks and sets `firstBlock` and `endBlock` on every node. */
export function extractTextBlocks(root: Node): TextBlock[] {
  const segmenter = new BlockSegmenter()
  segmenter.visitNode(root, root)
  for (const block of segmenter.blocks) block.text = block.text.trim()
  return segmenter.blocks
}

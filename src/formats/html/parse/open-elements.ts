import { assertWithinLimit, countOperations, LIMITS } from './limits.ts'
import {
  BLOCK,
  ENDS_PARAGRAPH,
  FORMATTING,
  getTagByName,
  HEADING,
  PRESERVES_WHITESPACE,
  SCOPE,
  TABLE_PART,
  type Tag,
} from './tags.ts'
import { Node } from './tree.ts'

/**
 * Chromium's limit. As in Chromium, deeper elements become siblings, so pages that never close a `div` can be parsed.
 */
const MAX_TREE_DEPTH = 512
const TRANSPARENT_TO_ITEMS = new Set(['address', 'div', 'p'])
const ROW_GROUPS = new Set(['tbody', 'thead', 'tfoot'])

/** The stack of open elements, with the HTML standard's rules for omitted and misnested end tags. */
export class OpenElements {
  current: Node
  private readonly stack: Node[]
  private paragraphCount = 0
  private linkCount = 0
  private tableCount = 0
  private preformattedCount = 0
  private flattenedCount = 0
  /**
   * End tags without a matching open element since the last start tag, cached so that many of them take linear time.
   */
  private readonly unmatchedEndTags = new Set<string>()

  constructor(root: Node) {
    this.current = root
    this.stack = [root]
  }

  get preservesWhitespace(): boolean {
    return this.preformattedCount > 0
  }

  push(node: Node): void {
    this.stack.push(node)
    this.current = node
    this.updateCounts(node, 1)
    if (this.unmatchedEndTags.size > 0) this.unmatchedEndTags.clear()
  }

  /**
   * Closes the elements that the start tag implicitly ends. Returns false if a browser ignores the tag in this context.
   */
  generateImpliedEndTags({ name, flags }: Tag): boolean {
    countOperations(this.stack.length >> 2)
    if (flags & TABLE_PART) return this.prepareTableContext(name)
    if (name === 'li' || name === 'dd' || name === 'dt') this.closeItem(name)
    if (flags & ENDS_PARAGRAPH && this.paragraphCount > 0) this.closeInScope('p')
    if (flags & HEADING) {
      if (this.current.flags & HEADING) this.popToLength(this.stack.length - 1)
    } else if (name === 'a') {
      if (this.linkCount > 0) this.closeInline('a', FORMATTING)
    } else if (name === 'button') this.closeInScope(name)
    else if (name === 'table' && this.isInTableContext()) this.closeTablePart(name)
    else if (name === 'option' || name === 'optgroup') this.closeIfCurrent('option')
    else if (name === 'rt' || name === 'rp' || name === 'rb') this.closeIfCurrent('rt', 'rp', 'rb')
    if (this.stack.length >= MAX_TREE_DEPTH) {
      assertWithinLimit(LIMITS.nesting, MAX_TREE_DEPTH + ++this.flattenedCount)
      this.popToLength(this.stack.length - 1)
    }
    return true
  }

  close({ name, flags }: Tag): void {
    if (this.flattenedCount > 0 && this.stack.length < MAX_TREE_DEPTH) this.flattenedCount--
    else if (this.current.tag === name) this.popToLength(this.stack.length - 1)
    else if (!this.unmatchedEndTags.has(name) && !this.closeAncestor(name, flags)) this.unmatchedEndTags.add(name)
  }

  private closeAncestor(name: string, flags: number): boolean {
    countOperations(this.stack.length)
    if (flags & TABLE_PART || name === 'table' || name === 'template') return this.closeTablePart(name)
    if (flags & (BLOCK | SCOPE) || name === 'button' || name === 'noscript' || name === 'select') {
      // `</form>` closes only the form, not the elements that are still open inside it.
      return name === 'form' ? this.closeInline(name, FORMATTING) : this.closeInScope(name, flags & HEADING)
    }
    return this.closeInline(name, flags)
  }

  private closeInScope(name: string, matchingFlags = 0): boolean {
    for (let index = this.stack.length - 1; index > 0; index--) {
      const { tag, flags } = this.stack[index] as Node
      if (tag === name || flags & matchingFlags) return this.popToLength(index)
      if (flags & SCOPE || (name === 'p' && tag === 'button') || (name === 'li' && (tag === 'ul' || tag === 'ol')))
        break
    }
    return false
  }

  private closeInline(name: string, tagFlags: number): boolean {
    let crossesBlock = false
    for (let index = this.stack.length - 1; index > 0; index--) {
      const node = this.stack[index] as Node
      if (node.tag === name) {
        if (!crossesBlock) return this.popToLength(index)
        // The block stays open, but what follows it is no longer inside the formatting.
        this.stack.splice(index, 1)
        this.updateCounts(node, -1)
        return true
      }
      if (node.flags & SCOPE || (node.flags & BLOCK && !(tagFlags & FORMATTING))) break
      if (node.flags & BLOCK) crossesBlock = true
    }
    return false
  }

  private closeTablePart(name: string): boolean {
    for (let index = this.stack.length - 1; index > 0; index--) {
      const { tag } = this.stack[index] as Node
      if (tag === name) return this.popToLength(index)
      if (tag === 'template' || (tag === 'table' && name !== 'template')) break
    }
    return false
  }

  private closeItem(name: string): void {
    for (let index = this.stack.length - 1; index > 0; index--) {
      const { tag, flags } = this.stack[index] as Node
      if (name === 'li' ? tag === 'li' : tag === 'dd' || tag === 'dt') {
        this.popToLength(index)
        return
      }
      if (flags & (BLOCK | SCOPE) && !TRANSPARENT_TO_ITEMS.has(tag)) return
    }
  }

  private closeIfCurrent(...names: string[]): void {
    if (names.includes(this.current.tag)) this.popToLength(this.stack.length - 1)
  }

  private isInTableContext(): boolean {
    const { tag } = this.current
    return tag === 'table' || tag === 'tr' || ROW_GROUPS.has(tag)
  }

  private prepareTableContext(name: string): boolean {
    if (this.tableCount === 0) return false
    const isCell = name === 'td' || name === 'th'
    const isValidParent = (tag: string): boolean =>
      tag === 'table' ||
      tag === 'template' ||
      (isCell && tag === 'tr') ||
      ((isCell || name === 'tr') && ROW_GROUPS.has(tag))
    const index = this.stack.findLastIndex(({ tag }) => isValidParent(tag))
    // Tables cannot be flattened like other elements, and tree traversals are recursive.
    assertWithinLimit(LIMITS.tableNesting, this.tableCount)
    this.popToLength(index + 1)
    if ((isCell || name === 'tr') && this.current.tag === 'table') this.insertImpliedElement('tbody')
    if (isCell && this.current.tag !== 'tr') this.insertImpliedElement('tr')
    return true
  }

  private insertImpliedElement(name: string): void {
    this.push(this.current.append(new Node(getTagByName(name))))
  }

  private popToLength(length: number): true {
    while (this.stack.length > length) this.updateCounts(this.stack.pop() as Node, -1)
    this.current = this.stack[length - 1] as Node
    if (this.unmatchedEndTags.size > 0) this.unmatchedEndTags.clear()
    return true
  }

  private updateCounts({ tag, flags }: Node, delta: number): void {
    if (tag === 'p') this.paragraphCount += delta
    else if (tag === 'a') this.linkCount += delta
    else if (tag === 'table') this.tableCount += delta
    if (flags & PRESERVES_WHITESPACE) this.preformattedCount += delta
  }
}

import { Attributes } from './attributes.ts'
import { ClassList } from './classes.ts'
import { decodeText } from './entities.ts'
import { assertWithinLimit, LIMITS } from './limits.ts'
import { OpenElements } from './open-elements.ts'
import { ParsedDocument } from './parsed-document.ts'
import {
  ARIA_HIDDEN,
  DISPLAY_NONE,
  EXCLUSION_LABEL_PATTERN,
  HIDDEN_MASK,
  ICON,
  PLACEHOLDER,
  RATING_LABEL_PATTERN,
  TAB_CANDIDATE,
} from './style-flags.ts'
import { InlineStyles } from './styles.ts'
import { SvgFinder } from './svg.ts'
import { BLOCK, CONTROL, ENDS_PARAGRAPH, INDEXED, internLowerCase, RAW_TEXT, ROOT, type Tag, VOID } from './tags.ts'
import { type TokenSink, tokenize } from './tokenize.ts'
import { createTextNode, Node, TEXT } from './tree.ts'

const GRID_ROLES = new Set(['table', 'grid', 'treegrid'])
/** HTML tags that end an SVG whose end tag is missing. */
const SVG_BREAKOUT_TAGS = new Set(['b', 'br', 'em', 'i', 'img', 'span', 'strong'])

/** Custom elements that have a label and collapsible content, such as `sl-details`. */
const DISCLOSURE_TAG = /-(?:details|accordion|collaps|expan|disclosure)/

const PLACEHOLDER_END: Tag = { name: '#end-of-placeholder', flags: VOID }
const TOGGLE_ATTRIBUTES = ['aria-controls', 'aria-expanded', 'data-target', 'data-bs-target']
const [CHAR_CODE_C, CHAR_CODE_I, CHAR_CODE_O] = [...'cio'].map((letter) => letter.charCodeAt(0))
const RARE_ATTRIBUTES = [
  'style',
  'role',
  'hidden',
  'aria-hidden',
  'itemscope',
  'itemprop',
  'aria-label',
  'title',
  ...TOGGLE_ATTRIBUTES,
]
const toAttributeKey = (firstCharCode: number, length: number): number => firstCharCode * 100 + length
/**
 * Attribute names keyed by first character and length, so that the parser skips other attributes without reading them.
 */
const RARE_ATTRIBUTES_BY_KEY = Map.groupBy(RARE_ATTRIBUTES, (name) => toAttributeKey(name.charCodeAt(0), name.length))

const isSpace = (code: number): boolean => code === 32 || code === 10 || code === 9 || code === 13

function isBlank(html: string, start: number, end: number): boolean {
  for (let offset = start; offset < end; offset++) if (!isSpace(html.charCodeAt(offset))) return false
  return true
}

class TreeBuilder implements TokenSink {
  readonly document = new ParsedDocument()
  readonly attributes: Attributes
  private readonly html: string
  private readonly openElements = new OpenElements(this.document.root)
  private readonly styles = new InlineStyles()
  private form: Node | undefined = undefined
  private nodeCount = 0
  private svgDepth = 0
  private foreignObjectDepth = 0
  /** The `svg` whose start tag was read last. */
  private openedSvg: Node | undefined = undefined
  private readonly svgFinder: SvgFinder
  private mathDepth = 0

  constructor(html: string) {
    this.html = html
    this.attributes = new Attributes(html)
    this.svgFinder = new SvgFinder(html)
  }

  onStartTag(tag: Tag, firstAttribute: number, selfClosing: boolean): void {
    if (this.svgDepth > 0 && this.shouldSkipInSvg(tag, selfClosing)) return
    const { name, flags } = tag
    const node = new Node(tag)
    node.assignAttributes(this.attributes, firstAttribute)
    if (flags & ROOT) {
      this.mergeIntoRoot(node)
      return
    }
    assertWithinLimit(LIMITS.nodes, ++this.nodeCount)
    if (!this.openElements.generateImpliedEndTags(tag)) return
    this.openElements.current.append(node)
    if (this.attributes.count > firstAttribute) this.readAttributes(node, firstAttribute)
    if (node.flags & (ICON | PLACEHOLDER)) this.document.placeholders.push(node)
    if (flags & INDEXED) this.document.indexElement(node)
    else if (flags === 0 && DISCLOSURE_TAG.test(name)) this.document.disclosureElements.push(node)
    if (name === 'a' && node.hasFragmentHref()) this.document.fragmentLinks.push(node)
    if (flags & CONTROL) this.document.controls.push([node, this.form])
    else if (name === 'form') this.form ??= node
    if (name === 'svg') {
      this.svgDepth = selfClosing ? 0 : 1
      this.openedSvg = selfClosing ? undefined : node
    } else if (!(flags & VOID) && !(selfClosing && (this.mathDepth > 0 || name === 'math')))
      this.openElements.push(node)
    if (name === 'math' && !selfClosing) this.mathDepth++
  }

  getResumeOffset(startOffset: number): number {
    const svg = this.openedSvg
    if (!svg) return startOffset
    this.openedSvg = undefined
    const { resumeOffset, markup, shapes } = this.svgFinder.readSvg(startOffset)
    if (shapes) this.document.svgShapes.set(svg, shapes)
    if (markup) {
      this.document.svgMarkup.set(svg, markup)
      if (!(svg.flags & (ICON | PLACEHOLDER))) this.document.placeholders.push(svg)
      svg.flags |= PLACEHOLDER
    }
    return resumeOffset
  }

  onEndTag(tag: Tag): void {
    const { name } = tag
    if (this.svgDepth > 0) {
      if (name === 'svg') this.svgDepth--
      else if (name === 'foreignobject') this.foreignObjectDepth = Math.max(0, this.foreignObjectDepth - 1)
      if (this.foreignObjectDepth > 0 || !(tag.flags & BLOCK)) return
      this.svgDepth = 0
    }
    if (name === 'math') this.mathDepth = Math.max(0, this.mathDepth - 1)
    if (name === 'form') this.form = undefined
    if (name === 'br') this.onStartTag(tag, this.attributes.count, false)
    else if (!(tag.flags & ROOT)) this.openElements.close(tag)
  }

  onText(start: number, end: number): void {
    const { current, preservesWhitespace } = this.openElements
    if (this.svgDepth > 0) return
    const previous = current.children.at(-1)
    // Indentation between blocks accounts for most text nodes, so it is dropped.
    if (!preservesWhitespace && (previous ?? current).flags & BLOCK && isBlank(this.html, start, end)) return
    const encoded = this.html.slice(start, end)
    const text = current.flags & RAW_TEXT ? encoded : decodeText(encoded)
    if (previous?.tag === TEXT) previous.text += text
    else {
      assertWithinLimit(LIMITS.nodes, ++this.nodeCount)
      current.append(createTextNode(text))
    }
  }

  onComment(text: string): void {
    // React marks the end of a placeholder for streamed content with this comment.
    if (text === '/$') this.onStartTag(PLACEHOLDER_END, this.attributes.count, false)
  }

  ignoresRawText(): boolean {
    // With scripting enabled, `</noscript>` closes everything open inside it, such as a tracker's unclosed `iframe`.
    return this.svgDepth > 0 || this.openElements.current.tag === 'noscript'
  }

  private shouldSkipInSvg({ name, flags }: Tag, selfClosing: boolean): boolean {
    if (name === 'svg' && !selfClosing) this.svgDepth++
    else if (name === 'foreignobject' && !selfClosing) this.foreignObjectDepth++
    else if (this.foreignObjectDepth === 0 && (flags & ENDS_PARAGRAPH || SVG_BREAKOUT_TAGS.has(name))) this.svgDepth = 0
    return this.svgDepth > 0
  }

  private mergeIntoRoot(node: Node): void {
    const { root } = this.document
    this.document.language ||= node.getAttribute('lang') ?? node.getAttribute('xml:lang')
    if (node.tag !== 'body') return
    root.className ||= node.getAttribute('class') ?? ''
    root.id ||= node.getAttribute('id') ?? ''
  }

  private readAttributes(node: Node, firstIndex: number): void {
    const { document, attributes } = this
    let className = ''
    // Iterates in reverse, because the first of two attributes with the same name takes precedence.
    for (let index = attributes.count - 1; index >= firstIndex; index--) {
      const firstCharCode = attributes.getFirstCharCode(index)
      const length = attributes.getNameLength(index)
      if (firstCharCode === CHAR_CODE_C) {
        if (attributes.hasName(index, 'class')) className = attributes.getEncodedValue(index)
      } else if (firstCharCode === CHAR_CODE_I && length === 2) {
        if (attributes.hasName(index, 'id')) node.id = attributes.getValue(index)
      } else if (firstCharCode === CHAR_CODE_O) this.readHandler(node, attributes.getName(index))
      else {
        const names = RARE_ATTRIBUTES_BY_KEY.get(toAttributeKey(firstCharCode, length))
        if (names) this.readRareAttribute(node, names, index)
      }
    }
    if (node.id !== '' && !document.elementsById.has(node.id)) document.elementsById.set(node.id, node)
    if (className !== '') this.readClass(node, className)
    if (node.flags & HIDDEN_MASK) document.markHidden(node)
    if (node.flags & TAB_CANDIDATE) document.tabCandidates.push(node)
  }

  private readClass(node: Node, value: string): void {
    let list = this.document.classLists.get(value)
    if (list) list.nodes.push(node)
    else {
      list = new ClassList(value, node)
      this.document.classLists.set(value, list)
    }
    node.className = list.value
    node.flags |= list.flags
  }

  private readRareAttribute(node: Node, names: string[], index: number): void {
    const { document } = this
    const name = names.find((candidate) => this.attributes.hasName(index, candidate))
    if (!name) return
    const value = this.attributes.getValue(index)
    if (name === 'style') {
      node.flags |= this.styles.getFlags(value, node)
      if (value.includes('grid-template-columns')) document.styledGrids.set(node, value)
    } else if (name === 'role') {
      node.role = internLowerCase(value)
      if (node.role === 'tooltip') node.flags |= PLACEHOLDER
      if (node.role === 'button') document.clickableElements.push(node)
      else if (node.role === 'tabpanel') node.flags |= TAB_CANDIDATE
      else if (GRID_ROLES.has(node.role)) document.ariaTables.push(node)
    } else if (name === 'hidden') node.flags |= value.toLowerCase() === 'until-found' ? 0 : DISPLAY_NONE
    else if (name === 'aria-hidden') node.flags |= value.toLowerCase() === 'true' ? ARIA_HIDDEN : 0
    else if (name === 'aria-label' || name === 'title')
      node.flags |= RATING_LABEL_PATTERN.test(value) || EXCLUSION_LABEL_PATTERN.test(value) ? PLACEHOLDER : 0
    else if (TOGGLE_ATTRIBUTES.includes(name)) document.toggles.push(node)
    else if (name === 'itemscope' || name === 'itemprop') {
      if (document.microdata.at(-1) !== node) document.microdata.push(node)
    }
  }

  private readHandler(node: Node, name: string): void {
    if (name.startsWith('on')) this.document.eventHandlerCount++
    if (name === 'onclick') this.document.clickableElements.push(node)
  }
}

/**
 * Parses `html` in one streaming pass. SVG content and comments get no nodes, and elements are closed as in a browser.
 */
export function parseHtml(html: string): ParsedDocument {
  assertWithinLimit(LIMITS.characters, html.length)
  const builder = new TreeBuilder(html)
  tokenize(html, builder.attributes, builder)
  return builder.document
}

import { hasClassName } from '../parse/classes.ts'
import { countOperations } from '../parse/limits.ts'
import { parseHtml } from '../parse/parse-html.ts'
import type { ParsedDocument } from '../parse/parsed-document.ts'
import { createElementNode, createTextNode, type Node, TEXT } from '../parse/tree.ts'
import { findClosest, findDescendant, findDescendants, getChildElements, getRawText } from '../parse/walk.ts'

const SOURCE_ATTRIBUTES = ['data-math', 'data-latex', 'data-tex', 'data-formula', 'data-expr']
const MAX_SOURCE_DISTANCE = 3
const MAX_CODE_POINT = 0x10ffff

const createRow = (children: Node[]): Node => createElementNode('mrow', children)
const createToken = (text: string): Node => createElementNode('mn', [createTextNode(text)])

/** MathJax identifies a glyph by its code point, and uses the mathematical italic letters for variables. */
function createGlyph(hexCode = ''): Node {
  const codePoint = Number.parseInt(hexCode, 16)
  return createToken(codePoint <= MAX_CODE_POINT ? String.fromCodePoint(codePoint).normalize('NFKC') : '')
}

/** Returns the rows of a KaTeX vertical list that have text, from bottom to top. */
function convertVerticalList(node: Node): Node[] {
  const list = findDescendant(node, (child) => hasClassName(child, 'vlist'))
  const rows = list ? getChildElements(list) : []
  return rows.filter((row) => /[^\s\u200b]/.test(getRawText(row))).map(convertKatex)
}

function convertKatex(node: Node): Node {
  if (node.tag === TEXT) return createToken(node.text.replaceAll('\u200b', ''))
  if (hasClassName(node, 'mfrac')) return createElementNode('mfrac', convertVerticalList(node).reverse())
  if (hasClassName(node, 'sqrt')) {
    const index = node.children.find((child) => hasClassName(child, 'root'))
    const radicand = createRow(node.children.filter((child) => child !== index).map(convertKatex))
    return index ? createElementNode('mroot', [radicand, convertKatex(index)]) : createElementNode('msqrt', [radicand])
  }
  if (hasClassName(node, 'mtable')) {
    const columns = node.children
      .map((column) => convertVerticalList(column).reverse())
      .filter(({ length }) => length > 0)
    const rows = columns[0]?.map((_, index) =>
      createElementNode(
        'mtr',
        columns.flatMap((cells) => cells[index] ?? []),
      ),
    )
    return createElementNode('mtable', rows ?? [])
  }
  if (hasClassName(node, 'op-limits')) {
    const [lower, operator, upper] = convertVerticalList(node)
    if (lower && operator)
      return createElementNode(upper ? 'munderover' : 'munder', [operator, lower, ...(upper ? [upper] : [])])
  }
  if (!hasClassName(node, 'msupsub')) return createRow(node.children.map(convertKatex))
  const scripts = convertVerticalList(node)
  // Only a list that extends below the baseline has the class `vlist-t2`.
  const singleScriptTag = node.children.some((child) => hasClassName(child, 'vlist-t2')) ? 'msub' : 'msup'
  return createElementNode(scripts.length > 1 ? 'msubsup' : singleScriptTag, [createRow([]), ...scripts])
}

/** Returns the MathML tag that an element of MathJax's HTML or SVG output renders, unless it is only for layout. */
function getMathmlTag(node: Node): string | undefined {
  const name = node.getAttribute('data-mml-node') ?? node.tag.replace(/^mjx-/, '')
  return /^(?:m(?!ark$|id$)[a-z]+|texatom)$/i.test(name) ? name.toLowerCase() : undefined
}

function convertMathJax(node: Node): Node[] {
  if (node.tag === TEXT) return node.text.trim() ? [createToken(node.text.normalize('NFKC'))] : []
  const hexCode = node.getAttribute('data-c') ?? /mjx-c([\dA-F]+)/.exec(node.className)?.[1]
  if (hexCode) return [createGlyph(hexCode)]
  const tag = getMathmlTag(node)
  const isRoot = tag === 'msqrt' || tag === 'mroot'
  const parts = node.children.flatMap(convertMathJax).filter((part) => !isRoot || getRawText(part) !== '√')
  if (!tag) return parts
  // The HTML output lists scripts, limits and the index of a root in visual order.
  if (node.tag === 'mjx-msubsup') parts.push(...parts.splice(1, 1))
  else if (node.tag === 'mjx-munderover' || node.tag === 'mjx-mroot') {
    const isStacked = node.tag === 'mjx-mroot' || node.children.some((child) => child.tag === 'mjx-over')
    parts.push(...parts.splice(isStacked ? 0 : 1, 1))
  }
  return [createElementNode(tag, parts)]
}

function convertMathJaxContainer(container: Node, document: ParsedDocument): Node[] {
  const svg = findDescendant(container, ({ tag }) => tag === 'svg')
  const markup = svg && (document.svgMarkup.get(svg) ?? document.svgShapes.get(svg))
  if (!markup) return container.children.flatMap(convertMathJax)
  countOperations(markup.length)
  // The markup is parsed as HTML, which has no self-closing elements.
  const { root } = parseHtml(markup.replace(/<(\w+)([^<>]*)\/>/g, '<$1$2></$1>'))
  return findDescendants(root, (node) => node.hasAttribute('data-mml-node')).flatMap(convertMathJax)
}

function findTexSource(container: Node): string | undefined {
  const getSource = (node: Node): string | undefined =>
    SOURCE_ATTRIBUTES.map((name) => node.getAttribute(name)).find(Boolean)
  const hasSource = (node: Node): boolean => getSource(node) !== undefined
  const holder = findClosest(container, hasSource, MAX_SOURCE_DISTANCE) ?? container.children.find(hasSource)
  return holder && getSource(holder)
}

function restoreMathml(container: Node, convert: () => Node[]): void {
  if (findDescendant(container, ({ tag }) => tag === 'math')) return
  const source = findTexSource(container)
  const math = createElementNode('math', source ? [createTextNode(source)] : convert())
  if (source) math.annotation = { kind: 'tex' }
  if (math.children.length > 0) container.replaceChildren([math])
}

/** Rebuilds the MathML of KaTeX and MathJax formulas that have only their visual rendering. */
export function restoreFormulas(document: ParsedDocument): void {
  for (const rendering of document.classLists.get('katex-html')?.nodes ?? [])
    if (rendering.parent && hasClassName(rendering.parent, 'katex'))
      restoreMathml(rendering.parent, () => [convertKatex(rendering)])
  for (const container of document.getElementsByTag('mjx-container'))
    restoreMathml(container, () => convertMathJaxContainer(container, document))
}

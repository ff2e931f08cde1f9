import { getShapeSymbol } from '../elements/icon-shapes.ts'
import { getIconSymbol } from '../elements/icon-symbols.ts'
import type { ParsedDocument } from '../parse/parsed-document.ts'
import { getShortText } from '../parse/siblings.ts'
import { DISPLAY_NONE } from '../parse/style-flags.ts'
import { createElementNode, type Node, TEXT } from '../parse/tree.ts'
import { findClosest, findDescendant, hasText } from '../parse/walk.ts'

const ROW_CLASS = /row(?![a-z])|Row|grid|(?:^| )flex(?: |$)/
const COLUMN_COUNT = /grid-cols-(\d+)/g
const COLUMN_TRACKS = /grid-cols-\[([^\]]+)|grid-template-columns:([^;!]+)/
const VALUE =
  /^(?:|[-–—✓✔✅✗✘✕×❌●•]\ufe0f?|yes|no|n\/a|unlimited|(?:not )?included|(?:up to |from )?[\p{Sc}<>~+−-]* ?\d.{0,20})$/iu
const MIN_COLUMNS = 3
const MAX_COLUMNS = 12
const MIN_ROWS = 3
const MAX_CELL_LENGTH = 120
const MIN_VALUE_RATIO = 0.6

const isContainer = ({ tag }: Node): boolean => tag === 'div' || tag === 'li' || tag === 'ul' || tag === 'section'

/** Returns the displayed child elements, or none if `parent` also has text of its own. */
function getBoxes(parent: Node): Node[] {
  if (parent.children.some((child) => child.tag === TEXT && hasText(child))) return []
  return parent.children.filter((child) => child.tag !== TEXT && !(child.visibility & DISPLAY_NONE))
}

/** The values of a row may have a wrapper of their own, next to the label. */
function getRowCells(row: Node): Node[] {
  const boxes = isContainer(row) && !row.hidden ? getBoxes(row) : []
  const [label, wrapper] = boxes
  return label && wrapper && boxes.length === 2 && isContainer(wrapper) ? [label, ...getBoxes(wrapper)] : boxes
}

const isLinkOrField = ({ tag }: Node): boolean => tag === 'a' || tag === 'input' || tag === 'select' || tag === 'table'

function isShortCell(cell: Node): boolean {
  const { length } = getShortText(cell)
  return length === 0 ? !hasText(cell) : length <= MAX_CELL_LENGTH
}

const isHeaderRow = (cells: Node[]): boolean =>
  cells
    .slice(1)
    .every(
      (cell) =>
        /^(?:\p{L}|(?:19|20)\d\d$)/u.test(getShortText(cell)) && !/^(?:yes|no|unlimited)$/i.test(getShortText(cell)),
    )

/** Whether each row is a label followed by short values, unlike a grid of cards or of features. */
function isComparison(rows: Node[][], document: ParsedDocument): boolean {
  const isLabel = (cell: Node): boolean => /\p{L}/u.test(getShortText(cell)) && !VALUE.test(getShortText(cell))
  if (!rows.every((cells) => isLabel(cells[0] as Node) && cells.every(isShortCell))) return false
  if (rows.some((cells) => cells.some((cell) => isLinkOrField(cell) || findDescendant(cell, isLinkOrField))))
    return false
  const isMark = (node: Node): boolean =>
    (getIconSymbol(node, document.svgMarkup.get(node)) ?? getShapeSymbol(document.svgShapes.get(node))) === '✓'
  const cells = rows.flatMap((row) => row.slice(1))
  const values = cells.filter((cell) => VALUE.test(getShortText(cell)))
  const filledValues = values.filter((cell) => hasText(cell) || isMark(cell) || findDescendant(cell, isMark))
  return values.length >= cells.length * MIN_VALUE_RATIO && filledValues.length >= rows.length
}

function createTable(rows: Node[][], document: ParsedDocument): Node | undefined {
  const hasHeader = isHeaderRow(rows[0] ?? [])
  if (rows.length < MIN_ROWS || !isComparison(rows.slice(hasHeader ? 1 : 0), document)) return undefined
  const rowElements = rows.map((cells, rowIndex) => {
    const cellElements = cells.map((cell) => createElementNode(hasHeader && rowIndex === 0 ? 'th' : 'td', [cell]))
    for (const cellElement of cellElements) document.indexElement(cellElement)
    return createElementNode('tr', cellElements)
  })
  return createElementNode('table', rowElements)
}

/** The last count in a class list is for the widest screen. */
function getColumnCount(declarations: string): number {
  const match = [...declarations.matchAll(COLUMN_COUNT)].at(-1)
  if (match) return Number(match[1])
  const tracks = COLUMN_TRACKS.exec(declarations)
  const trackList = (tracks?.[1] ?? tracks?.[2] ?? '').replace(/minmax\([^()]*\)/g, 'auto')
  const trackCounts = [...trackList.matchAll(/repeat\(([^,]*),([^()]*)\)|[^\s_]+/g)].map(([, count, repeated]) =>
    repeated ? Number(count) * repeated.trim().split(/\s+/).length : 1,
  )
  // `auto-fit` and `auto-fill` have no fixed count.
  return trackCounts.reduce((sum, count) => sum + count, 0) || 0
}

/** Converts a CSS grid whose children are the cells. */
function rebuildFlatGrid(grid: Node, declarations: string, document: ParsedDocument): void {
  if (grid.children.length < MIN_COLUMNS * MIN_ROWS) return
  const columnCount = getColumnCount(declarations)
  if (columnCount < MIN_COLUMNS || columnCount > MAX_COLUMNS) return
  const cells = getBoxes(grid)
  if (cells.length % columnCount !== 0 || cells.some(({ className }) => className.includes('col-span'))) return
  const rows = Map.groupBy(cells, (_, index) => Math.floor(index / columnCount))
  const table = createTable([...rows.values()], document)
  if (table) grid.replaceChildren([table])
}

/** Converts each run of children of `parent` that have the same number of cells. */
function rebuildRows(parent: Node, document: ParsedDocument): void {
  const runs: { elements: Node[]; rows: Node[][] }[] = []
  for (const child of parent.children) {
    const cells = getRowCells(child)
    const run = runs.at(-1)
    if (run?.rows[0]?.length === cells.length) {
      run.elements.push(child)
      run.rows.push(cells)
    } else runs.push({ elements: [child], rows: [cells] })
  }
  const children = runs.flatMap(({ elements, rows }) => {
    const columnCount = rows[0]?.length ?? 0
    const isCandidate = rows.length >= MIN_ROWS && columnCount >= MIN_COLUMNS && columnCount <= MAX_COLUMNS
    return (isCandidate && createTable(rows, document)) || elements
  })
  if (children.length < parent.children.length) parent.replaceChildren(children)
}

/** Converts comparisons that are laid out with `div`s to `table` elements, so that each value keeps its column. */
export function rebuildGridTables(document: ParsedDocument): void {
  const rowParents = new Set<Node>()
  for (const [grid, declarations] of document.styledGrids) rebuildFlatGrid(grid, declarations, document)
  for (const { value, nodes } of document.classLists.values()) {
    if (!ROW_CLASS.test(value)) continue
    for (const [index, node] of nodes.entries()) {
      if (value.includes('grid-cols-')) rebuildFlatGrid(node, value, document)
      const { parent } = node
      if (parent && parent.children.length >= MIN_ROWS && parent === nodes[index + 1]?.parent) rowParents.add(parent)
    }
  }
  for (const parent of rowParents)
    if (!findClosest(parent, ({ tag }) => tag === 'table' || tag === 'pre' || tag === 'nav'))
      rebuildRows(parent, document)
}

import { assertWithinLimit, LIMITS } from '../parse/limits.ts'
import { DISPLAY_NONE } from '../parse/style-flags.ts'
import { HEADING } from '../parse/tags.ts'
import { type ReadonlyNode, TEXT } from '../parse/tree.ts'
import { getRawText, isNonRendered } from '../parse/walk.ts'

export interface TableParts {
  rows: ReadonlyNode[][]
  hasHeader: boolean
  /** The caption and any content between cells, which a browser renders above the table. */
  leadingNodes: ReadonlyNode[]
}

/** The HTML standard's limit for `colspan`. */
const MAX_SPAN = 1000
/** A cell with several blocks and more characters than this is a page layout column. */
const LAYOUT_CELL_CHARACTERS = 700
const LAYOUT_CELL_BLOCKS = 4

export const isCell = ({ tag }: ReadonlyNode): boolean => tag === 'td' || tag === 'th'

export function getTableParts(table: ReadonlyNode): TableParts {
  const groups = { thead: [] as ReadonlyNode[][], tbody: [] as ReadonlyNode[][], tfoot: [] as ReadonlyNode[][] }
  const leadingNodes: ReadonlyNode[] = []
  const collectRows = (parent: ReadonlyNode, rows: ReadonlyNode[][]): void => {
    for (let index = 0; index < parent.children.length; index++) {
      const child = parent.children[index] as ReadonlyNode
      if (isNonRendered(child) || child.tag === 'colgroup' || child.tag === 'col') continue
      if (child.tag === 'thead' || child.tag === 'tbody' || child.tag === 'tfoot') collectRows(child, groups[child.tag])
      else if (child.tag === 'tr') {
        // A cell that is hidden in any other way still occupies its column.
        const cells = child.children.filter((cell) => isCell(cell) && !(cell.visibility & DISPLAY_NONE))
        if (cells.length > 0) rows.push(cells)
        collectRows(child, rows)
      } else if (!isCell(child)) leadingNodes.push(child)
    }
  }
  collectRows(table, groups.tbody)
  const rows = [...groups.thead, ...groups.tbody, ...groups.tfoot]
  const [firstRow = []] = rows
  // The corner of a table with headers on two sides is an empty `td`.
  const allHeaders = firstRow.every((cell, index) => cell.tag === 'th' || (index === 0 && cell.children.length === 0))
  return { rows, hasHeader: groups.thead.length > 0 || (allHeaders && rows.length > 1), leadingNodes }
}

interface CellStats {
  characterCount: number
  blockCount: number
  breakCount: number
  isStructured: boolean
  hasTable: boolean
}

function collectCellStats(node: ReadonlyNode, stats: CellStats): CellStats {
  for (const child of node.children) {
    if (child.tag === TEXT) stats.characterCount += child.text.length
    else if (child.tag === 'table') stats.hasTable = true
    else if (!isNonRendered(child)) {
      if (child.tag === 'br') stats.breakCount++
      else if (child.tag === 'div' || child.tag === 'p') stats.blockCount++
      if (child.tag === 'pre' || child.tag === 'h1' || child.tag === 'h2') stats.isStructured = true
      if (child.flags & HEADING) stats.characterCount += LAYOUT_CELL_CHARACTERS / 2
      collectCellStats(child, stats)
    }
  }
  return stats
}

/** Whether `table` is a data table rather than a layout table. */
export function isDataTable(table: ReadonlyNode, { rows, hasHeader }: TableParts): boolean {
  if (table.role === 'presentation' || table.role === 'none') return false
  if (rows.length < 2 || rows.every((cells) => cells.length < 2)) return false
  // A cell with only an icon next to a note does not count as a column.
  if (!hasHeader && rows.every((cells) => cells.filter((cell) => getRawText(cell).trim()).length < 2)) return false
  return rows.every((cells) => cells.every((cell) => isDataCell(cell, hasHeader, rows.length)))
}

function isDataCell(cell: ReadonlyNode, hasHeaderRow: boolean, rowCount: number): boolean {
  const stats = collectCellStats(cell, {
    characterCount: 0,
    blockCount: 0,
    breakCount: 0,
    isStructured: false,
    hasTable: false,
  })
  if (hasHeaderRow) return !stats.hasTable || rowCount > 2
  const isLayoutColumn =
    stats.blockCount > LAYOUT_CELL_BLOCKS ||
    (stats.blockCount + stats.breakCount > 1 && stats.characterCount > LAYOUT_CELL_CHARACTERS)
  return !stats.hasTable && !stats.isStructured && !isLayoutColumn
}

export interface TableSlot {
  cell: ReadonlyNode
  /** True if the cell starts in an earlier row and spans this one. */
  isRowSpanContinuation: boolean
}

const getRowGroup = (cells: ReadonlyNode[] = []): ReadonlyNode | undefined => cells[0]?.parent?.parent

const parseSpan = (cell: ReadonlyNode, name: string, maxSpan: number): number =>
  Math.min(
    Math.max(Number.parseInt(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`) ?? '', 10) || 1, 1),
    maxSpan,
  )

/**
 * Assigns each cell to its column according to `colspan` and `rowspan`. Columns in which no cell starts are omitted.
 */
export function buildTableGrid(rows: ReadonlyNode[][], usage: { cells: number }): (TableSlot | undefined)[][] {
  const grid = rows.map((): (TableSlot | null | undefined)[] => [])
  const startColumns = new Set<number>()
  let groupEnd = 0
  rows.forEach((cells, rowIndex) => {
    let column = 0
    // A `rowspan` ends with its row group.
    while (groupEnd <= rowIndex || (groupEnd < rows.length && getRowGroup(rows[groupEnd]) === getRowGroup(cells)))
      groupEnd++
    cells.forEach((cell) => {
      while (grid[rowIndex]?.[column] !== undefined) column++
      const width = parseSpan(cell, 'colspan', MAX_SPAN)
      const height =
        cell.getAttribute('rowspan') === '0' ? groupEnd - rowIndex : parseSpan(cell, 'rowspan', groupEnd - rowIndex)
      usage.cells += width * height
      assertWithinLimit(LIMITS.tableCells, usage.cells)
      startColumns.add(column)
      for (let rowOffset = 0; rowOffset < height; rowOffset++) {
        const slots = grid[rowIndex + rowOffset] as (TableSlot | null)[]
        for (let columnOffset = 0; columnOffset < width; columnOffset++)
          slots[column + columnOffset] ??= columnOffset === 0 ? { cell, isRowSpanContinuation: rowOffset > 0 } : null
      }
      column += width
    })
  })
  const columns = [...startColumns].sort((a, b) => a - b)
  assertWithinLimit(LIMITS.tableCells, columns.length * rows.length)
  return grid.map((slots) => columns.map((column) => slots[column] ?? undefined))
}

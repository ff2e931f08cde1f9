import { groupConsecutive } from '../../../core/group-consecutive.ts'
import type { Fragment } from '../text/fragments.ts'
import type { TableArea } from './ruling-lines.ts'
import { type CellFragment, type Column, isNumeric } from './table-columns.ts'
import { getColumnSpan } from './table-header.ts'
import { isSeparatedByRule, type Line } from './table-lines.ts'

/** The text of a merged cell is repeated in each of its rows, up to this length. */
const MAX_REPEATED_LENGTH = 80
const MAX_MERGED_LINE_GAP_EM = 1.7

export const canRepeatCell = (lines: Fragment[]): boolean =>
  lines.reduce((sum, { text }) => sum + text.length, 0) <= MAX_REPEATED_LENGTH

/** Returns the lines of each cell. A header that spans columns is repeated in each, as is a cell that spans rows. */
export function buildCells(rows: Line[][], columns: Column[], area: TableArea): CellFragment[][][] {
  const cells = rows.map((row, index) => {
    const rowCells = columns.map((): CellFragment[] => [])
    for (const [lineIndex, line] of row.entries()) {
      for (const entry of line) {
        const lowerEntries = index === 0 ? row.slice(lineIndex + 1).flat() : []
        const [firstColumn, lastColumn] =
          lowerEntries.length > 0 ? getColumnSpan(entry, line, columns, area) : [entry.firstColumn, entry.firstColumn]
        const isGroup =
          new Set(
            lowerEntries.flatMap((otherEntry) =>
              otherEntry.firstColumn >= firstColumn && otherEntry.firstColumn <= lastColumn
                ? otherEntry.firstColumn
                : [],
            ),
          ).size > 1
        const targetCells = isGroup
          ? rowCells.slice(firstColumn, lastColumn + 1)
          : rowCells.slice(entry.firstColumn, entry.firstColumn + 1)
        for (const cell of targetCells) cell.push(entry)
      }
    }
    return rowCells
  })
  const hasVerticalBorders = area.vertical.some(({ isFillEdge }) => !isFillEdge)
  for (const [columnIndex, column] of columns.entries()) {
    const isMerged = (index: number): boolean => {
      const [above, line] = [rows[index - 1]?.at(-1), rows[index]?.[0]]
      return (
        !isSeparatedByRule(above, line, column, area) &&
        columns.some((otherColumn) => isSeparatedByRule(above, line, otherColumn, area))
      )
    }
    for (const mergedRowIndexes of groupConsecutive([...rows.keys()].slice(1), isMerged)) {
      const cellEntries = mergedRowIndexes.flatMap((index) => cells[index]?.[columnIndex] ?? [])
      if (
        mergedRowIndexes.length < 2 ||
        cellEntries.filter((entry) => isNumeric(entry.text)).length > 1 ||
        cellEntries.some(
          (entry, entryIndex) =>
            entry.y - (cellEntries[entryIndex - 1] ?? entry).y > MAX_MERGED_LINE_GAP_EM * entry.size,
        )
      )
        continue
      // Financial statements draw rules under amounts but not under labels, which does not make the labels a merged
      // cell.
      if (
        !hasVerticalBorders &&
        (columnIndex > 0 ||
          mergedRowIndexes.filter((index) => cells[index]?.[columnIndex]?.length).length > 1 ||
          cellEntries.some((entry) => /^total/i.test(entry.text)))
      )
        continue
      const shouldRepeat = canRepeatCell(cellEntries)
      for (const index of mergedRowIndexes)
        cells[index]?.splice(columnIndex, 1, shouldRepeat || index === mergedRowIndexes[0] ? cellEntries : [])
    }
  }
  return cells
}

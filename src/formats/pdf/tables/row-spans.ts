import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { getBoundingBox } from '../model/geometry.ts'
import type { TableArea } from './ruling-lines.ts'
import { buildCells, canRepeatCell } from './table-cells.ts'
import { type CellFragment, type Column, isNumeric } from './table-columns.ts'
import { countHardBreaks, hasNumbers, isSeparatedByRule, type Line, MIN_HARD_BREAKS } from './table-lines.ts'
import { groupIntoRows } from './table-rows.ts'

export interface TableGrid {
  /** The lines of each row. */
  rows: Line[][]
  /** The lines of each cell of each row. */
  cells: CellFragment[][][]
}

/** A label in the first column, with the indexes of the rows that it spans. */
interface RowSpan {
  label: CellFragment[]
  rowIndexes: number[]
}

const MIN_COLUMNS = 3
const MAX_LABEL_LINE_GAP_EM = 1.5
const BASELINE_TOLERANCE_EM = 0.15
const CENTER_TOLERANCE_EM = 0.45
const MAX_LINES = 200

/** Groups `lines` into rows and cells. A label in the first column that spans rows is repeated in each of them. */
export function buildGrid(lines: Line[], columns: Column[], area: TableArea, isGrid: boolean): TableGrid {
  const gridWithSpans = mayHaveRowSpans(lines, columns)
    ? buildGridWithRowSpans(lines, columns, area, isGrid)
    : undefined
  if (gridWithSpans) return gridWithSpans
  const rows = groupIntoRows(lines, columns, area, isGrid)
  return { rows, cells: buildCells(rows, columns, area) }
}

const mayHaveRowSpans = (lines: Line[], columns: Column[]): boolean =>
  columns.length >= MIN_COLUMNS &&
  lines.length <= MAX_LINES &&
  lines.slice(1).some((line) => line.length > 1 && line[0]?.firstColumn === 1) &&
  lines.every(([first]) => first?.firstColumn !== 0 || first.lastColumn === 0)

/** The lines of such a label do not align with the rows, so the rows are detected without the first column. */
function buildGridWithRowSpans(
  lines: Line[],
  columns: Column[],
  area: TableArea,
  isGrid: boolean,
): TableGrid | undefined {
  const [labelColumn, ...otherColumns] = columns as [Column, ...Column[]]
  const otherLines = lines
    .map((line) =>
      line
        .filter(({ firstColumn }) => firstColumn > 0)
        .map((entry) => ({ ...entry, firstColumn: entry.firstColumn - 1, lastColumn: entry.lastColumn - 1 })),
    )
    .filter((line) => line.length > 0)
  const { rows, cells } = buildGrid(otherLines, otherColumns, area, isGrid)
  const labelLines = lines.flat().filter(({ firstColumn }) => firstColumn === 0)
  const isRuled = (above: Line | undefined, line: Line | undefined): boolean =>
    isSeparatedByRule(above, line, labelColumn, area)
  const labelCells = rows.map((): CellFragment[] => [])
  const getDistance = ({ y }: CellFragment, row: Line[]): number =>
    Math.min(...row.map(([entry]) => Math.abs((entry?.y ?? 0) - y)))
  const labelRowIndexes = new Map(
    labelLines.map((labelLine) => {
      const distances = rows.map((row) => getDistance(labelLine, row))
      return [labelLine, distances.indexOf(Math.min(...distances))]
    }),
  )
  for (const [labelLine, rowIndex] of labelRowIndexes) labelCells[rowIndex]?.push(labelLine)
  const isDistinctRow = (index: number): boolean =>
    rows[index]?.some(hasNumbers) === true ||
    [index, index + 1].some(
      (next) => countHardBreaks(rows[next]?.[0] ?? [], rows[next - 1]?.at(-1) ?? [], otherColumns) >= MIN_HARD_BREAKS,
    ) ||
    [index, index + 1].some((next) =>
      otherColumns.some((column) => isSeparatedByRule(rows[next - 1]?.at(-1), rows[next]?.[0], column, area)),
    )
  const bands = groupConsecutive(
    [...rows.keys()].slice(1),
    (index) => !isRuled(rows[index - 1]?.at(-1), rows[index]?.[0]),
  )
  const spans = bands.flatMap((rowIndexes) => {
    const labels = groupConsecutive(
      rowIndexes.flatMap((index) => labelCells[index] ?? []),
      (line, above) => line.y - above.y < MAX_LABEL_LINE_GAP_EM * line.size,
    )
    const isOnlyLabel =
      bands.length > 1 &&
      labels.length === 1 &&
      isGroupLabel(
        labels[0] ?? [],
        rowIndexes.map((index) => rows[index] ?? []),
      )
    return isOnlyLabel ? [{ label: labels[0] ?? [], rowIndexes }] : findCenteredSpans(labels, rowIndexes, rows)
  })
  const multiRowSpans = spans.filter(({ rowIndexes }) => rowIndexes.length > 1)
  const isValidSpan = ({ label, rowIndexes }: RowSpan): boolean =>
    rowIndexes.every(isDistinctRow) &&
    !hasLabelPerRow(
      label,
      rowIndexes.map((index) => rows[index] ?? []),
    )
  if (multiRowSpans.length === 0 || !multiRowSpans.every(isValidSpan)) return undefined
  for (const { label, rowIndexes } of multiRowSpans)
    for (const index of rowIndexes) labelCells[index] = canRepeatCell(label) || index === rowIndexes[0] ? label : []
  return { rows, cells: cells.map((row, index) => [labelCells[index] ?? [], ...row]) }
}

const isOnBaseline = (labelLine: CellFragment, [line]: Line[]): boolean =>
  Math.abs((line?.[0]?.y ?? Infinity) - labelLine.y) < BASELINE_TOLERANCE_EM * labelLine.size

const hasLabelPerRow = (label: CellFragment[], rows: Line[][]): boolean =>
  rows.every((row) => label.some((labelLine) => isOnBaseline(labelLine, row))) && !isWrappedText(label)

const isWrappedText = (label: CellFragment[]): boolean =>
  /^\P{Ll}/u.test(label[0]?.text ?? '') && label.slice(1).every(({ text }) => /^[\p{Ll}(]/u.test(text))

/** Rows without a label of their own in the second column are subtotals, or the error margins of the row above. */
const isGroupLabel = (label: CellFragment[], rows: Line[][]): boolean =>
  rows.every(
    ([line]) => line?.[0]?.firstColumn === 0 && (!isNumeric(line[0].text) || /^(?:19|20)\d\d$/.test(line[0].text)),
  ) &&
  (label.length === 1 ||
    isWrappedText(label) ||
    !label.every((labelLine) => rows.some((row) => isOnBaseline(labelLine, row))))

/** Returns no span unless every label is vertically centered on its rows, and together they span all of `rowIndexes`. */
function findCenteredSpans(labels: CellFragment[][], rowIndexes: number[], rows: Line[][]): RowSpan[] {
  const remainingIndexes = [...rowIndexes]
  const spans: RowSpan[] = []
  for (const label of labels) {
    const labelBox = getBoundingBox(label)
    const { top } = getBoundingBox(rows[remainingIndexes[0] ?? -1]?.flat() ?? [])
    const rowCount =
      remainingIndexes.findIndex((index) => {
        const { bottom } = getBoundingBox(rows[index]?.flat() ?? [])
        return Math.abs(top + bottom - labelBox.top - labelBox.bottom) / 2 < CENTER_TOLERANCE_EM * (label[0]?.size ?? 0)
      }) + 1
    if (rowCount === 0) return []
    spans.push({ label, rowIndexes: remainingIndexes.splice(0, rowCount) })
  }
  return remainingIndexes.length === 0 ? spans : []
}

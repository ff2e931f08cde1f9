import { groupConsecutive } from '../../../core/group-consecutive.ts'
import type { TableArea } from './ruling-lines.ts'
import { type CellFragment, type Column, isAtomicValue, isNumeric } from './table-columns.ts'
import { mergeHeaderLevels } from './table-header.ts'
import {
  countHardBreaks,
  getBaselineGap,
  hasNumbers,
  isSeparatedByRule,
  type Line,
  MIN_HARD_BREAKS,
} from './table-lines.ts'

const MAX_HEADER_LINES = 6
/** Outside a grid, a rule separates rows if it spans this fraction of the columns. */
const MIN_RULED_COLUMN_RATIO = 0.6
const MIN_RULED_BANDS = 3
const MAX_BAND_LINE_RATIO = 0.6
/** Lines that are closer overlap vertically, as do vertically centered cells of one row. */
const MIN_LINE_GAP_EM = 0.9
/** A baseline distance above this multiple of the smallest one, or above ROW_GAP_EM, starts a row. */
const ROW_GAP_RATIO = 1.18
const ROW_GAP_EM = 1.9
const MAX_LINES_PER_PADDED_ROW = 6
/** In a dense band, this fraction of the lines has text in every column. */
const DENSE_BAND_RATIO = 0.8

const isDataRow = (line: Line): boolean =>
  line[0]?.firstColumn === 0 &&
  line.length > 1 &&
  line.slice(1).every(({ text }) => isAtomicValue(text) && /\d[.,]\d/.test(text))

/** Groups the lines of a table into rows. The first row is the header, which may have several levels. */
export function groupIntoRows(lines: Line[], columns: Column[], area: TableArea, isGrid: boolean): Line[][] {
  const bands = splitAtRules(lines, columns, area, isGrid ? 1 : MIN_RULED_COLUMN_RATIO * columns.length)
  const isEachRowRuled =
    bands.length > MIN_RULED_BANDS ||
    (bands.length === MIN_RULED_BANDS && bands.every((band) => band.length < MAX_BAND_LINE_RATIO * lines.length))
  const rows = bands.flatMap((band, index) => {
    const isHeader =
      index === 0 &&
      bands.length > 1 &&
      band.length <= MAX_HEADER_LINES &&
      band.filter(hasNumbers).length < 2 &&
      !(band.length > 1 && isDataRow(band.at(-1) ?? []))
    const isBoxed =
      isGrid && area.vertical.some(({ isFillEdge }) => !isFillEdge) && !band.every((line) => line.length > 1)
    return isHeader ? [band] : splitBandIntoRows(band, isEachRowRuled || isBoxed, columns)
  })
  mergeHeaderLevels(rows, columns, area, isEachRowRuled)
  return rows
}

/** Groups the lines of a table without a header into rows. */
export function groupIntoBodyRows(lines: Line[], columns: Column[], area: TableArea): Line[][] {
  const bands = splitAtRules(lines, columns, area, MIN_RULED_COLUMN_RATIO * columns.length)
  return bands.flatMap((band) => splitBandIntoRows(band, bands.length > 1, columns))
}

const splitAtRules = (lines: Line[], columns: Column[], area: TableArea, minRuledColumns: number): Line[][] =>
  groupConsecutive(
    lines,
    (line, above) => columns.filter((column) => isSeparatedByRule(above, line, column, area)).length < minRuledColumns,
  )

/**
 * Without rules, new rows are distinguished from wrapped lines by the space above them and by their first characters.
 */
function splitBandIntoRows(band: Line[], isOneRow: boolean, columns: Column[]): Line[][] {
  const baselineGaps = band.slice(1).map((line, index) => getBaselineGap(line, band[index] ?? line))
  const minBaselineGap = baselineGaps.reduce(
    (minGap, baselineGap) => (baselineGap > MIN_LINE_GAP_EM ? Math.min(minGap, baselineGap) : minGap),
    Infinity,
  )
  const isWideGap = (baselineGap: number): boolean => baselineGap > Math.min(minBaselineGap * ROW_GAP_RATIO, ROW_GAP_EM)
  const isPadded = baselineGaps.filter(isWideGap).length >= Math.max(2, baselineGaps.length / MAX_LINES_PER_PADDED_ROW)
  const fullLineCount = band.filter((line) => line.length === columns.length).length
  // The two cells of one ruled row often both have several paragraphs.
  const minHardBreaks = isOneRow && columns.length === 2 ? Infinity : MIN_HARD_BREAKS
  const hasLowercaseLabels =
    band.filter(([first]) => first?.firstColumn === 0 && /^\p{Ll}/u.test(first.text)).length > band.length / 2
  return groupConsecutive(band, (line, above, row) => {
    const entriesAbove = line.map((entry) =>
      row
        .flat()
        .findLast(({ firstColumn, lastColumn }) => firstColumn <= entry.lastColumn && lastColumn >= entry.firstColumn),
    )
    const baselineGap = getBaselineGap(line, above)
    const isLabelled = line[0]?.firstColumn === 0 && line.length > 1
    const stackedValueCount = line.filter(
      ({ text }, index) => isAtomicValue(text) && isAtomicValue(entriesAbove[index]?.text ?? ''),
    ).length
    if (stackedValueCount > 0 && (!isOneRow || (isLabelled && entriesAbove[0]) || stackedValueCount > 1)) return false
    const isAsFullAsAbove = above.every(({ firstColumn }) => line.some((entry) => entry.firstColumn === firstColumn))
    if (
      isAsFullAsAbove &&
      countHardBreaks(line, above, columns) >= Math.max(minHardBreaks, line.length / 2) &&
      isLabelled
    )
      return false
    if (isOneRow) {
      const isFullBand = columns.length > 2 && fullLineCount === band.length && band.length > 2
      const startsLowercase = /^\p{Ll}/u.test(line[0]?.text ?? '')
      return !isLabelled || !isFullBand || startsLowercase
    }
    if (baselineGap < MIN_LINE_GAP_EM) return true
    if (isWideGap(baselineGap)) return false
    const isContinuation = (entry: CellFragment, index: number): boolean =>
      (/^[\p{Ll}(]/u.test(entry.text) && !(hasLowercaseLabels && entry.firstColumn === 0)) ||
      /[-,&/]$|\b(?:and|of|the|for|to|in)$/.test(entriesAbove[index]?.text ?? '')
    if (isLabelled)
      return (
        line.every(isContinuation) ||
        (isPadded &&
          !hasNumbers(line) &&
          fullLineCount < DENSE_BAND_RATIO * band.length &&
          line.length < columns.length) ||
        (row.flat().every(({ firstColumn }) => firstColumn === 0) && isContinuation(line[0] as CellFragment, 0)) ||
        // The label of a row can be centered beside a taller cell, which then starts above it.
        (!entriesAbove[0] &&
          row[0] !== band[0] &&
          line.every((entry, index) => !entriesAbove[index] || isContinuation(entry, index)) &&
          entriesAbove.some(Boolean))
      )
    return (
      isPadded ||
      line.every(
        (entry, index) =>
          isContinuation(entry, index) ||
          (entry.firstColumn > 0 &&
            entriesAbove[index] !== undefined &&
            !isNumeric(entry.text) &&
            line.length < Math.max(2, columns.length - 1)),
      )
    )
  })
}

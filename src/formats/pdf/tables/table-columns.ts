import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { getTextCenterY } from '../model/font-metrics.ts'
import { type Box, getCenterX, getHorizontalOverlap, getWidth } from '../model/geometry.ts'
import type { Word } from '../model/pdf-page.ts'
import { createFragment, type Fragment, groupByLine, mergeFragments } from '../text/fragments.ts'
import {
  dedupeCoordinates,
  FULL_RULE_WIDTH_RATIO,
  type RulingLine,
  SNAP_TOLERANCE,
  type TableArea,
} from './ruling-lines.ts'

export interface Column extends Pick<Box, 'left' | 'right'> {
  /** The horizontal extent of the column's text. A ruled column is wider than this. */
  textLeft: number
  textRight: number
}

/** A fragment on one line of a table, with the indexes of the first and last column that it spans. */
export interface CellFragment extends Fragment {
  firstColumn: number
  lastColumn: number
}

const CURRENCY = /^(?:\p{Sc}|[A-Z]{1,2}\$)$/u
const NUMERIC = /^[-−–+±<>~≈(*]*\p{Sc}?\s?[-−(]?\.?\d[\d.,:/'’ ]*(?:[eE][-+]?\d+)?\s?[%‰)*†\p{Sc}]*\s?[a-zA-Zµμ]{0,2}$/u
const MAX_MARKER_LENGTH = 12
const MAX_NUMERIC_LENGTH = 30
const MAX_ATOMIC_LENGTH = 25
const MONOSPACE_SPACE_EM = 0.6
const PROPORTIONAL_SPACE_EM = 0.28
/** A gap that exceeds a space by more than this separates two numbers. */
const NUMBER_GAP_EM = 0.2
/** A gap that exceeds a space by more than this separates two cells at a column boundary. */
const GUTTER_GAP_EM = 0.15
const MAX_MARKER_GAP_EM = 2

/** A ruled column is subdivided if this many of its lines have several fragments. */
const MIN_SUBCOLUMN_LINES = 3
const MIN_SUBCOLUMN_LINE_RATIO = 0.6
const MAX_COLUMNS = 100
const MAX_HEADER_LINES = 2
const SHORT_TABLE_LINES = 4
/** In points. */
const ALIGNMENT_TOLERANCE = 0.6
/** A fragment is in a column if their overlap exceeds any of these three limits. */
const MIN_FRAGMENT_OVERLAP_RATIO = 0.15
const MIN_COLUMN_OVERLAP_RATIO = 0.3
const MIN_OVERLAP_POINTS = 8

/** A bullet, or the number of an item, a note or a heading. */
export const isListMarker = (text: string): boolean =>
  text.length < MAX_MARKER_LENGTH &&
  /^(?:[^\p{L}\p{N}]|o|\(?\w{1,3}[.)]|\[\w+\]|(?:\d+|[A-Z])(?:\.\d+)+\.)$/u.test(text)

export const isNumeric = (text: string): boolean => text.length < MAX_NUMERIC_LENGTH && NUMERIC.test(text)

/** Matches values that never wrap: a number with an optional unit or error margin, a check mark, or yes/no. */
export const isAtomicValue = (text: string): boolean =>
  text.length < MAX_ATOMIC_LENGTH &&
  (/^(?:[^\p{L}\p{N}]{1,2}|[OXYN]|yes|no|n\/?a)$/iu.test(text) ||
    (/^[^\p{L}]{0,3}\d/u.test(text) && !/\p{L}{3}|[-,/±]$/u.test(text)))

const splitFragment = (fragment: Fragment, shouldSplit: (previousWord: Word, word: Word) => boolean): Fragment[] => {
  const groups = groupConsecutive(fragment.words, (word, previous) => !shouldSplit(previous, word))
  return groups.length === 1 ? [fragment] : groups.map((words) => createFragment(words, fragment.order))
}

/** Returns the gap between two words in em, minus the font's space width. */
const getExcessGap = (previousWord: Word, word: Word): number =>
  (word.left - previousWord.right) / word.style.size -
  (word.style.font.isMonospace ? MONOSPACE_SPACE_EM : PROPORTIONAL_SPACE_EM)

export const crossesLine = (rule: RulingLine, fragment: Fragment): boolean =>
  rule.top < getTextCenterY(fragment) && rule.bottom > getTextCenterY(fragment)

/** Detects columns from vertical rules and aligned gaps, and assigns each fragment to its columns. */
export function detectColumns(
  fragments: Fragment[],
  area: TableArea,
): { columns: Column[]; lines: CellFragment[][]; isGrid: boolean } {
  const splitFragments = fragments.flatMap((fragment) => {
    const verticalBorders = area.vertical.filter(
      (rule) => crossesLine(rule, fragment) && rule.left > fragment.left && rule.left < fragment.right,
    )
    return splitFragment(
      fragment,
      (previousWord, word) =>
        verticalBorders.some(({ left }) => getCenterX(previousWord) < left && getCenterX(word) > left) ||
        (getExcessGap(previousWord, word) > NUMBER_GAP_EM &&
          isNumeric(previousWord.text) &&
          (isNumeric(word.text) || CURRENCY.test(word.text))),
    )
  })
  const lines = groupByLine(splitFragments).map((line) =>
    groupConsecutive(line, (next, previous) => {
      const isSameCell =
        (CURRENCY.test(previous.text) && isNumeric(next.text)) ||
        (/^[%)]$/.test(next.text) && isNumeric(previous.text) && next.left - previous.right < previous.size) ||
        (/^[^\p{L}\p{N}]$/u.test(previous.text) &&
          isListMarker(previous.text) &&
          /^\p{L}/u.test(next.text) &&
          next.left - previous.right < MAX_MARKER_GAP_EM * previous.size)
      return (
        isSameCell &&
        !area.vertical.some(
          (rule) =>
            !rule.isFillEdge && crossesLine(rule, previous) && rule.left > previous.right && rule.left < next.left,
        )
      )
    }).map(mergeFragments),
  )
  const getInnerCoordinates = (coordinates: number[]): number[] =>
    dedupeCoordinates(coordinates).filter(
      (x) => x > area.left + 2 * SNAP_TOLERANCE && x < area.right - 2 * SNAP_TOLERANCE,
    )
  const verticalBorders = getInnerCoordinates(area.vertical.map(({ left }) => left))
  const words = fragments.flatMap((fragment) => fragment.words)
  const joints = getInnerCoordinates(
    area.horizontal.flatMap((rule) => (getWidth(rule) > FULL_RULE_WIDTH_RATIO * getWidth(area) ? rule.joints : [])),
  ).filter((x) => words.filter(({ left, right }) => left < x - 1 && right > x + 1).length <= 1)
  const edges = [area.left, ...(verticalBorders.length > 0 ? verticalBorders : joints), area.right]
  const padding = splitFragments.reduce((minLeft, { left }) => Math.min(minLeft, left), Infinity) - area.left
  const columns = edges.slice(1).flatMap((right, index): Column[] => {
    const left = edges[index] ?? 0
    if (edges.length === 2) return detectColumnsFromHeader(lines) ?? detectAlignedColumns(lines)
    const columnLines = lines
      .map((line) =>
        line.filter((fragment) => fragment.left > left - SNAP_TOLERANCE && fragment.right < right + SNAP_TOLERANCE),
      )
      .filter((line) => line.length > 0)
    const multiFragmentLines = columnLines.filter((line) => line.length > 1 && !isListMarker(line[0]?.text ?? ''))
    const hasNumbers = multiFragmentLines.some((line) => line.filter(({ text }) => isNumeric(text)).length > 1)
    const subcolumns =
      multiFragmentLines.length >=
      Math.max(hasNumbers ? 2 : MIN_SUBCOLUMN_LINES, MIN_SUBCOLUMN_LINE_RATIO * columnLines.length)
        ? detectAlignedColumns(columnLines)
        : []
    return subcolumns.length > 1 ? subcolumns : [{ left, right, textLeft: left + padding, textRight: right - padding }]
  })
  const cellLines = lines.map((line) =>
    line
      .flatMap((fragment) => splitAtGutters(fragment, columns, area))
      .map((fragment) => assignColumns(fragment, columns)),
  )
  return { columns, lines: cellLines, isGrid: edges.length > 2 }
}

/**
 * Spreadsheets left-align headers and right-align numbers, so a header may be closer to the previous column than to its
 * own.
 */
function detectColumnsFromHeader([headerCells = [], ...body]: Fragment[][]): Column[] | undefined {
  const columns = body.length > 1 ? detectAlignedColumns(body) : []
  const isBetweenNeighbors = (headerCell: Fragment, index: number): boolean =>
    headerCell.left > (columns[index - 1]?.right ?? -Infinity) &&
    headerCell.right < (columns[index + 1]?.left ?? Infinity)
  if (headerCells.length !== columns.length || !headerCells.every(isBetweenNeighbors)) return undefined
  return columns.map((column, index) => {
    const { left = 0, right = 0 } = headerCells[index] ?? {}
    const textRight = Math.max(column.textRight, column.textLeft + right - left)
    return { ...column, left: Math.min(column.left, left), right: Math.max(column.right, right), textRight }
  })
}

/** The lines with the most cells define the columns. Text that overlaps two columns spans them and resizes neither. */
function detectAlignedColumns(lines: Fragment[][]): Column[] {
  const columns: (Column & { lines: Set<number> })[] = []
  const linesByCellCount = [...lines.entries()].sort((a, b) => b[1].length - a[1].length || b[0] - a[0])
  for (const [index, line] of linesByCellCount) {
    for (const { left, right } of line) {
      const [column, second] = columns.filter((candidate) => getHorizontalOverlap(candidate, { left, right }) > 0)
      if (!column) columns.push({ left, right, textLeft: left, textRight: right, lines: new Set([index]) })
      else if (!second) {
        column.left = column.textLeft = Math.min(column.left, left)
        column.right = column.textRight = Math.max(column.right, right)
        column.lines.add(index)
      }
    }
    if (columns.length > MAX_COLUMNS) return []
  }
  columns.sort((a, b) => a.left - b.left)
  // A header over the gap between two columns, or offset from its numbers, does not form a separate column.
  for (const column of columns.filter(
    (candidate) =>
      candidate.lines.size < lines.length / 2 &&
      ([...candidate.lines].every((index) => index < MAX_HEADER_LINES) ||
        (candidate.lines.size === 1 && lines.length > SHORT_TABLE_LINES)),
  )) {
    const index = columns.indexOf(column)
    const [nearest, fartherColumn] = [columns[index - 1], columns[index + 1]]
      .flatMap((next) => (next && ![...column.lines].some((line) => next.lines.has(line)) ? next : []))
      .sort((a, b) => getHorizontalOverlap(b, column) - getHorizontalOverlap(a, column))
    if (!nearest) continue
    columns.splice(index, 1)
    if (fartherColumn && [0, 1, 2].some((line) => nearest.lines.has(line) && fartherColumn.lines.has(line))) continue
    nearest.left = Math.min(nearest.left, column.left)
    nearest.right = Math.max(nearest.right, column.right)
  }
  return columns
}

/**
 * Splits closely spaced cells that were extracted as one fragment, where a word boundary aligns with a column boundary.
 */
function splitAtGutters(fragment: Fragment, columns: Column[], area: TableArea): Fragment[] {
  if (columns.filter((column) => getHorizontalOverlap(column, fragment) > 1).length < 2) return [fragment]
  return splitFragment(fragment, (previousWord, word) => {
    const index = columns.findIndex(({ right }) => right > word.left + 1)
    const [left, right] = [columns[index - 1], columns[index]]
    if (!left || !right || !word.leadingSpace || previousWord.right > right.left + 1) return false
    if (area.vertical.some((rule) => Math.abs(rule.left - right.left) < 2 * SNAP_TOLERANCE && !rule.isFillEdge))
      return false
    if (Math.abs(word.left - right.textLeft) < ALIGNMENT_TOLERANCE) return true
    return (
      previousWord.left <= left.right &&
      (getExcessGap(previousWord, word) > GUTTER_GAP_EM || (isNumeric(previousWord.text) && isNumeric(word.text)))
    )
  })
}

export function assignColumns(fragment: Fragment, columns: Column[]): CellFragment {
  const overlaps = columns.map((column) => getHorizontalOverlap(column, fragment))
  const isInColumn = (overlap: number, index: number): boolean =>
    overlap >
    Math.min(
      MIN_FRAGMENT_OVERLAP_RATIO * getWidth(fragment),
      MIN_COLUMN_OVERLAP_RATIO * getWidth(columns[index] ?? fragment),
      MIN_OVERLAP_POINTS,
    )
  const nearest = overlaps.indexOf(Math.max(...overlaps))
  const firstColumn = overlaps.findIndex(isInColumn)
  return firstColumn < 0
    ? { ...fragment, firstColumn: nearest, lastColumn: nearest }
    : { ...fragment, firstColumn, lastColumn: overlaps.findLastIndex(isInColumn) }
}

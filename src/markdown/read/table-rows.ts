import { splitTableCells } from './leaf-blocks.ts'

const YEAR = /\b(?:19|20)\d\d\W*$/
const BOLD_CELL = /^\*\*[^*]+\*\*$/
/** A year can be a column label, and any other number is a value. */
const VALUE_CELL = /^\W*(?!(?:19|20)\d\d\W*$)\d[\d.,]*\W*$/

/** The delimiter is not known here, so these patterns accept any of the usual ones. */
const CSV_DELIMITER = /[,;\t|]/
/** A spreadsheet exports a spanning cell as empty cells. */
const CSV_SPAN = /[^,;\t|]([,;\t|])\1+[^,;\t|\s]/
const CSV_ROW_WITHOUT_LABEL = /^(?:"")?[,;\t|].*[^,;|"\s]/
/** A number, a date or a time. */
const NUMERIC_CELL = /^\W*\d[\W\d]*$/
const MISSING_VALUE = /^"?(?:n\/?a|n\.[ad]\.|nan|nil|null|none|missing|unknown|tb[ad]|[-–—.:?*x]*)"?$/i

const getCells = (row: string): string[] => splitTableCells(row.replace(/^[ >]+/, ''))

/** Whether `row` has only a label, which spans the table or is in its first column, as above a group of rows. */
export function isGroupLabel(row: string): boolean {
  const [label, ...values] = getCells(row)
  return Boolean(label) && values.length > 0 && values.every((value) => value === '' || value === label)
}

/** Whether `row` continues a CSV `header`: it names the columns that `header` only groups, or gives their units. */
export function isCsvSubheader(header: string, row: string, nextRow: string): boolean {
  const cells = row.split(CSV_DELIMITER)
  const valueColumns = nextRow.split(CSV_DELIMITER).flatMap((cell, column) => (VALUE_CELL.test(cell) ? column : []))
  if (valueColumns.length === 0 || cells.some((cell) => VALUE_CELL.test(cell))) return false
  if (CSV_SPAN.test(header) || CSV_ROW_WITHOUT_LABEL.test(row)) return true
  // A data row has no text in a column of values, other than a placeholder for a missing one.
  const hasUnit = valueColumns.some((column) => !MISSING_VALUE.test(cells[column]?.trim() ?? ''))
  return hasUnit && !cells.some((cell) => NUMERIC_CELL.test(cell))
}

/**
 * Markdown allows one header row, so further ones are written as body rows. Returns whether `row` is one of those,
 * given that all rows between `header` and it are.
 */
export function isHeaderContinuation(header: string, row: string): boolean {
  const headerCells = getCells(header)
  const [label = '', ...cells] = getCells(row)
  const filledCells = cells.filter(Boolean)
  if (filledCells.length === 0 || filledCells.some((cell) => VALUE_CELL.test(cell))) return false
  // A spanning cell is written as repeated or empty cells.
  const hasSpan = headerCells.some((cell, index) => index > 0 && (cell === '' || cell === headerCells[index - 1]))
  const hasColumnLabels = filledCells.every(
    (cell) => BOLD_CELL.test(cell) || (filledCells.length > 1 && YEAR.test(cell)),
  )
  return hasSpan && (label === '' || label === headerCells[0] || hasColumnLabels)
}

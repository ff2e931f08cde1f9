import Papa from 'papaparse'
import type { Block, Page } from '../core/page.ts'
import { convertText } from './convert-text.ts'

const DELIMITERS = [',', ';', '\t', '|']
const SAMPLE_LENGTH = 50_000
const SAMPLE_ROW_COUNT = 60
const MIN_HEADER_WIDTH_RATIO = 0.7
const SEPARATOR_DIRECTIVE = /^"?sep=/i
const NUMERIC_CELL = /^[-+]?[\d.,]+$/
const OPENING_FENCE = /^\s*(`{3,}|~{3,})/

interface SampleRow {
  start: number
  cells: string[]
  /** The number of cells up to the last that is not empty. */
  width: number
}

function parseSample(
  text: string,
  delimiter: string,
): { rows: SampleRow[]; typicalWidth: number; typicalRowCount: number } {
  const rows: SampleRow[] = []
  let start = 0
  Papa.parse<string[]>(text.slice(0, SAMPLE_LENGTH), {
    delimiter,
    preview: SAMPLE_ROW_COUNT,
    step({ data: cells, meta }) {
      rows.push({ start, cells, width: cells.findLastIndex((cell) => cell.trim() !== '') + 1 })
      start = meta.cursor
    },
  })
  const widths = rows.flatMap(({ width }) => width || []).sort((a, b) => a - b)
  const typicalWidth = widths[widths.length >> 1] ?? 0
  return { rows, typicalWidth, typicalRowCount: widths.filter((width) => width > 1 && width === typicalWidth).length }
}

/** Returns the offset of the header row, which can follow a `sep=` line, comments, titles and empty rows. */
function findHeaderStart(text: string): number {
  // Papa Parse guesses the delimiter from the first rows alone, which a title misleads.
  const { rows, typicalWidth } = DELIMITERS.map((delimiter) => parseSample(text, delimiter)).reduce((best, sample) =>
    sample.typicalRowCount * Math.sqrt(sample.typicalWidth) > best.typicalRowCount * Math.sqrt(best.typicalWidth)
      ? sample
      : best,
  )
  const header = rows.find(({ cells: [firstCell = ''], width }, index) => {
    const nextRow = rows[index + 1]
    if (SEPARATOR_DIRECTIVE.test(firstCell) || width <= typicalWidth / 2) return false
    // A header may be narrower than its rows, as R writes it, but then data follows directly.
    const isBeforeData = nextRow?.cells.some((cell) => NUMERIC_CELL.test(cell)) && !nextRow.cells[0]?.startsWith('#')
    return (
      width === typicalWidth ||
      isBeforeData ||
      (width > typicalWidth * MIN_HEADER_WIDTH_RATIO && !firstCell.startsWith('#'))
    )
  })
  return header?.start ?? 0
}

/** Returns the end offset of the last row. A file that is wrapped in a code fence ends with the closing fence. */
function findTableEnd(text: string): number {
  const content = text.trimEnd()
  const fence = OPENING_FENCE.exec(content)?.[1]
  return fence && content.endsWith(`\n${fence}`) ? content.slice(0, -fence.length).trimEnd().length : content.length
}

/** Returns CSV or TSV unchanged, as one table block that starts at the header row. */
export function convertCsv(source: string, { url }: { url?: string }): Page {
  const page = convertText(source, { url, shape: 'data' })
  const text = page.markdown
  const start = findHeaderStart(text)
  const preambleEnd = text.slice(0, start).trimEnd().length
  const end = findTableEnd(text)
  const blocks: Block[] = [
    { kind: 'paragraph', start: 0, end: preambleEnd },
    { kind: 'table', start, end },
  ]
  return { ...page, blocks: blocks.filter((block) => block.end > block.start) }
}

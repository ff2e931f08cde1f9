// Record numbers and layouts are those of [MS-XLSB].

import { toBuffer } from '../../../core/to-buffer.ts'
import { ByteCursor } from '../containers/binary.ts'
import type { Part } from '../containers/part.ts'
import type { Block } from '../model/blocks.ts'
import { createDamagedFileError } from '../model/errors.ts'
import { createNumberFormatter, getBuiltInFormat } from '../model/number-format.ts'
import type { TextStyle } from '../model/text-style.ts'
import { WHITE } from '../model/text-style.ts'
import { assertWithinLimit } from '../model/usage.ts'
import { applyFontRuns, createFont, decodeRk, formatBoolean, formatError, readRange } from './biff-values.ts'
import { readDrawings } from './read-xlsx.ts'
import { type CellFormat, type CellValue, createWorkbookBlocks, Sheet } from './sheet.ts'

interface Workbook {
  strings: CellValue[]
  fonts: TextStyle[]
  formats: CellFormat[]
}

const RECORD = {
  row: 0,
  sharedString: 19,
  font: 43,
  numberFormat: 44,
  fill: 45,
  cellFormat: 47,
  columns: 60,
  richCell: 62,
  properties: 153,
  sheet: 156,
  mergedCells: 176,
  conditionalFormat: 461,
  link: 494,
  cellFormats: 617,
  tablePart: 661,
}
const CELL = { blank: 1, rk: 2, error: 3, boolean: 4, real: 5, string: 6, shared: 7 }
/** The type of a formula's cached value, by the formula's record number. */
const FORMULA_RESULTS = new Map([
  [8, CELL.string],
  [9, CELL.real],
  [10, CELL.boolean],
  [11, CELL.error],
])
/** A short cell record follows the previous column. Its number is the long record's plus this offset. */
const SHORT_CELL_OFFSET = 11
const HIDDEN_ROW_FLAG = 0x1000

function readVariableUint(cursor: ByteCursor): number {
  let value = 0
  for (let shift = 0, byte = 0x80; byte & 0x80 && shift < 28; shift += 7) {
    byte = cursor.readUint(1)
    value |= (byte & 0x7f) << shift
  }
  return value
}

function* iterateRecords(part: Part | undefined): Generator<[type: number, data: ByteCursor]> {
  const cursor = new ByteCursor(toBuffer(part?.archive.readBytes(part.path) ?? new Uint8Array()))
  while (!cursor.isAtEnd) yield [readVariableUint(cursor), new ByteCursor(cursor.readBytes(readVariableUint(cursor)))]
}

function readRichString(data: ByteCursor, fonts: TextStyle[]): CellValue {
  const hasRuns = data.readUint(1) & 1
  const text = data.readWideString(4)
  return hasRuns ? applyFontRuns(text, data.readBytes(4 * data.readUint(4)), fonts) : text
}

function readStyles(part: Part | undefined, isEpoch1904: boolean): Omit<Workbook, 'strings'> {
  const patterns = new Map<number, string>()
  const fonts: TextStyle[] = []
  const fills: boolean[] = []
  let formats: CellFormat[] = []
  for (const [type, data] of iterateRecords(part)) {
    const { bytes } = data
    assertWithinLimit('nodes', fonts.length + fills.length + formats.length)
    if (type === RECORD.numberFormat) patterns.set(data.readUint(2), data.readWideString(4))
    else if (type === RECORD.fill) fills.push(data.readUint(4) !== 0)
    // The preceding formats belong to named styles.
    else if (type === RECORD.cellFormats) formats = []
    else if (type === RECORD.font) {
      const isWhite = bytes.readUInt8(12) > 1 && bytes.readInt16LE(14) >= 0 && bytes.readUIntLE(16, 3) === WHITE
      fonts.push(
        createFont(new ByteCursor(bytes, 21).readWideString(4), bytes.readUInt16LE(2), bytes.readUInt16LE(6), isWhite),
      )
    } else if (type === RECORD.cellFormat) {
      const formatId = bytes.readUInt16LE(2)
      const formatNumber = createNumberFormatter(patterns.get(formatId) ?? getBuiltInFormat(formatId), isEpoch1904)
      formats.push({
        font: fonts[bytes.readUInt16LE(4)] ?? {},
        hasFill: fills[bytes.readUInt16LE(6)] ?? false,
        formatNumber,
      })
    }
  }
  return { fonts, formats }
}

function readValue(type: number, data: ByteCursor, { strings, fonts }: Workbook): CellValue | undefined {
  if (type === CELL.rk) return decodeRk(data.readUint(4))
  if (type === CELL.error) return formatError(data.readUint(1))
  if (type === CELL.boolean) return formatBoolean(data.readUint(1))
  if (type === CELL.real) return data.readBytes(8).readDoubleLE()
  if (type === CELL.string) return data.readWideString(4)
  if (type === CELL.shared) return strings[data.readUint(4)]
  return type === RECORD.richCell ? readRichString(data, fonts) : undefined
}

function readSheet(part: Part, workbook: Workbook): Sheet {
  const sheet = new Sheet()
  let [row, column] = [0, -1]
  for (const [type, data] of iterateRecords(part)) {
    if (type === RECORD.row) {
      row = data.readUint(4)
      column = -1
      if (data.bytes.readUInt16LE(10) & HIDDEN_ROW_FLAG) sheet.hiddenRows.add(row)
    } else if (type <= SHORT_CELL_OFFSET + CELL.shared || type === RECORD.richCell) {
      const isShort = type > SHORT_CELL_OFFSET && type !== RECORD.richCell
      column = isShort ? column + 1 : data.readUint(4)
      const format = workbook.formats[data.readBytes(4).readUIntLE(0, 3)]
      const valueType = isShort ? type - SHORT_CELL_OFFSET : (FORMULA_RESULTS.get(type) ?? type)
      sheet.setValue(row, column, readValue(valueType, data, workbook), format)
    } else if (type === RECORD.columns && data.bytes.readUInt8(16) & 1)
      sheet.hideColumns(data.readUint(4), data.readUint(4))
    else if (type === RECORD.mergedCells) sheet.mergeCells(readRange(data, 4))
    else if (type === RECORD.link) sheet.addLink(readRange(data, 4), part.getUrl(data.readWideString(4)))
    else if (type === RECORD.conditionalFormat || type === RECORD.tablePart) sheet.hasDynamicFills = true
  }
  readDrawings(part, sheet)
  return sheet
}

export function readXlsb(part: Part): Block[] {
  const sheetParts: [string, Part][] = []
  let isEpoch1904 = false
  for (const [type, data] of iterateRecords(part)) {
    if (type === RECORD.properties) isEpoch1904 = (data.readUint(1) & 1) === 1
    if (type !== RECORD.sheet || data.readBytes(8).readUInt32LE() !== 0) continue
    const sheetPart = part.findById(data.readWideString(4))
    if (!sheetPart) throw createDamagedFileError()
    assertWithinLimit('nodes', sheetParts.push([data.readWideString(4), sheetPart]))
  }
  const workbook: Workbook = { ...readStyles(part.findByType('styles'), isEpoch1904), strings: [] }
  for (const [type, data] of iterateRecords(part.findByType('sharedStrings')))
    if (type === RECORD.sharedString)
      assertWithinLimit('cells', workbook.strings.push(readRichString(data, workbook.fonts)))
  return createWorkbookBlocks(sheetParts.map(([name, sheetPart]) => [name, readSheet(sheetPart, workbook)]))
}

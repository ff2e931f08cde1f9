import { format, getFormatFromId, isDateFormat } from 'numfmt'

/** The precision of a spreadsheet. Further digits are binary rounding errors. */
const SIGNIFICANT_DIGITS = 15
const MAX_CACHED_VALUES = 10_000
/** Built-in formats that depend on the reader's locale. ISO 8601 is unambiguous. */
const LOCALE_FORMATS: [ids: number[], pattern: string][] = [
  [[14, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81], 'yyyy-mm-dd'],
  [[22, 77], 'yyyy-mm-dd hh:mm'],
]

/** A date of three numbers, such as `06/11/24`, does not show which is the day. */
const NUMERIC_DATE = /(?<![dmy])(?:d{1,2}|m{1,2}|y{2,4})(?:\\?[-/.](?:d{1,2}|m{1,2}|y{2,4})){2}(?![dmy])/i

export type NumberFormatter = (value: number) => string

/** Excel's General format shows as many digits as fit the column, so all are kept. */
function formatGeneral(value: number): string {
  const exactText = String(value)
  if (exactText.length <= SIGNIFICANT_DIGITS && !exactText.includes('e')) return exactText
  const text = String(Number.isInteger(value) ? value : Number(value.toPrecision(SIGNIFICANT_DIGITS)))
  // JavaScript switches to exponents earlier than a spreadsheet does.
  return text.replace(
    /(\d)\.?(\d*)e-([7-9])$/,
    (_, digit, decimals, exponent) => `0.${'0'.repeat(exponent - 1)}${digit}${decimals}`,
  )
}

/** A built-in currency format has the symbol of the reader's locale, which the file does not state. */
export const getBuiltInFormat = (id: number): string =>
  LOCALE_FORMATS.find(([ids]) => ids.includes(id))?.[1] ?? getFormatFromId(id).replace(/"?\$"?/g, '')

/** Returns a function that formats a number as a spreadsheet shows it with the format code `pattern`. */
export function createNumberFormatter(pattern = '', isEpoch1904 = false): NumberFormatter {
  if (/^(?:general|@|)$/i.test(pattern.trim())) return formatGeneral
  let localPattern: string | undefined
  const formatNumber: NumberFormatter = (value) => {
    try {
      // In a currency format, the locale selects only the symbol, and not the decimal separator.
      localPattern ??= isDateFormat(pattern)
        ? pattern.replace(NUMERIC_DATE, 'yyyy-mm-dd')
        : pattern.replace(/(\[\$[^\]-]*)-[^\]]*/g, '$1')
      return format(localPattern, value, { epoch1904: isEpoch1904 }).trim()
    } catch {
      return formatGeneral(value)
    }
  }
  // Dates and counts repeat down a column, and numfmt takes microseconds for each value.
  const textByInteger = new Map<number, string>()
  return (value) =>
    Number.isInteger(value) && (textByInteger.size < MAX_CACHED_VALUES || textByInteger.has(value))
      ? textByInteger.getOrInsertComputed(value, formatNumber)
      : formatNumber(value)
}

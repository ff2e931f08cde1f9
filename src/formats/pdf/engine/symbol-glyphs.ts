import { MATH_AXIS_EM } from '../model/font-metrics.ts'
import type { Style, Word } from '../model/pdf-page.ts'
import { isAccent } from './accents.ts'
import type { Glyph } from './glyph.ts'
import type { Pdfium } from './pdfium.ts'
import { DELIMITER_PIECE, decodeSymbol } from './symbols.ts'

interface SymbolContext {
  glyph: Glyph
  style: Style
  previousGlyph: Glyph
  previousWord: Word | undefined
}

const MAX_MINUS_HEIGHT_EM = 0.1

/** Sets the text of a glyph of a symbolic font, and the baseline of a radical, a large operator or a tall delimiter. */
export function decodeSymbolGlyph(pdfium: Pdfium, textPage: number, context: SymbolContext): void {
  const { glyph, previousGlyph, previousWord } = context
  const { font, size, angle } = context.style
  const width = glyph.right - glyph.left
  const symbol = decodeSymbol(font, glyph.code, width / size)
  if (symbol) Object.assign(glyph, { text: symbol, code: symbol.charCodeAt(0) })
  // A tall vertical bar is a stack of identical glyphs.
  if (font.mathRole === 'extension' && glyph.code === previousGlyph.code && glyph.left === previousGlyph.left)
    glyph.text = DELIMITER_PIECE
  if (angle !== 0 || isAccent(glyph.code)) return
  if (font.mathRole === 'symbols' && glyph.text === '\ufffd') {
    const { bottom, top } = readOutlineExtent(pdfium, textPage, glyph)
    // The minus sign is the font's only flat, wide glyph.
    if (top - bottom < MAX_MINUS_HEIGHT_EM * size && width > size / 2) glyph.text = '−'
  } else if (font.mathRole === 'extension' || glyph.text === '√') {
    const { bottom, top } = readOutlineExtent(pdfium, textPage, glyph)
    // These glyphs hang below their origin, and TeX centers them on the math axis.
    glyph.y = MATH_AXIS_EM * size - (bottom + top) / 2
    if (previousWord && glyph.text === DELIMITER_PIECE && Math.abs(glyph.left - previousGlyph.left) < 1)
      previousWord.y = (previousGlyph.y + glyph.y) / 2
  }
}

/** In PDF coordinates, which increase upwards. */
function readOutlineExtent(pdfium: Pdfium, textPage: number, { index }: Glyph): { bottom: number; top: number } {
  const { api, outputPointer } = pdfium
  api.FPDFText_GetCharBox(textPage, index, outputPointer, outputPointer + 8, outputPointer + 16, outputPointer + 24)
  const { view } = pdfium
  return { bottom: view.getFloat64(outputPointer + 16, true), top: view.getFloat64(outputPointer + 24, true) }
}

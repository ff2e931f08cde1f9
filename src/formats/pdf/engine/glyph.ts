import { GLYPH_CENTER_EM } from '../model/font-metrics.ts'
import type { Pdfium } from './pdfium.ts'
import type { RenderedStyle } from './styles.ts'

export const SPACE = 32
/** The code that PDFium returns for a hyphen at the end of a line. */
const LINE_END_HYPHEN = 2
/** The unnamed bitmap fonts of older TeX documents map these characters to control codes (OT1 and T1 encodings). */
export const TEX_CHARACTERS: Record<number, string> = Object.fromEntries([
  ...['ff', 'fi', 'fl', 'ffi', 'ffl'].flatMap((ligature, index) => [
    [11 + index, ligature],
    [27 + index, ligature],
  ]),
  [21, '–'],
  [22, '—'],
])

const FIRST_CJK_CODE = 0x3000
/** Estimated width at an oblique angle, where the bounding box does not give it. */
const SLANTED_GLYPH_WIDTH_EM = 0.8

/** The current character. Instances are reused, because a long manual has a million characters. */
export class Glyph {
  index = 0
  code = 0
  text = ''
  left = Number.NaN
  right = Number.NaN
  y = Number.NaN
  pageX = Number.NaN
  pageY = Number.NaN
  isRightToLeft = false
}

export function decodeSpecialCharacter(code: number): string {
  if (code === LINE_END_HYPHEN) return '-'
  return code < SPACE || code === 0xfffe ? '\ufffd' : String.fromCodePoint(code)
}

/** Sets the coordinates of `glyph`, from the character at its `index`. */
export function positionGlyph(
  pdfium: Pdfium,
  textPage: number,
  glyph: Glyph,
  { cos, sin, size, angle }: RenderedStyle,
): void {
  const { api, outputPointer, view } = pdfium
  api.FPDFText_GetCharOrigin(textPage, glyph.index, outputPointer, outputPointer + 8)
  api.FPDFText_GetLooseCharBox(textPage, glyph.index, outputPointer + 16)
  const x = view.getFloat64(outputPointer, true)
  const y = view.getFloat64(outputPointer + 8, true)
  const end = pdfium.readFloat(cos < 0 ? 4 : 6) * cos + pdfium.readFloat(sin < 0 ? 7 : 5) * sin
  glyph.left = x * cos + y * sin
  glyph.y = x * sin - y * cos
  // In vertical writing a character's origin is at its end, not at its start.
  const minWidth = angle === 270 && glyph.code >= FIRST_CJK_CODE ? size : 0
  const width = angle % 90 === 0 ? Math.max(minWidth, end - glyph.left) : SLANTED_GLYPH_WIDTH_EM * size
  glyph.right = glyph.left + width
  glyph.pageX = x + (width / 2) * cos - GLYPH_CENTER_EM * size * sin
  glyph.pageY = -y - (width / 2) * sin - GLYPH_CENTER_EM * size * cos
}

/** In vertical writing, unrotated characters advance downwards. */
export function isVerticalWriting(pdfium: Pdfium, textPage: number, index: number): boolean {
  const { api, outputPointer, view } = pdfium
  if (api.FPDFText_GetTextObject(textPage, index) !== api.FPDFText_GetTextObject(textPage, index + 1)) return false
  api.FPDFText_GetMatrix(textPage, index, outputPointer)
  const isUpright = Math.abs(pdfium.readFloat(0)) > Math.abs(pdfium.readFloat(1))
  api.FPDFText_GetCharOrigin(textPage, index, outputPointer, outputPointer + 8)
  api.FPDFText_GetCharOrigin(textPage, index + 1, outputPointer + 16, outputPointer + 24)
  const getDisplacement = (byteOffset: number): number =>
    Math.abs(view.getFloat64(outputPointer + byteOffset, true) - view.getFloat64(outputPointer + byteOffset + 16, true))
  return isUpright && getDisplacement(8) > 2 * getDisplacement(0)
}

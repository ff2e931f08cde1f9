import type { Font, MathRole } from '../model/pdf-page.ts'
import type { Pdfium } from './pdfium.ts'

/** A font with the observed advance widths of its letters. */
export interface MeasuredFont extends Font {
  /** Advance width in em, by character code. Undefined once `isMonospace` is determined. */
  advances: Map<number, number> | undefined
  /** Whether character codes need `decodeSymbol`. */
  isSymbolic: boolean
}

// The weight in a font descriptor is often wrong, so the font name is used. The short patterns match TeX and URW fonts.
const BOLD = /bold|black|heavy|demi|-medi(?:ital)?$|[-.,]bd?i?$|-bd|^(?:cm|sf|ec)\w{0,2}bx|^cmb\d|^Lin\w+[TO]BI?$/i
const ITALIC = /ital|oblique|slant|[-.,](?:\w*it|b?i)$|^(?:cm|sf|ec)(?:bx)?(?:ti|sl)\d|^Lin\w+[TO]B?I$/i
const MONOSPACE = /mono(?!type)|courier|consol|menlo|typewriter|^(?:cm|sf|ec)\w{0,2}tt\d|NimbusMon/i
/** Math fonts, whose italics are not emphasis. */
const MATH = /math|symbol|^(?:cm|r?tx|r?px|lm)(?:mi|sy|ex)/i
const MATH_ROLES: [MathRole, RegExp][] = [
  ['letters', /^(?:cmmib?\d|(?:r|n)?[tp]xb?mi|New[TP]XB?MI|R?MTMI|eur[mb]\d)|Maths?Italic/i],
  ['symbols', /^(?:cmb?sy\d|n?[tp]xb?sys?$|MTSY|msam\d|AdvP4C4E74)|Maths?Symbols/i],
  ['extension', /^(?:cmex\d|n?[tp]xexs?$|MTEX)|Maths?Extension/i],
  ['blackboard', /^(?:msbm\d|[tp]xsyb$)/i],
]
const SYMBOLIC = /^(?:Symbol|OpenSymbol|Wingdings)/
const FLAGS = { italic: 1 << 6, forceBold: 1 << 18 }
/** Minimum number of distinct equal-width letters, including a narrow one, to classify a font as monospace. */
const MIN_LETTERS = 6
const NARROW_LETTERS = [...'fijlrtI'].map((letter) => letter.charCodeAt(0))
const ADVANCE_TOLERANCE_RATIO = 0.04
const FIRST_LETTER_CODE = 65
const LAST_LETTER_CODE = 122
const MIN_ADVANCE_EM = 0.1

/** A document's fonts, keyed by name because a handle is valid only while a page that uses it is open. */
export class FontCache {
  private readonly fontsByName = new Map<string, MeasuredFont>()

  get count(): number {
    return this.fontsByName.size
  }

  getFont(pdfium: Pdfium, handle: number): MeasuredFont {
    const { api } = pdfium
    const fullName = pdfium.readString((buffer, size) => api.FPDFFont_GetBaseFontName(handle, buffer, size), 'utf-8')
    const name = fullName.replace(/^[A-Z]{6}\+/, '')
    const key = name || `${handle}`
    const cachedFont = this.fontsByName.get(key)
    if (cachedFont) return cachedFont
    const flags = Math.max(0, api.FPDFFont_GetFlags(handle))
    const isMonospace = MONOSPACE.test(name)
    const mathRole = MATH_ROLES.find(([, pattern]) => pattern.test(name))?.[0]
    const font = {
      name,
      mathRole,
      isSymbolic: mathRole !== undefined || SYMBOLIC.test(name),
      isBold: BOLD.test(name) || (flags & FLAGS.forceBold) !== 0,
      isItalic: (ITALIC.test(name) || (flags & FLAGS.italic) !== 0) && !mathRole && !MATH.test(name),
      isMonospace,
      advances: isMonospace || mathRole ? undefined : new Map(),
    }
    this.fontsByName.set(key, font)
    return font
  }
}

/** Many monospace fonts lack the fixed-pitch flag, so `isMonospace` is inferred from advance widths. */
export function recordAdvance(font: MeasuredFont, letter: number, advance: number): void {
  const { advances } = font
  if (!advances || letter < FIRST_LETTER_CODE || letter > LAST_LETTER_CODE || advance < MIN_ADVANCE_EM) return
  const [firstAdvance = advance] = advances.values()
  advances.set(letter, advance)
  const isUniformWidth = Math.abs(advance - firstAdvance) < ADVANCE_TOLERANCE_RATIO * firstAdvance
  font.isMonospace =
    isUniformWidth && advances.size >= MIN_LETTERS && NARROW_LETTERS.some((narrowLetter) => advances.has(narrowLetter))
  if (!isUniformWidth || font.isMonospace) font.advances = undefined
}

import type { ScriptPosition } from '../../../markdown/write/super-subscript.ts'
import type { Box } from './geometry.ts'

export type MathRole = 'letters' | 'symbols' | 'extension' | 'blackboard'

export interface Font {
  name: string
  isBold: boolean
  isItalic: boolean
  /** It can become true as more of the font's text is read. */
  isMonospace: boolean
  /** Set for TeX's math fonts. */
  mathRole?: MathRole
}

/** Styles are interned per page, so they can be compared by identity. */
export interface Style {
  font: Font
  size: number
  /** As 0xRRGGBB. */
  color: number
  isBold: boolean
  isItalic: boolean
  isStruck?: boolean
  /** The text direction in degrees, relative to the page's dominant direction. */
  angle: number
}

/** Characters of one style with no space between them. Coordinates follow the text's direction, and `y` is the baseline. */
export interface Word {
  text: string
  /** The whitespace between this word and the previous one. */
  leadingSpace: string
  left: number
  right: number
  y: number
  style: Style
  url: string | undefined
  verticalAlign: ScriptPosition | undefined
  /** Whether `text` is a formula in TeX. */
  isFormula?: boolean
  /** In a tagged PDF, the heading or table cell that contains the word. */
  tag?: HeadingTag | CellTag | undefined
  /** The index of the word's first character in PDFium's text page, and the handle of its text object. */
  index?: number | undefined
  object?: number | undefined
}

/** The words of one heading share this object. */
export interface HeadingTag {
  level: number
}

export interface CellTag {
  /** The table's rows on this page. A merged cell occurs at each position that it spans. */
  grid: CellTag[][]
  isHeader: boolean
}

export interface Shape extends Box {
  /** A `rule` is a horizontal or vertical line, a `fill` a filled rectangle, and a `drawing` any other path. */
  kind: 'rule' | 'fill' | 'drawing' | 'image'
  /** The fill color, if the shape is filled. */
  color?: number
}

/** A page's content, rotated and if necessary mirrored so that its dominant text direction is left to right. */
export interface PdfPage {
  number: number
  /** The page label, if the file defines one that differs from `number`. */
  label?: string
  box: Box
  /** In drawing order. */
  words: Word[]
  shapes: Shape[]
  isMirrored: boolean
  /** The number of characters omitted because they are invisible. */
  hiddenCharacterCount: number
  /** The reason why `words` is incomplete or unreliable. */
  extractionError?: 'image' | 'garbled' | 'damaged'
}

export interface Bookmark {
  title: string
  level: number
  pageNumber: number
  /** The y coordinate of the destination, if specified. */
  y: number | undefined
}

export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/

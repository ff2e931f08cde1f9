import { hasChineseOrJapanese } from '../../../core/writing-systems.ts'
import { type Box, containsPoint } from '../model/geometry.ts'
import { RIGHT_TO_LEFT, type Word } from '../model/pdf-page.ts'
import { ACCENTS, applyAccent, composeAccent, isAccent } from './accents.ts'
import type { LinkArea } from './annotations.ts'
import { type FontCache, recordAdvance } from './fonts.ts'
import { decodeSpecialCharacter, Glyph, isVerticalWriting, positionGlyph, SPACE, TEX_CHARACTERS } from './glyph.ts'
import type { Pdfium } from './pdfium.ts'
import type { TagMap } from './structure-tree.ts'
import { createStyleReader, type RenderedStyle } from './styles.ts'
import { decodeSymbolGlyph } from './symbol-glyphs.ts'
import { DELIMITER_PIECE } from './symbols.ts'

export interface RenderedWord extends Word {
  style: RenderedStyle
  /** The index of the word's first character in the text page. */
  index: number
  /** The handle of the text object that draws the word's first character. */
  object: number
}

/** The parts of a page that set properties of its characters. */
export interface TextContext {
  links: LinkArea[]
  strikeAreas: Box[]
  tags: TagMap
}

/** A wider gap is a space. */
const MIN_SPACE_EM = 0.15
const OVERHANGING_LETTERS = new Set([...'fjvwy'].map((letter) => letter.charCodeAt(0)))
const TAB = 9
const LINE_FEED = 10
const CARRIAGE_RETURN = 13
const NO_BREAK_SPACE = 160
const FIRST_RIGHT_TO_LEFT_CODE = 0x590
const MAX_CODE_POINT = 0x10ffff
const MAX_OVERLAY_OFFSET_EM = 0.5
const OVERPRINT_TOLERANCE_EM = 0.08
const MAX_BACKTRACK_EM = 0.2
const BASELINE_TOLERANCE_EM = 0.2

/**
 * Groups the characters of a text page into words. Spaces are derived from gaps, because PDFium's heuristic splits
 * letter-spaced words.
 */
export class WordReader {
  private readonly words: RenderedWord[] = []
  private readonly pdfium: Pdfium
  private readonly textPage: number
  private readonly context: TextContext
  private readonly struckStyles = new Map<RenderedStyle, RenderedStyle>()
  private readonly getStyle: ReturnType<typeof createStyleReader>
  private glyph = new Glyph()
  private previousGlyph = new Glyph()
  private object = 0
  private style: RenderedStyle | undefined = undefined
  private tag: Word['tag'] = undefined
  private line = { y: Number.NaN, links: [] as LinkArea[] }
  private hasMathFont = false
  private isAfterSpace = false

  constructor(pdfium: Pdfium, textPage: number, fonts: FontCache, context: TextContext) {
    this.pdfium = pdfium
    this.textPage = textPage
    this.context = context
    this.getStyle = createStyleReader(pdfium, textPage, fonts)
  }

  readWords(): RenderedWord[] {
    const characterCount = this.pdfium.api.FPDFText_CountChars(this.textPage)
    for (let index = 0; index < characterCount; index++) this.readCharacter(index)
    return this.words
  }

  private readCharacter(index: number): void {
    const { pdfium, textPage, glyph } = this
    const { api } = pdfium
    const code = api.FPDFText_GetUnicode(textPage, index)
    const isControl = code <= SPACE && !(this.hasMathFont && this.isExtensionGlyph(index))
    const isLineBreak =
      code === LINE_FEED ||
      (code === CARRIAGE_RETURN && (this.style?.font.name || api.FPDFText_IsGenerated(textPage, index)))
    if ((isControl && isLineBreak) || code > MAX_CODE_POINT) return
    if ((isControl && (code === SPACE || code === TAB)) || code === NO_BREAK_SPACE) {
      // The box of an italic letter, an f or a y includes its overhang, which can cover the following gap.
      this.isAfterSpace ||=
        OVERHANGING_LETTERS.has(this.previousGlyph.code) ||
        this.style?.isItalic === true ||
        !api.FPDFText_IsGenerated(textPage, index)
      return
    }
    const object = api.FPDFText_GetTextObject(textPage, index)
    if (!object) return
    glyph.index = index
    glyph.code = code
    glyph.text =
      code > SPACE && code < FIRST_RIGHT_TO_LEFT_CODE ? String.fromCharCode(code) : decodeSpecialCharacter(code)
    glyph.isRightToLeft = code >= FIRST_RIGHT_TO_LEFT_CODE && RIGHT_TO_LEFT.test(glyph.text)
    let style = object === this.object && this.style ? this.style : this.enterTextObject(object)
    positionGlyph(pdfium, textPage, glyph, style)
    if (code < SPACE && !style.font.name) glyph.text = TEX_CHARACTERS[code] ?? glyph.text
    else if (style.font.isSymbolic) {
      this.hasMathFont ||= style.font.mathRole === 'letters' || style.font.mathRole === 'extension'
      decodeSymbolGlyph(pdfium, textPage, {
        glyph,
        previousGlyph: this.previousGlyph,
        previousWord: this.words.at(-1),
        style,
      })
    }
    if (glyph.text === DELIMITER_PIECE) return
    if (this.context.strikeAreas.length > 0) style = this.applyStrikethrough(style)
    const word = this.words[this.words.length - 1]
    const mayOverlay =
      isAccent(glyph.code) || (word !== undefined && glyph.left < (this.previousGlyph.left + word.right) / 2)
    if (mayOverlay && this.isOverlay(word, style)) return
    this.appendGlyph(this.words[this.words.length - 1], style)
    this.glyph = this.previousGlyph
    this.previousGlyph = glyph
    this.isAfterSpace = false
  }

  /** TeX's extension font has delimiters at the codes of whitespace. */
  private isExtensionGlyph(index: number): boolean {
    const { api } = this.pdfium
    if (api.FPDFText_IsGenerated(this.textPage, index)) return false
    const object = api.FPDFText_GetTextObject(this.textPage, index)
    return object !== 0 && this.getStyle(object, index, false).font.mathRole === 'extension'
  }

  private findLinkUrl(x: number, y: number): string | undefined {
    if (y !== this.line.y)
      this.line = { y, links: this.context.links.filter(({ top, bottom }) => y >= top && y <= bottom) }
    return this.line.links.length > 0 ? this.line.links.find((link) => containsPoint(link, x, y))?.url : undefined
  }

  private applyStrikethrough(style: RenderedStyle): RenderedStyle {
    const { pageX, pageY } = this.glyph
    if (!this.context.strikeAreas.some((area) => containsPoint(area, pageX, pageY))) return style
    return this.struckStyles.getOrInsertComputed(style, () => ({ ...style, isStruck: true }))
  }

  private enterTextObject(object: number): RenderedStyle {
    const { index, text } = this.glyph
    const { tags } = this.context
    this.object = object
    if (tags.size > 0) this.tag = tags.get(this.pdfium.api.FPDFPageObj_GetMarkedContentID(object))
    this.style = this.getStyle(
      object,
      index,
      hasChineseOrJapanese(text) && isVerticalWriting(this.pdfium, this.textPage, index),
    )
    return this.style
  }

  /** Detects an accent, the base letter under an accent, or a letter that is overprinted to simulate bold. */
  private isOverlay(word: RenderedWord | undefined, { size, font }: RenderedStyle): boolean {
    const { glyph, previousGlyph } = this
    const { index, code, text, left, right, y } = glyph
    const accent = ACCENTS.get(code)
    if (accent)
      return applyAccent(this.pdfium, this.textPage, this.words, { index, accent, x: glyph.pageX, y: glyph.pageY })
    if (!word || Math.abs(y - word.y) > MAX_OVERLAY_OFFSET_EM * size || right <= previousGlyph.left) return false
    const previousAccent = ACCENTS.get(previousGlyph.code)
    if (!previousAccent || !/\p{L}/u.test(text))
      return (
        code === previousGlyph.code &&
        left !== previousGlyph.left &&
        Math.abs(left - previousGlyph.left) < OVERPRINT_TOLERANCE_EM * size
      )
    if (font.mathRole) {
      // The accent is from a text font, and the letter must retain its own.
      word.text = word.text.slice(0, -1)
      word.right = left
      if (word.text === '') this.isAfterSpace = this.words.pop()?.leadingSpace !== ''
      glyph.text = composeAccent(text, previousAccent)
      return false
    }
    Object.assign(word, { text: word.text.slice(0, -1) + composeAccent(text, previousAccent), right, y })
    previousGlyph.code = code
    return true
  }

  private appendGlyph(word: RenderedWord | undefined, style: RenderedStyle): void {
    const { glyph, previousGlyph } = this
    const { index, text, left, right, y, pageX, pageY } = glyph
    const url = this.context.links.length > 0 ? this.findLinkUrl(pageX, pageY) : undefined
    // The letters of a ligature have the same position. Right-to-left letters stay separate until their line is
    // reordered.
    const isInOrder =
      glyph.isRightToLeft || previousGlyph.isRightToLeft
        ? left === previousGlyph.left
        : left >= previousGlyph.left - MAX_BACKTRACK_EM * style.size
    const isAdjacent =
      word !== undefined &&
      left - word.right < MIN_SPACE_EM * style.size &&
      Math.abs(y - word.y) < BASELINE_TOLERANCE_EM * style.size
    if (
      isAdjacent &&
      isInOrder &&
      !this.isAfterSpace &&
      word.style === style &&
      url === word.url &&
      this.tag === word.tag
    ) {
      if (style.font.advances) recordAdvance(style.font, previousGlyph.code, (left - previousGlyph.left) / style.size)
      word.text = left === previousGlyph.left ? appendLigatureComponent(word.text, glyph) : word.text + text
      word.right = Math.max(word.right, right)
    } else {
      const leadingSpace = this.isAfterSpace ? ' ' : ''
      this.words.push({
        text,
        leadingSpace,
        left,
        right,
        y,
        style,
        url,
        verticalAlign: undefined,
        isFormula: false,
        tag: this.tag,
        index,
        object: this.object,
      })
    }
  }
}

/**
 * PDFium reverses the letters of a right-to-left ligature. Microsoft Word maps each letter of a formula to two copies
 * of it.
 */
const appendLigatureComponent = (word: string, { text, isRightToLeft }: Glyph): string =>
  isRightToLeft ? text + word : (word + text).replace(/([\u{1d400}-\u{1d7ff}])\1$/u, '$1')

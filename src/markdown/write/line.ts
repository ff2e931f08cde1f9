import { escapeInline, escapeLabel } from '../escape.ts'
import { appendText, createOutputElement, getLastChild, type InlineStyleKind, type OutputElement } from '../nodes.ts'
import { appendTo } from './render.ts'
import { needsSpaceBetween, PRICE, type TextBoundary } from './spacing.ts'

export interface InlineStyle {
  /** `TT` is a code span. */
  name: InlineStyleKind
  url?: string
}

/** Text or an atomic element such as an image, with its inline styles, outermost first. */
interface InlineRun {
  content: string | OutputElement
  styles: readonly InlineStyle[]
}

/** Class of the character adjacent to a delimiter, which determines whether CommonMark parses it as a delimiter. */
type AdjacentClass = 'space' | 'punctuation' | 'word' | 'delimiter'

const PUNCTUATION = /[\p{P}!-/:-@[-`{-~]/u
const WORD = /[\p{L}\p{N}\p{M}]/u

const isSameStyle = (a: InlineStyle | undefined, b: InlineStyle | undefined): boolean =>
  a?.name === b?.name && a?.url === b?.url
const isCode = ({ name }: InlineStyle): boolean => name === 'TT'
const hasStrikethrough = (styles: readonly InlineStyle[]): boolean => styles.some(({ name }) => name === 'DEL')
const isEmphasis = (style: InlineStyle | undefined): boolean =>
  style !== undefined && style.name !== 'A' && style.name !== 'TT'

function getCommonStyles(a: readonly InlineStyle[], b: readonly InlineStyle[]): readonly InlineStyle[] {
  let commonCount = 0
  while (commonCount < a.length && commonCount < b.length && isSameStyle(a[commonCount], b[commonCount])) commonCount++
  return commonCount === a.length ? a : a.slice(0, commonCount)
}

function getAtomText({ kind, nodeAttributes, literalText }: OutputElement): string {
  if (kind === 'MATH') return `$${literalText}$`
  return kind === 'NOTEREF' ? `[^${literalText}]` : (nodeAttributes.label ?? '')
}

function classifyCharacter(character: string | undefined): AdjacentClass {
  if (character === undefined || character === ' ') return 'space'
  return PUNCTUATION.test(character) ? 'punctuation' : 'word'
}

function canDelimit(outside: AdjacentClass, inside: string, isNested: boolean): boolean {
  if (outside === 'space' || outside === 'delimiter') return outside === 'space'
  const insideIsWord = WORD.test(inside)
  // A delimiter that could both open and close might pair with that of the emphasis around it.
  return isNested ? outside === 'punctuation' && insideIsWord : outside === 'punctuation' || insideIsWord
}

/** Builds the inline content of one block. Collapses whitespace and moves it outside style delimiters. */
export class LineBuilder {
  private readonly runs: InlineRun[] = []
  private pendingSeparator: { separator: string; styles: readonly InlineStyle[] } | undefined = undefined
  private pendingBoundary: TextBoundary | undefined = undefined
  private hasNumberBoundary = false
  private isJoining = false
  private isInLink = false
  private isAfterFootnote = false
  private pendingText = ''
  private previousClass: AdjacentClass = 'space'

  get isEmpty(): boolean {
    return this.runs.length === 0
  }

  /** True if the next content would be appended without a separator. */
  get endsInText(): boolean {
    return this.pendingSeparator === undefined && this.runs.length > 0
  }

  get endsInBreak(): boolean {
    return this.pendingSeparator?.separator === '\n'
  }

  /** The plain text of the line. */
  get text(): string {
    return this.runs.map(({ content }) => (typeof content === 'string' ? content : getAtomText(content))).join('')
  }

  /** The last few characters of its text. */
  get trailingText(): string {
    return this.runs
      .slice(-4)
      .reduce((tail, { content }) => tail + (typeof content === 'string' ? content.slice(-16) : ' '), '')
  }

  /** Discards the pending separator, so that the next content continues the last word. */
  discardSeparator(): void {
    this.pendingSeparator = undefined
    this.pendingBoundary = undefined
    this.hasNumberBoundary = false
  }

  /** Joins the next content with `separator`, and ignores all other separators up to it. */
  joinNextContent(separator: '' | ' ' = ''): void {
    this.discardSeparator()
    this.isJoining = false
    if (separator) this.addSeparator(separator, [])
    this.isJoining = true
  }

  /** `separator` is a space or a newline. It is written only if more content follows. */
  addSeparator(separator: string, styles: readonly InlineStyle[]): void {
    if (this.isEmpty || this.isJoining) return
    const separatorStyles = separator === '\n' ? styles.filter(({ name }) => name !== 'TT') : styles
    if (!this.pendingSeparator) this.pendingSeparator = { separator, styles: separatorStyles }
    else
      this.pendingSeparator = {
        separator: this.endsInBreak ? '\n' : separator,
        styles: getCommonStyles(this.pendingSeparator.styles, separatorStyles),
      }
  }

  /** A `number` boundary separates only two digits. */
  recordBoundary(boundary: TextBoundary | 'number'): void {
    if (boundary === 'number') this.hasNumberBoundary = true
    else if (this.pendingBoundary !== 'box' && (boundary !== 'phrase' || !this.pendingBoundary))
      this.pendingBoundary = boundary
  }

  addContent(content: string | OutputElement, styles: readonly InlineStyle[]): void {
    const lastRun = this.runs.at(-1)
    if (lastRun && !this.pendingSeparator && typeof content === 'string' && typeof lastRun.content === 'string') {
      // A struck-through price and an adjacent price are separate numbers, regardless of layout.
      const boundary =
        hasStrikethrough(lastRun.styles) !== hasStrikethrough(styles) &&
        PRICE.test(lastRun.content) &&
        PRICE.test(content)
          ? 'box'
          : this.pendingBoundary
      const joinsNumbers = this.hasNumberBoundary && /\d\d/.test(`${lastRun.content.at(-1)}${content[0]}`)
      if (joinsNumbers || (boundary && !styles.some(isCode) && needsSpaceBetween(lastRun.content, content, boundary)))
        this.addSeparator(' ', styles)
    }
    if (lastRun && this.pendingSeparator) {
      const commonStyles = getCommonStyles(getCommonStyles(lastRun.styles, this.pendingSeparator.styles), styles)
      this.runs.push({
        content: this.pendingSeparator.separator === ' ' ? ' ' : createOutputElement('BR'),
        styles: commonStyles,
      })
    }
    this.discardSeparator()
    this.isJoining = false
    this.runs.push({ content, styles })
  }

  /** Moves the content into `block`, and leaves the line empty. */
  moveTo(block: OutputElement): void {
    this.previousClass = 'space'
    this.writeRuns(block, 0, this.runs.length, 0, 'space', false)
    this.flushText(block, 'end')
    this.runs.length = 0
    this.isAfterFootnote = false
    this.isJoining = false
    this.pendingSeparator = undefined
  }

  private writeRuns(
    parent: OutputElement,
    startIndex: number,
    endIndex: number,
    depth: number,
    followingClass: AdjacentClass,
    isNested: boolean,
  ): void {
    for (let start = startIndex; start < endIndex;) {
      const { content, styles } = this.runs[start] as InlineRun
      const style = styles[depth]
      let end = start + 1
      if (!style) this.writeContent(parent, content)
      else {
        while (end < endIndex && isSameStyle(this.runs[end]?.styles[depth], style)) end++
        const nextClass = end < endIndex ? this.classifyRun(end, depth) : followingClass
        const isRepresentable = isEmphasis(style)
          ? canDelimit(this.previousClass, this.getEdgeCharacter(start, depth, 0), isNested) &&
            canDelimit(nextClass, this.getEdgeCharacter(end - 1, depth, -1), isNested)
          : !(style.name === 'TT' && parent.nodeAttributes.isInCell === true && this.breaksCell(start, end))
        // A style that Markdown cannot express here is dropped, since unmatched delimiters would change the text.
        if (isRepresentable) this.writeStyledRuns(parent, style, start, end, depth, isNested)
        else this.writeRuns(parent, start, end, depth + 1, nextClass, isNested)
      }
      start = end
    }
  }

  private writeStyledRuns(
    parent: OutputElement,
    style: InlineStyle,
    start: number,
    end: number,
    depth: number,
    isNested: boolean,
  ): void {
    // Two code spans become adjacent when the emphasis around one is dropped. They are merged, because their backticks
    // would be ambiguous.
    const lastChild = style.name === 'TT' && !this.pendingText ? getLastChild(parent) : null
    const joinsCode = lastChild?.kind === 'TT'
    const styledElement =
      lastChild && joinsCode
        ? lastChild
        : createOutputElement(style.name, { url: style.url, isInCell: parent.nodeAttributes.isInCell })
    this.flushText(parent, style.name === 'A' ? 'bracket' : 'element')
    this.previousClass = 'space'
    if (style.name === 'A') this.isInLink = true
    this.writeRuns(styledElement, start, end, depth + 1, 'space', isNested || isEmphasis(style))
    this.flushText(styledElement, 'end')
    if (style.name === 'A') this.isInLink = false
    if (!joinsCode) appendTo(parent, styledElement)
    this.previousClass = isEmphasis(style) ? 'delimiter' : 'punctuation'
  }

  private writeContent(parent: OutputElement, content: string | OutputElement): void {
    if (typeof content === 'string') {
      this.pendingText += content
      this.previousClass = classifyCharacter(content.at(-1))
      return
    }
    const isFootnoteRef = content.kind === 'NOTEREF'
    this.flushText(parent, isFootnoteRef ? 'bracket' : 'element')
    this.isAfterFootnote = isFootnoteRef
    appendTo(parent, content)
    this.previousClass = content.kind === 'BR' ? 'space' : 'punctuation'
  }

  /**
   * Writes `pendingText`. Turndown escapes it, unless that depends on adjacent content, or the text is all that `parent`
   * contains. Most text is, and costs less without a node of its own.
   */
  private flushText(parent: OutputElement, following: 'bracket' | 'element' | 'end'): void {
    const text = this.pendingText
    if (text === '') return
    this.pendingText = ''
    if (parent.kind === 'TT') {
      parent.literalText += text
      return
    }
    // `!` before a link would make it an image, and `(` or `:` after a footnote reference would make that a link or a
    // definition.
    const needsEndEscape = following === 'bracket' && text.endsWith('!')
    const needsStartEscape = this.isAfterFootnote && /^[(:]/.test(text)
    this.isAfterFootnote = false
    if (needsEndEscape || needsStartEscape || (this.isInLink && /[[\]]/.test(text))) {
      const escaped = (needsStartEscape ? '\\' : '') + (this.isInLink ? escapeLabel(text) : escapeInline(text))
      appendTo(parent, createOutputElement('RAW', {}, needsEndEscape ? `${escaped.slice(0, -1)}\\!` : escaped))
    } else if (following === 'end' && parent.nodeAttributes.childCount === 0) parent.literalText = escapeInline(text)
    else appendText(parent, text)
  }

  /** A backslash followed by a pipe in a code span has no encoding that all parsers keep within one cell. */
  private breaksCell(start: number, end: number): boolean {
    return this.runs
      .slice(start, end)
      .map(({ content }) => content)
      .join('')
      .includes('\\|')
  }

  /** Returns the first or last character inside a style. Nested markup counts as punctuation. */
  private getEdgeCharacter(runIndex: number, depth: number, side: 0 | -1): string {
    const { content, styles } = this.runs[runIndex] as InlineRun
    return typeof content === 'string' && styles.length === depth + 1 ? (content.at(side) as string) : '.'
  }

  private classifyRun(runIndex: number, depth: number): AdjacentClass {
    const { content, styles } = this.runs[runIndex] as InlineRun
    if (typeof content !== 'string') return content.kind === 'BR' ? 'space' : 'punctuation'
    return styles.slice(depth).every(isEmphasis) ? classifyCharacter(content[0]) : 'punctuation'
  }
}

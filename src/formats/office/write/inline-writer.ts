import { groupConsecutive } from '../../../core/group-consecutive.ts'
import type { Link } from '../../../core/page.ts'
import { collapseSpaces } from '../../../core/text.ts'
import { createImageElement, createOutputElement, type InlineStyleKind } from '../../../markdown/nodes.ts'
import { MarkdownBuilder } from '../../../markdown/write/builder.ts'
import { type ScriptPosition, writeSuperSubscript } from '../../../markdown/write/super-subscript.ts'
import type { Block, Inline } from '../model/blocks.ts'
import type { TextStyle } from '../model/text-style.ts'

export interface WriteOptions {
  includeImages?: boolean
  includeLinks?: boolean
}

/** Innermost first. */
const STYLE_KINDS: [keyof TextStyle, InlineStyleKind][] = [
  ['isCode', 'TT'],
  ['isStruck', 'DEL'],
  ['isItalic', 'EM'],
  ['isBold', 'STRONG'],
]

/** Other targets are files on the author's disk, or scripts. */
const toWebUrl = (url = ''): string | undefined =>
  /^\s*(?:https?|ftp|mailto|tel):/i.test(url) ? URL.parse(url)?.href : undefined

const getTarget = (inline: Inline): string | undefined => (inline.kind === 'text' ? inline.style.url : '')

const getScriptPosition = (inline: Inline): ScriptPosition | undefined =>
  inline.kind === 'text' ? (inline.style.verticalAlign ?? inline.style.baselineShift) : undefined

const joinText = (inlines: Inline[]): string =>
  inlines.map((inline) => (inline.kind === 'text' ? inline.text : '')).join('')

/** Writes the content of paragraphs, and collects their links and footnotes. */
export class InlineWriter {
  readonly builder = new MarkdownBuilder()
  readonly links: Link[] = []
  /** The label of each footnote, in order of first reference. */
  readonly noteLabels = new Map<Block[], string>()
  hasBackground = false
  whiteCharacterCount = 0
  private readonly options: WriteOptions

  constructor(options: WriteOptions) {
    this.options = options
  }

  withoutWhiteText(inlines: Inline[]): Inline[] {
    return inlines.map((inline) => {
      if (inline.kind !== 'text' || !inline.style.isWhite || inline.style.hasBackground || this.hasBackground)
        return inline
      this.whiteCharacterCount += inline.text.trim().length
      // The text still takes space, and so separates its neighbours.
      return { kind: 'text', text: ' ', style: {} }
    })
  }

  writeText(text: string): void {
    if (!text.includes('\n')) this.builder.addText(text)
    else
      for (const [index, line] of text.split('\n').entries()) {
        if (index > 0) this.builder.addLineBreak()
        this.builder.addText(line)
      }
  }

  writeInlines(allInlines: Inline[]): void {
    const inlines = this.withoutWhiteText(allInlines)
    // A shift of the whole paragraph is layout, and no exponent.
    const isShifted = inlines.every((inline) => inline.kind !== 'text' || inline.style.baselineShift)
    for (const runs of groupConsecutive(inlines, (inline, previous) => getTarget(inline) === getTarget(previous))) {
      const url = toWebUrl(getTarget(runs[0]))
      const writeContent = (): void => this.writeScripts(runs, isShifted)
      if (url) this.links.push({ text: this.builder.sanitizeText(joinText(runs)).trim(), url })
      if (url && this.options.includeLinks !== false) this.builder.withStyle({ name: 'A', url }, writeContent)
      else writeContent()
    }
  }

  private writeScripts(inlines: Inline[], isShifted: boolean): void {
    for (const runs of groupConsecutive(
      inlines,
      (inline, previous) => getScriptPosition(inline) === getScriptPosition(previous),
    )) {
      const position = getScriptPosition(runs[0])
      if (!position || isShifted) {
        for (const run of runs) this.writeInline(run)
        continue
      }
      const text = joinText(runs)
      const writeContent = (): void => this.builder.addText(text.trim())
      if (/^\s/.test(text)) this.builder.addSpace()
      writeSuperSubscript(this.builder, position, text.trim(), writeContent)
      if (/\s$/.test(text)) this.builder.addSpace()
    }
  }

  private writeInline(inline: Inline): void {
    const { builder } = this
    if (inline.kind === 'text') {
      STYLE_KINDS.reduce(
        (writeContent, [key, name]) =>
          inline.style[key] ? (): void => builder.withStyle({ name }, writeContent) : writeContent,
        (): void => this.writeText(inline.text),
      )()
    } else if (inline.kind === 'anchor') builder.addAnchor(inline.id)
    else if (inline.kind === 'math') writeFormula(builder, inline.tex, inline.isDisplay)
    else if (inline.kind === 'note') {
      const label = this.noteLabels.getOrInsert(inline.blocks, String(this.noteLabels.size + 1))
      builder.addAtom(createOutputElement('NOTEREF', {}, label))
    } else if (this.options.includeImages !== false) {
      const url = toWebUrl(inline.url)
      if (url) builder.addAtom(createImageElement(url, collapseSpaces(builder.sanitizeText(inline.alt))))
      else if (inline.alt) builder.addText(` (Picture: ${inline.alt}) `)
    }
  }
}

function writeFormula(builder: MarkdownBuilder, rawTex: string, isDisplay: boolean): void {
  const tex = collapseSpaces(builder.sanitizeText(rawTex)).trim()
  if (!tex) return
  if (!isDisplay || builder.inlineSeparator) builder.addAtom(createOutputElement('MATH', {}, tex))
  else {
    builder.endLine()
    builder.appendBlock(createOutputElement('DISPLAYMATH', {}, tex))
  }
}

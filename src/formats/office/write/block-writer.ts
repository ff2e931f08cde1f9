import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { MAX_HEADING_LEVEL } from '../../../core/text.ts'
import { createOutputElement } from '../../../markdown/nodes.ts'
import type { MarkdownOutput } from '../../../markdown/write/builder.ts'
import {
  writeCodeBlock,
  writeItems,
  writeNested,
  writeOnSeparateLines,
  writeTableRows,
  writeTitle,
} from '../../../markdown/write/structures.ts'
import { type Block, type Cell, getPlainText, hasText, type Paragraph, type Table } from '../model/blocks.ts'
import { InlineWriter } from './inline-writer.ts'
import { normalizeTable } from './normalize-table.ts'

/** A label that Markdown's own numbering can express. Others, such as `2.1(a)`, are written as text. */
const DECIMAL_LABEL = /^(?:0|[1-9]\d{0,8})\.$/

function getSequenceKind(block: Block): string | undefined {
  if (block.kind !== 'paragraph' || block.headingLevel) return undefined
  return block.listItem ? 'list' : block.role
}

const isStructured = (cell: Cell): boolean =>
  typeof cell === 'object' &&
  cell.blocks.some((block) => block.kind === 'table' || (block.kind === 'paragraph' && block.headingLevel))

/** Splits `paragraphs` into items: each has its first paragraph, its further paragraphs and its sublists. */
function splitListItems(paragraphs: Paragraph[]): [Paragraph, ...Paragraph[]][] {
  const items: [Paragraph, ...Paragraph[]][] = []
  for (const paragraph of paragraphs) {
    const { level = 0, isContinuation } = paragraph.listItem ?? {}
    const lastItem = items.at(-1)
    const depth = level - (lastItem?.[0].listItem?.level ?? 0)
    if (lastItem && depth > 0) lastItem.push(paragraph)
    else if (lastItem && isContinuation) lastItem.push({ ...paragraph, listItem: undefined })
    else items.push([paragraph])
  }
  return items
}

/** Writes the document model through the shared Markdown builder. */
export class BlockWriter extends InlineWriter {
  /** Whether the output has Markdown whose headings the builder has not indexed. */
  hasVerbatimMarkdown = false

  writeDocument(blocks: Block[]): MarkdownOutput {
    this.writeBlocks(blocks)
    for (const [note, label] of this.noteLabels)
      writeNested(this.builder, createOutputElement('FOOTNOTE', { label }), () => this.writeBlocks(note))
    return this.builder.buildMarkdown()
  }

  private writeBlocks(blocks: Block[]): void {
    for (const sequence of groupConsecutive(
      blocks,
      (block, previous) => getSequenceKind(block) === getSequenceKind(previous),
    )) {
      const kind = getSequenceKind(sequence[0])
      const paragraphs = sequence as Paragraph[]
      if (kind === 'list' && !this.builder.inlineSeparator) this.writeList(paragraphs)
      else if (kind === 'code') this.writeCode(paragraphs)
      else if (kind === 'quote') this.writeQuote(paragraphs.map((paragraph) => ({ ...paragraph, role: undefined })))
      else for (const block of sequence) this.writeBlock(block)
    }
  }

  private writeBlock(block: Block): void {
    const { builder, hasBackground } = this
    this.hasBackground ||= 'hasBackground' in block && block.hasBackground === true
    if (block.kind === 'paragraph') this.writeParagraph(block)
    else if (block.kind === 'table') this.writeTable(block)
    else if (block.kind === 'group' && block.role) this.writeQuote(block.blocks)
    else if (block.kind === 'group') this.writeBlocks(block.blocks)
    else if (builder.inlineSeparator) this.writeText(block.markdown)
    else {
      this.hasVerbatimMarkdown = true
      builder.appendBlock(createOutputElement('VERBATIM', {}, block.markdown))
    }
    this.hasBackground = hasBackground
  }

  private writeParagraph({ inlines, headingLevel, listItem }: Paragraph): void {
    const writeContent = (): void => {
      if (listItem?.label) this.builder.addText(`${listItem.label} `)
      this.writeInlines(inlines)
    }
    if (headingLevel) writeTitle(this.builder, `H${Math.min(headingLevel, MAX_HEADING_LEVEL)}`, writeContent)
    else writeOnSeparateLines(this.builder, writeContent)
  }

  private writeQuote(blocks: Block[]): void {
    writeNested(this.builder, createOutputElement('BLOCKQUOTE'), () => this.writeBlocks(blocks))
  }

  private writeCode(paragraphs: Paragraph[]): void {
    const inlines = paragraphs.flatMap((paragraph) => paragraph.inlines)
    // A code block can express neither footnotes nor formatting that changes the meaning.
    const isPlain = inlines.every((inline) =>
      inline.kind === 'text'
        ? !(inline.style.isWhite || inline.style.isStruck || inline.style.verticalAlign)
        : inline.kind === 'anchor',
    )
    if (isPlain)
      writeCodeBlock(this.builder, this.builder.sanitizeText(paragraphs.map(getPlainText).join('\n')), undefined)
    else for (const paragraph of paragraphs) this.writeBlock(paragraph)
  }

  private writeList(paragraphs: Paragraph[]): void {
    const getLabel = ([first]: Paragraph[]): string => first?.listItem?.label ?? ''
    const getNumber = (item: Paragraph[]): number | undefined =>
      DECIMAL_LABEL.test(getLabel(item)) ? Number.parseInt(getLabel(item), 10) : undefined
    // A Markdown renderer counts from the first number, so a gap or a restart needs a separate list.
    const lists = groupConsecutive(splitListItems(paragraphs), (item, previous) => {
      const previousNumber = getNumber(previous)
      return getNumber(item) === (previousNumber === undefined ? undefined : previousNumber + 1)
    })
    for (const items of lists) {
      const isOrdered = getNumber(items[0]) !== undefined
      writeItems(this.builder, isOrdered, (addItem) => {
        for (const item of items) {
          const [first, ...rest] = item
          addItem(Number.parseInt(getLabel(item), 10), () => {
            this.writeBlock(isOrdered ? { ...first, listItem: undefined } : first)
            this.writeBlocks(rest)
          })
        }
      })
    }
  }

  private writeCell(cell: Cell): void {
    if (typeof cell === 'object') this.writeBlock(cell)
    else if (cell) this.writeText(cell)
  }

  private writeTable(table: Table): void {
    const { builder } = this
    const { titles, rows, columnCount, hasHeader } = normalizeTable(table)
    const isLayout = columnCount < 2 || (!hasHeader && rows.some((row) => row.some(isStructured)))
    for (const cell of isLayout ? [...titles, ...rows.flat()] : titles)
      writeOnSeparateLines(builder, () => this.writeCell(cell))
    if (isLayout) return
    if (builder.inlineSeparator) for (const row of rows) writeOnSeparateLines(builder, () => this.writeNestedRow(row))
    // GFM requires a header row. An empty one avoids presenting a data row as column names.
    else writeTableRows(builder, hasHeader ? rows : [[], ...rows], columnCount, (cell) => this.writeCell(cell))
  }

  /** Markdown has no nested tables, so a row of one becomes a line of the outer cell. */
  private writeNestedRow(row: Cell[]): void {
    const { builder } = this
    const { inlineSeparator } = builder
    builder.inlineSeparator = ' '
    for (const [index, cell] of row.slice(0, row.findLastIndex(hasText) + 1).entries()) {
      if (index > 0) builder.addText(' | ')
      this.writeCell(cell)
    }
    builder.inlineSeparator = inlineSeparator
  }
}

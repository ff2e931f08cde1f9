import { truncateLine } from '../../../core/text.ts'
import { MarkdownBuilder } from '../../../markdown/write/builder.ts'
import type { MarkdownStructure } from '../../../markdown/write/offsets.ts'
import { writeTableRows } from '../../../markdown/write/structures.ts'
import type { Selection } from '../classify/output/selection.ts'
import type { TextBlock } from '../parse/text-blocks.ts'

const COLUMN_NAMES = ['Block', 'Result', 'Probability', 'Decided by', 'Text']

/** Writes a table with each block's result, its probability and the reason for the result. */
export function writeExplanation(
  blocks: readonly TextBlock[],
  { selectionMask, probabilities, reasons }: Selection,
): MarkdownStructure {
  const rows = blocks.map((block, index) => [
    String(index),
    selectionMask[index] ? 'kept' : 'omitted',
    (probabilities[index] as number).toFixed(3),
    reasons[index] as string,
    truncateLine(block.text),
  ])
  const builder = new MarkdownBuilder([])
  writeTableRows(builder, [COLUMN_NAMES, ...rows], COLUMN_NAMES.length, (text) => builder.addText(text ?? ''))
  const { invisibleCharacterCount: _, ...structure } = builder.buildMarkdown()
  return structure
}

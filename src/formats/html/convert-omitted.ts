import { PageError } from '../../core/errors.ts'
import type { Page } from '../../core/page.ts'
import { LIST_HEADINGS } from '../../core/suggestions.ts'
import { truncateLine } from '../../core/text.ts'
import { LayoutPlan } from './classify/output/layout-plan.ts'
import type { Selection } from './classify/output/selection.ts'
import { type Classification, selectElements } from './classify/select-content.ts'
import type { HtmlDocument } from './document/read-html.ts'
import { isUiButton } from './parse/text-blocks.ts'
import { findClosest } from './parse/walk.ts'
import { writeMarkdown } from './to-markdown/write.ts'
import type { WriteOptions } from './to-markdown/writer.ts'

/** Selects the labels of visible buttons, which are in no text block. */
function selectButtons({ document, blocks }: HtmlDocument): Selection {
  const buttons = document.controls
    .map(([control]) => control)
    .filter((button) => isUiButton(button) && !findClosest(button, ({ hidden }) => hidden))
  return selectElements(buttons, blocks.length).selection
}

/** Converts the omitted region `regionId`, or with `all` every visible text that `classification` omits. */
export function convertOmitted(
  htmlDocument: HtmlDocument,
  { selection, omissions }: Classification,
  regionId: string,
  options: WriteOptions & { url: string | undefined },
): Page {
  const { metadata, links } = htmlDocument
  const { url } = options
  function writePage(...selections: Selection[]): Page {
    const { invisibleCharacterCount: _, ...output } = writeMarkdown(htmlDocument, selections, new LayoutPlan(), options)
    return { kind: 'html', ...(url && { url }), metadata, ...output, links, items: [], notes: [] }
  }
  if (regionId === 'all') {
    const selectionMask = selection.selectionMask.map((isSelected) => 1 - isSelected)
    return { ...writePage({ ...selection, selectionMask }, selectButtons(htmlDocument)), anchors: [], links: [] }
  }
  const range = omissions.regions.find(({ region }) => region.id === regionId)
  if (!range)
    throw new PageError('no_match', `The page has no omitted region "${truncateLine(regionId)}".`, {
      nextStep: LIST_HEADINGS,
    })
  const selectionMask = new Uint8Array(selection.selectionMask.length).fill(1, range.first, range.end)
  return writePage({ ...selection, selectionMask })
}

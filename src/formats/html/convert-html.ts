import type { Page } from '../../core/page.ts'
import { createApiViewerNotes } from './api-viewer.ts'
import { selectByCss } from './classify/css.ts'
import modelData from './classify/model/model.json' with { type: 'json' }
import { loadModel, type Model } from './classify/model/model.ts'
import { selectContent, selectElements } from './classify/select-content.ts'
import { describeControls } from './controls/describe-controls.ts'
import { convertOmitted } from './convert-omitted.ts'
import { readHtml } from './document/read-html.ts'
import { extractEmbeddedHtml } from './embedded/extract-html.ts'
import { parseAndNormalize } from './normalize/normalize.ts'
import { createConversionNotes } from './notes.ts'
import { countBlockCharacters } from './parse/text-blocks.ts'
import { writeMarkdown } from './to-markdown/write.ts'
import { writeExplanation } from './to-markdown/write-explanation.ts'

/** If the selected content has fewer characters, content is also extracted from the page's embedded data. */
const SPARSE_PAGE_CHARACTERS = 600

export interface ConvertOptions {
  /** The page's URL, used as the base for relative links. */
  url?: string
  /** CSS selector of the elements to convert, instead of the automatic selection. `body` keeps all visible content. */
  selector?: string
  includeImages?: boolean
  includeLinks?: boolean
  /** Replaces the Markdown with a table of all text blocks and why each was kept or omitted. Ignored with `selector`. */
  explain?: boolean
  /** Converts omitted text instead of the main content: an id from `omittedRegions`, or `all`. Ignored with `selector`. */
  omitted?: string
  /**
   * `actdown` adds a fenced block for each form and button. `image` requests screenshots, which cannot be produced from
   * HTML alone.
   */
  format?: 'markdown' | 'actdown' | 'image'
}

export interface InternalConvertOptions extends ConvertOptions {
  /** Leaves the `links` and `items` of an HTML page empty, for a caller that reads only its text. */
  isTextOnly?: boolean
}

export function convertWithModel(html: string, options: InternalConvertOptions, model: Model): Page {
  const { url, includeImages = true, includeLinks = true } = options
  const selector = options.selector?.trim()
  const htmlDocument = readHtml(html, url, options.isTextOnly)
  const { document, resolve, blocks, items, metadata, links } = htmlDocument
  const selectorMatches = selector ? selectByCss(document.root, selector) : undefined
  const classification = selectorMatches
    ? selectElements(selectorMatches, blocks.length)
    : selectContent(htmlDocument, model)
  if (options.omitted && !selector)
    return convertOmitted(htmlDocument, classification, options.omitted, {
      url,
      includeImages,
      includeLinks,
      inserts: [],
      embeddedDocument: undefined,
    })
  const { selection, plan, omissions } = classification
  const selectedBlocks = blocks.filter((_, index) => selection.selectionMask[index])
  const selectedLength = countBlockCharacters(selectedBlocks)
  const isSparse = !selector && selectedLength < SPARSE_PAGE_CHARACTERS
  const embeddedContent = isSparse ? extractEmbeddedHtml(document, items, selectedBlocks) : ''
  const actdown = options.format === 'actdown' ? describeControls(document, resolve, url, selectorMatches) : undefined
  const { invisibleCharacterCount, ...output } = writeMarkdown(htmlDocument, [selection], plan, {
    includeImages,
    includeLinks,
    inserts: actdown?.inserts ?? [],
    embeddedDocument: embeddedContent ? parseAndNormalize(embeddedContent, document) : undefined,
  })
  const { markdown } = output
  const notes = createConversionNotes(htmlDocument, {
    ...omissions,
    selectedLength,
    markdown,
    invisibleCharacterCount,
    hasEmbeddedContent: embeddedContent !== '',
  })
  if (isSparse) notes.unshift(...createApiViewerNotes(html, url))
  return {
    kind: 'html',
    ...(url && { url }),
    metadata,
    ...output,
    ...(options.explain && !selector && writeExplanation(blocks, selection)),
    links,
    items: options.isTextOnly ? [] : items,
    notes: actdown ? [...notes, actdown.note] : notes,
    ...(omissions.regions.length > 0 && { omittedRegions: omissions.regions.map(({ region }) => region) }),
    ...(actdown && { controls: actdown.blocks }),
  }
}

let bundledModel: Model | undefined

/** Converts a page's HTML to Markdown, with its metadata, structure and links. It needs no network. */
export function convertHtml(html: string, options: ConvertOptions = {}): Page {
  bundledModel ??= loadModel(modelData)
  return convertWithModel(html, options, bundledModel)
}

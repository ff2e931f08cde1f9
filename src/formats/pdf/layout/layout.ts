import { mergeFormulas } from '../math/formulas.ts'
import { DEFAULT_FONT_SIZE } from '../model/font-metrics.ts'
import { type Box, getHeight, getWidth } from '../model/geometry.ts'
import type { Bookmark, PdfPage, Style } from '../model/pdf-page.ts'
import { detectAlignedTables } from '../tables/aligned-tables.ts'
import { detectTableContinuation } from '../tables/continued-tables.ts'
import { detectRuledTables } from '../tables/ruled-tables.ts'
import { detectTaggedTables } from '../tables/tagged-tables.ts'
import { buildFragments } from '../text/build-fragments.ts'
import { splitIntoRegions } from '../text/columns.ts'
import { type Fragment, groupByLine, type Table } from '../text/fragments.ts'
import { createLineJoiner, type JoinLines } from '../text/join-lines.ts'
import { findBodyStyle } from './body-style.ts'
import { markBookmarkHeadings } from './bookmarks.ts'
import { detectFigures, mergeChartLabels } from './figures.ts'
import { removeHeadersAndFooters, splitMarginLines } from './headers-footers.ts'
import type { LaidOutPage } from './heading-candidates.ts'
import { markHeadingsByStyle } from './headings.ts'
import { withoutLineNumbers } from './line-numbers.ts'
import { buildLines, insertVectorBullets } from './lines.ts'
import { splitPanels, splitSequentialPanels } from './panels.ts'
import { buildPdfBlocks, createLeadingLookup, type PdfBlock, type Typesetting } from './paragraphs.ts'
import { straightenRotatedLabels } from './rotated-labels.ts'
import { markTaggedHeadings } from './tagged-headings.ts'

export interface PageBlocks {
  number: number
  label: string | undefined
  blocks: PdfBlock[]
  /** Joins the wrapped lines of the page's table cells. */
  joinLines: JoinLines
}

const PAGE_BOTTOM_RATIO = 0.3
/** With fewer bookmarks or tagged headings, the document does not declare its outline. */
const MIN_DECLARED_HEADINGS = 2

/** The state that carries over from one batch of pages to the next. */
export interface LayoutState {
  /** The ranks of the heading styles so far. */
  ranks: Set<number>
  /** The table that ends near the bottom of the last page, and so can continue on the next. */
  openTable?: Table | undefined
}

/** Detects the blocks of consecutive pages. */
export function analyzeLayout(pdfPages: PdfPage[], bookmarks: Bookmark[], state: LayoutState): PageBlocks[] {
  const fragmentedPages = pdfPages
    .map(mergeFormulas)
    .map((page) => ({ ...page, fragments: withoutLineNumbers(buildFragments(page)) }))
  const allFragments = fragmentedPages.flatMap(({ fragments }) => fragments)
  const joinLines = createLineJoiner(allFragments.map(({ text }) => text))
  const bodySize = findBodyStyle(allFragments)?.size ?? DEFAULT_FONT_SIZE
  removeHeadersAndFooters(fragmentedPages, bodySize)
  const pages = fragmentedPages.map((page) => {
    const figures = detectFigures(page, page.fragments)
    const lines = detectRegions(page, figures, bodySize, state.openTable)
      .flatMap((region) => splitPanels(region, bodySize))
      .flatMap(buildLines)
    state.openTable = lines
      .slice(-2)
      .findLast(
        ({ table, bottom }) => table && page.box.bottom - bottom < getHeight(page.box) * PAGE_BOTTOM_RATIO,
      )?.table
    return { ...page, figures, lines }
  })
  const lines = pages.flatMap((page) => page.lines)
  const typesetting = { getLeading: createLeadingLookup(lines), joinLines }
  const bodyStyle = findBodyStyle(lines.flatMap((line): Fragment[] => line.table?.lines.flat() ?? [line]))
  markHeadings(pages, bookmarks, bodyStyle, typesetting, state.ranks)
  return pages.map(({ number, label, lines }) => ({
    number,
    label,
    blocks: buildPdfBlocks(lines, typesetting),
    joinLines,
  }))
}

const isLandscape = (box: Box): boolean => getWidth(box) > getHeight(box)

/** Returns the page's regions in reading order, with each table as one fragment. */
function detectRegions(
  { fragments, shapes, box, isMirrored }: PdfPage & { fragments: Fragment[] },
  figures: Box[],
  bodySize: number,
  openTable: Table | undefined,
): Fragment[][] {
  const uprightFragments = isMirrored ? fragments : straightenRotatedLabels(fragments, figures)
  const withRuledTables = mergeChartLabels(
    detectRuledTables(detectTaggedTables(insertVectorBullets(uprightFragments, shapes)), shapes, figures),
    figures,
  )
  const detectInRegions = (pageFragments: Fragment[]): Fragment[][] =>
    splitMarginLines(pageFragments, box)
      .flatMap((part) => (isLandscape(box) ? splitSequentialPanels(part, bodySize) : [part]))
      .flatMap(splitIntoRegions)
      .map((region) => detectAlignedTables(region, shapes, figures))
  const regions = detectInRegions(withRuledTables)
  if (!openTable || groupByLine(regions.flat())[0]?.some(({ table }) => table?.rows)) return regions
  return detectInRegions(detectTableContinuation(withRuledTables, shapes, openTable))
}

/** Takes headings from the bookmarks, else from the tags, else from the text's style. */
function markHeadings(
  pages: (LaidOutPage & { number: number })[],
  bookmarks: Bookmark[],
  bodyStyle: Style | undefined,
  typesetting: Typesetting,
  ranks: Set<number>,
): void {
  const hasBookmarks = bookmarks.length >= MIN_DECLARED_HEADINGS
  for (const { lines, number } of hasBookmarks ? pages : [])
    markBookmarkHeadings(
      lines,
      bookmarks.filter(({ pageNumber }) => pageNumber === number),
    )
  const taggedHeadings = pages.flatMap(({ lines }) => markTaggedHeadings(lines))
  const declaredHeadings = hasBookmarks ? bookmarks : taggedHeadings
  const declaredDepth =
    declaredHeadings.length >= MIN_DECLARED_HEADINGS
      ? declaredHeadings.reduce((maxLevel, { level }) => Math.max(maxLevel, level), 0)
      : 0
  // Slides often have bookmarks for their sections and none for their titles, or tags for their titles alone.
  const isSlide = ({ box, lines }: LaidOutPage): boolean =>
    isLandscape(box) && !(hasBookmarks && lines.some(({ heading }) => heading))
  if (bodyStyle)
    markHeadingsByStyle(declaredDepth > 0 ? pages.filter(isSlide) : pages, bodyStyle, typesetting, ranks, declaredDepth)
}

import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { countOccurrences } from '../model/frequency.ts'
import { type Box, getHeight, getHorizontalOverlap, getWidth } from '../model/geometry.ts'
import { type Fragment, isPlaceholder, isSameLine } from '../text/fragments.ts'

interface TextPage {
  number: number
  box: Box
  fragments: Fragment[]
}

interface Candidate {
  fragments: Fragment[]
  /** The vertical position on the page and the font size. */
  positionKey: string
  keys: string[]
  mayBeTitle: boolean
}

const MARGIN_RATIO = 0.2
/** The fraction of the page height at each edge that is outside the body of nearly every document. */
export const OUTER_MARGIN_RATIO = 0.085
const MAX_LINES = 3
const MAX_LENGTH = 200
/** Baseline distance, greater than that between the lines of a paragraph. */
const MIN_SEPARATION_EM = 1.7
const SHORT_DOCUMENT_PAGES = 4
const MIN_SHORT_DOCUMENT_REPEATS = 2
const MIN_REPEATS = 3
/** Fraction of the candidates at one position that must repeat. */
const MIN_REPEATED_RATIO = 0.7
const MAX_PAGES_PER_REPEAT = 5
/** Text that repeats on a larger fraction of the pages is not a title. */
const MAX_TITLE_PAGE_RATIO = 0.8
/** Size ratios are relative to the body font size. */
const MAX_SIZE_RATIO = 1.25
const MIN_SLIDE_TITLE_SIZE_RATIO = 0.75
const MIN_TITLE_SIZE_RATIO = 1.1
const POSITION_BUCKET_POINTS = 3
const MAX_CELL_LENGTH = 25
const MAX_ROW_GAP_EM = 3.2
const MIN_ALIGNED_CELL_RATIO = 0.7

/** Removes headers, footers and page numbers: separated lines at a page edge that repeat at the same position. */
export function removeHeadersAndFooters(pages: TextPage[], bodySize: number): void {
  const candidates = pages.flatMap((page) => findCandidates(page, bodySize))
  const keyCounts = countOccurrences(candidates.flatMap(({ keys }) => keys))
  const minRepeats = pages.length <= SHORT_DOCUMENT_PAGES ? MIN_SHORT_DOCUMENT_REPEATS : MIN_REPEATS
  const repeatedCandidates = candidates.filter(({ keys }) =>
    keys.some((key) => (keyCounts.get(key) ?? 0) >= minRepeats),
  )
  const positionCounts = countOccurrences(candidates.map(({ positionKey }) => positionKey))
  const repeatsByPosition = countOccurrences(repeatedCandidates.map(({ positionKey }) => positionKey))
  // The header of a short chapter does not repeat, but has the same position as the other headers.
  const isHeaderOrFooter = ({ positionKey }: Candidate): boolean =>
    (repeatsByPosition.get(positionKey) ?? 0) >=
    Math.max(2, MIN_REPEATED_RATIO * (positionCounts.get(positionKey) ?? 0), pages.length / MAX_PAGES_PER_REPEAT)
  // A slide title repeats across incremental slides, at the position that all titles share.
  const isTitle = ({ mayBeTitle, keys }: Candidate): boolean =>
    mayBeTitle && !keys.some((key) => (keyCounts.get(key) ?? 0) > MAX_TITLE_PAGE_RATIO * pages.length)
  const removedFragments = new Set(
    candidates
      .filter((candidate) => isHeaderOrFooter(candidate) && !isTitle(candidate))
      .flatMap(({ fragments }) => fragments),
  )
  for (const page of pages) page.fragments = page.fragments.filter((fragment) => !removedFragments.has(fragment))
}

/**
 * Splits `fragments` into the header, the body and the footer, omitting empty parts. A header or a footer that does not
 * repeat remains in the text, and must not be read as part of a column.
 */
export function splitMarginLines(fragments: Fragment[], box: Box): Fragment[][] {
  const isInBody = ({ y }: Fragment): boolean =>
    Math.min(y - box.top, box.bottom - y) >= OUTER_MARGIN_RATIO * getHeight(box)
  if (fragments.every(isInBody)) return [fragments]
  const lines = groupUprightLines(fragments)
  const findMarginLine = (linesFromEdge: Fragment[][], edge: number): Fragment[] => {
    const [line = []] = findEdgeLines(linesFromEdge, edge, box)
    const isInMargin = (fragment: Fragment): boolean => !isPlaceholder(fragment) && !isInBody(fragment)
    const innerY = linesFromEdge[1]?.[0]?.y ?? edge
    const isSeparated = ({ y, size }: Fragment): boolean => Math.abs(innerY - y) > MIN_SEPARATION_EM * size
    return line.every(isInMargin) && line.every(isSeparated) ? line.sort((a, b) => a.left - b.left) : []
  }
  const [header, footer] = [findMarginLine(lines, box.top), findMarginLine(lines.toReversed(), box.bottom)]
  const body = fragments.filter((fragment) => !header.includes(fragment) && !footer.includes(fragment))
  return [header, body, footer].filter((part) => part.length > 0)
}

const groupUprightLines = (fragments: Fragment[]): Fragment[][] =>
  groupConsecutive(
    fragments.filter(({ style }) => style.angle === 0).sort((a, b) => a.y - b.y),
    (fragment, _, line) => isSameLine(line[0] as Fragment, fragment),
  )

function findCandidates(page: TextPage, bodySize: number): Candidate[] {
  const lines = groupUprightLines(page.fragments)
  const marginLines = [
    ...findEdgeLines(lines, page.box.top, page.box),
    ...findEdgeLines(lines.toReversed(), page.box.bottom, page.box),
  ]
  return marginLines.flatMap((fragments) => {
    const [first] = fragments
    if (!first || first.size > bodySize * MAX_SIZE_RATIO) return []
    const [fromTop, fromBottom] = [first.y - page.box.top, first.y - page.box.bottom]
    const positionKey = `${Math.round((fromTop < -fromBottom ? fromTop : fromBottom) / POSITION_BUCKET_POINTS)} ${Math.round(first.size)}`

    const mayBeTitle =
      fromTop < -fromBottom &&
      first.size >
        bodySize * (getWidth(page.box) > getHeight(page.box) ? MIN_SLIDE_TITLE_SIZE_RATIO : MIN_TITLE_SIZE_RATIO)
    return [
      {
        fragments,
        positionKey,
        mayBeTitle,
        keys: getRepetitionKeys(fragments, page.number).map((key) => `${positionKey} ${key}`),
      },
    ]
  })
}

/** Returns the lines between `edge` and the last wide gap within the margin. */
function findEdgeLines(lines: Fragment[][], edge: number, box: Box): Fragment[][] {
  let lineCount = 0
  for (let index = 0; index < MAX_LINES; index++) {
    const [line, next] = [lines[index]?.[0], lines[index + 1]?.[0]]
    if (!line || !next || Math.abs(line.y - edge) > MARGIN_RATIO * getHeight(box)) break
    if (isTableRow(lines[index] ?? [], lines[index + 1] ?? [])) break
    if (Math.abs(next.y - line.y) <= MIN_SEPARATION_EM * line.size) continue
    lineCount = index + 1
    // The line after the header's gap is the first line of the page body.
    if (Math.abs(next.y - edge) > (MARGIN_RATIO / 3) * getHeight(box)) break
  }
  return lines.slice(0, lineCount)
}

/** The header row of a multi-page table also repeats, and must be retained. */
const isTableRow = (line: Fragment[], next: Fragment[]): boolean =>
  line.length > 1 &&
  next.some(({ text }) => text.length < MAX_CELL_LENGTH) &&
  new Set(
    line
      .map((cell) =>
        next.find(
          (nextCell) =>
            getHorizontalOverlap(cell, nextCell) > 0 && Math.abs(nextCell.y - cell.y) < MAX_ROW_GAP_EM * cell.size,
        ),
      )
      .filter(Boolean),
  ).size >= Math.max(2, MIN_ALIGNED_CELL_RATIO * line.length)

/**
 * A line repeats if its text is identical, or if a fragment differs only in a number with a constant offset from
 * `pageNumber`.
 */
function getRepetitionKeys(line: Fragment[], pageNumber: number): string[] {
  const pageNumberKeys = line.flatMap(({ text }) =>
    [...text.slice(0, MAX_LENGTH).matchAll(/\d+/g)].map(
      ({ 0: digits, index }) =>
        `${text.slice(0, index)}#${Number(digits) - pageNumber}#${text.slice(index + digits.length, MAX_LENGTH)}`,
    ),
  )
  const fullText = line.map(({ text }) => text).join(' ')
  return [...new Set([fullText.replace(/\b[ivxl]{1,8}$/, ''), ...pageNumberKeys])]
}

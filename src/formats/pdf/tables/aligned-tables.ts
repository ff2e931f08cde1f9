import { computeMatchRatio } from '../model/frequency.ts'
import { type Box, getBoundingBox, getHorizontalOverlap, intersectsBox } from '../model/geometry.ts'
import type { Shape } from '../model/pdf-page.ts'
import { CAPTION, type Fragment, groupByLine, isPlaceholder, replaceWithPlaceholder } from '../text/fragments.ts'
import { extractRulingLines } from './ruling-lines.ts'
import { buildTable, isInFigure } from './table.ts'
import { isListMarker } from './table-columns.ts'

type Gap = Pick<Box, 'left' | 'right'>

/** Maximum baseline distance between rows, in em. */
const MAX_ROW_GAP_EM = 3.2
/** Maximum consecutive single-cell lines between two rows, such as a wrapped cell or a subheading. */
const MAX_SINGLE_LINES = 8
/** A first line is detached if the gap below it exceeds both this multiple of the next gap and DETACHED_GAP_EM. */
const DETACHED_GAP_RATIO = 1.7
const DETACHED_GAP_EM = 2
const MAX_CODE_DIGIT_RATIO = 0.3
const MAX_TABLE_SHAPES = 500
/** In points. */
const GAP_TOLERANCE = 2
/** A line whose font is larger than this multiple of the previous line's ends the table. */
const MAX_ROW_SIZE_RATIO = 1.25
/** Below this baseline distance, a line in the last column continues the cell above it. */
const TIGHT_LINE_GAP_EM = 1.3
const MAX_WRAPPED_LINE_GAP_EM = 1.45
/** With fewer rows, a line may still introduce new column gaps. */
const MIN_ESTABLISHED_ROWS = 3
const MAX_HEADER_GAP_EM = 2
const MAX_GROUP_TITLE_SIZE_RATIO = 1.1
const MAX_GROUP_TITLE_LENGTH = 40
const CONTENTS_ENTRY_END = /\. ?\. ?\. ?\d+$/

/** Replaces each run of lines with aligned gaps by a table. */
export function detectAlignedTables(region: Fragment[], shapes: Shape[], figures: Box[]): Fragment[] {
  if (region[0]?.style.angle !== 0) return region
  const lines = groupByLine(region)
  let fragments = region
  for (let start = 0, consumedLineCount = 0; start < lines.length; start++) {
    if (findCellGaps(lines[start] ?? []).length === 0) continue
    const end = findRunEnd(lines, start)
    const [firstY = 0, secondY = 0, thirdY = Infinity] = lines
      .slice(start, Math.min(end, start + 3))
      .map(([fragment]) => fragment?.y)
    // A running header or a title may have a gap aligned with one in the table below it.
    const isDetachedLine =
      secondY - firstY > DETACHED_GAP_RATIO * (thirdY - secondY) &&
      lines[start]?.length !== lines[start + 2]?.length &&
      secondY - firstY > DETACHED_GAP_EM * (lines[start + 1]?.[0]?.size ?? 0)
    const firstLineIndex =
      start > consumedLineCount && isHeaderLine(lines[start - 1] ?? [], lines[start] ?? []) ? start - 1 : start
    if (end - firstLineIndex < 2 || isDetachedLine) continue
    const tableFragments = lines.slice(firstLineIndex, end).flat()
    const box = getBoundingBox(tableFragments)
    const horizontal = extractRulingLines(
      shapes.filter((shape) => intersectsBox(box, shape)).slice(0, MAX_TABLE_SHAPES),
    ).horizontal
    const table =
      isCode(tableFragments) ||
      isContentsList(lines.slice(firstLineIndex, end)) ||
      isInFigure(box, tableFragments, figures)
        ? undefined
        : buildTable(tableFragments, { ...box, horizontal, vertical: [], isUnruled: true })
    if (table) fragments = replaceWithPlaceholder(fragments, tableFragments, { words: [], table })
    if (table) consumedLineCount = end
    start = end - 1
  }
  return fragments
}

/** `buildTable` rejects code too, but only after detecting its columns and rows. */
const isCode = (fragments: Fragment[]): boolean =>
  fragments.every(({ isMonospace }) => isMonospace) &&
  computeMatchRatio(
    fragments.flatMap(({ words }) => words),
    ({ text }) => /\d/.test(text),
  ) < MAX_CODE_DIGIT_RATIO

/** `buildTable` rejects a table of contents too, but only after detecting its columns and rows. */
const isContentsList = (lines: Fragment[][]): boolean =>
  lines.every((line) => line.length <= 2 && CONTENTS_ENTRY_END.test(line.at(-1)?.text ?? ''))

const isTaggedHeading = ({ words: [word] }: Fragment): boolean => word?.tag !== undefined && 'level' in word.tag

/** The gap after a bullet or a list number does not separate cells. */
export function findCellGaps(line: Fragment[]): Gap[] {
  if (line.length < 2 || line.some(isPlaceholder) || line.some(isTaggedHeading) || CAPTION.test(line[0]?.text ?? ''))
    return []
  const gaps = line.slice(1).map(({ left }, index) => ({ left: line[index]?.right ?? 0, right: left }))
  return line.length === 2 && isListMarker(line[0]?.text ?? '') ? [] : gaps.filter(({ left, right }) => right > left)
}

function findRunEnd(lines: Fragment[][], start: number): number {
  let gaps = findCellGaps(lines[start] ?? [])
  let end = start + 1
  for (let index = end; index < lines.length && index - end <= MAX_SINGLE_LINES; index++) {
    const line = lines[index] ?? []
    const [first, above] = [line[0], lines[index - 1]?.[0]]
    if (!first || !above || line.some(isPlaceholder) || CAPTION.test(first.text)) break
    const baselineGap = (first.y - above.y) / Math.min(first.size, above.size)
    const unobstructedGaps = gaps.filter(
      (gap) => !line.some(({ left, right }) => left < gap.left + GAP_TOLERANCE && right > gap.right - GAP_TOLERANCE),
    )
    if (
      baselineGap > MAX_ROW_GAP_EM ||
      unobstructedGaps.length < gaps.length / 2 ||
      first.size > MAX_ROW_SIZE_RATIO * above.size
    )
      break
    // A wide space in the continuation of a wrapped cell does not separate cells.
    const lineGaps = baselineGap < TIGHT_LINE_GAP_EM && first.left > (gaps.at(-1)?.left ?? 0) ? [] : findCellGaps(line)
    if (
      lineGaps.some((gap) => gaps.some((columnGap) => getHorizontalOverlap(gap, columnGap) > 0)) ||
      (lineGaps.length > 0 && end - start < MIN_ESTABLISHED_ROWS && unobstructedGaps.length === gaps.length)
    ) {
      if (lineGaps.length >= gaps.length) gaps = lineGaps
      end = index + 1
    } else if (
      end === index &&
      baselineGap < MAX_WRAPPED_LINE_GAP_EM &&
      (first.left > (gaps[0]?.left ?? 0) || /^[\p{Ll}(]/u.test(first.text))
    )
      end = index + 1
  }
  return end
}

/**
 * Header cells may be close enough to form one fragment, and a column group's title is the only fragment on its line.
 */
function isHeaderLine([line, extraFragment]: Fragment[], row: Fragment[]): boolean {
  const [first, second] = row
  if (
    !line ||
    extraFragment ||
    !first ||
    !second ||
    isPlaceholder(line) ||
    first.y - line.y > MAX_HEADER_GAP_EM * first.size ||
    CAPTION.test(line.text)
  )
    return false
  if (
    row.length > 2 &&
    line.left > first.right &&
    line.size < MAX_GROUP_TITLE_SIZE_RATIO * first.size &&
    line.text.length < MAX_GROUP_TITLE_LENGTH &&
    !line.style.isBold === !first.style.isBold
  )
    return true
  return (
    row.every((cell) => line.words.some(({ left }) => Math.abs(left - cell.left) < 1)) &&
    line.style.isBold &&
    !first.style.isBold
  )
}

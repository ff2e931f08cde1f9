import { countOccurrences } from '../model/frequency.ts'
import { getHorizontalOverlap } from '../model/geometry.ts'
import type { Style } from '../model/pdf-page.ts'
import type { Fragment } from '../text/fragments.ts'
import {
  findHeadingCandidates,
  type HeadingCandidate,
  isPeripheralText,
  isSentence,
  isTitleText,
  type LaidOutPage,
  MIN_HEADING_SIZE_RATIO,
  NUMBERED_HEADING,
} from './heading-candidates.ts'
import { isVisuallyDistinct } from './heading-style.ts'
import type { Typesetting } from './paragraphs.ts'

const DIVISION_LABEL =
  /^(?:(?:chapter|part|section|unit|module|lesson|appendix|annex) (?:\d{1,2}|[IVX]+|[A-Z])|\d{1,2})[.:]?$/i
const MAX_OVERLINE_GAP_EM = 3
const MIN_LABEL_REPEATS = 3
const RANK_PER_POINT = 10
const ITALIC_RANK_PENALTY = 0.5

/**
 * Detects headings without bookmarks: short, separated runs of lines that differ from `bodyStyle` in size, weight or
 * color. `ranks` accumulates the document's heading ranks, so that later pages get consistent levels. Levels start at
 * `baseLevel + 1`.
 */
export function markHeadingsByStyle(
  pages: LaidOutPage[],
  bodyStyle: Style,
  typesetting: Typesetting,
  ranks: Set<number>,
  baseLevel = 0,
): void {
  const candidates = pages.flatMap((page) => findHeadingCandidates(page, typesetting)).filter(isTitleText)
  const counts = countOccurrences(candidates.map(({ text }) => text))
  // Repeated text in a small font is a label, such as "Note".
  const isLabel = ({ text, first }: HeadingCandidate): boolean =>
    first.size < bodyStyle.size * MIN_HEADING_SIZE_RATIO && (counts.get(text) ?? 0) >= MIN_LABEL_REPEATS
  const distinctCandidates = candidates.filter(
    (candidate) =>
      !isLabel(candidate) &&
      !isSentence(candidate, bodyStyle) &&
      !isPeripheralText(candidate, bodyStyle) &&
      isVisuallyDistinct(candidate, bodyStyle, typesetting),
  )
  const headings = distinctCandidates.filter(
    (candidate, index) => !isOverline(candidate, distinctCandidates[index + 1]),
  )
  const computeRank = ({ first, text }: HeadingCandidate): number =>
    Math.round(first.size) * RANK_PER_POINT -
    (NUMBERED_HEADING.exec(text)?.[1]?.match(/[^.]+/g)?.length ?? 1) -
    (first.style.isItalic ? ITALIC_RANK_PENALTY : 0)
  for (const candidate of headings) ranks.add(computeRank(candidate))
  const sortedRanks = [...ranks].sort((a, b) => b - a)
  for (const candidate of headings) {
    const heading = { level: baseLevel + sortedRanks.indexOf(computeRank(candidate)) + 1 }
    for (const line of candidate.run) line.heading = heading
    if (candidate.above && isDivisionLabel(candidate.above, candidate)) candidate.above.heading = heading
  }
}

const isDirectlyAbove = (line: Fragment, title: Fragment): boolean =>
  line.y < title.y &&
  title.y - line.y < MAX_OVERLINE_GAP_EM * Math.max(title.size, line.size) &&
  getHorizontalOverlap(line, title) > 0

/** A line directly above a larger heading introduces that heading. As a heading, it would start an empty section. */
const isOverline = ({ last, below }: HeadingCandidate, next: HeadingCandidate | undefined): boolean =>
  next !== undefined &&
  next.first === below &&
  below.size > MIN_HEADING_SIZE_RATIO * last.size &&
  isDirectlyAbove(last, below)

/** Detects a line such as "Chapter 2" or "2", which is the number of the heading below it. */
const isDivisionLabel = (line: Fragment, { first, text }: HeadingCandidate): boolean =>
  DIVISION_LABEL.test(line.text) &&
  !NUMBERED_HEADING.test(text) &&
  isDirectlyAbove(line, first) &&
  (/^\p{L}{4}/u.test(line.text) || line.size >= first.size)

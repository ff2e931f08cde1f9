import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { type Box, getBoundingBox, getHeight, getHorizontalOverlap, getWidth } from '../model/geometry.ts'
import type { Shape } from '../model/pdf-page.ts'
import { createFragment, type Fragment, isPlaceholder, isSameLine, mergeFragments } from '../text/fragments.ts'

/** Adjacent fragments that are consecutive in drawing order. */
interface Run extends Box {
  fragments: Fragment[]
}

/** With more runs, a page is a map or a chart, and its labels are sorted from top to bottom. */
const MAX_RUNS = 300
const MAX_BULLETS = 500
const MAX_RUN_LINE_GAP_EM = 2
const MAX_RUN_OUTDENT_EM = 40
const BASELINE_TOLERANCE_EM = 0.1
const MIN_BLOCK_LINE_LENGTH = 20
/** In points, as are the two widths. */
const SAME_TOP_TOLERANCE = 4
const MIN_COLUMN_WIDTH = 25
const MAX_BULLET_WIDTH = 8
const MAX_BULLET_ASCENT_EM = 0.75
const MAX_BULLET_DESCENT_EM = 0.1
const MAX_BULLET_GAP_EM = 1.6
const MIN_BULLET_WIDTH_EM = 0.15

/** The lines of a region in reading order. */
export function buildLines(region: Fragment[]): Fragment[] {
  const runs = groupConsecutive(region, continuesRun).map((fragments) =>
    Object.assign(getBoundingBox(fragments), { fragments }),
  )
  const orderedRuns = runs.length > MAX_RUNS ? sortTopToBottom(runs) : sortInReadingOrder(runs)
  const lines = groupConsecutive(
    orderedRuns.flatMap(({ fragments }) => fragments),
    (next, previous) =>
      !isPlaceholder(next) && !isPlaceholder(previous) && isSameLine(previous, next) && continuesLine(next, previous),
  )
  return lines.map(mergeFragments)
}

/** Long text in another size on another baseline is a separate block, such as a caption beside a paragraph. */
const continuesLine = (next: Fragment, previous: Fragment): boolean =>
  next.left > previous.left &&
  (next.size === previous.size ||
    Math.abs(next.y - previous.y) < BASELINE_TOLERANCE_EM * next.size ||
    Math.min(next.text.length, previous.text.length) < MIN_BLOCK_LINE_LENGTH)

function continuesRun(next: Fragment, previous: Fragment): boolean {
  if (isPlaceholder(next) || isPlaceholder(previous)) return false
  if (isSameLine(previous, next)) return continuesLine(next, previous)
  return (
    next.y > previous.y &&
    next.y - previous.y < MAX_RUN_LINE_GAP_EM * Math.min(previous.size, next.size) &&
    next.left < previous.right &&
    previous.left - next.right < MAX_RUN_OUTDENT_EM * previous.size
  )
}

const sortTopToBottom = (runs: Run[]): Run[] =>
  runs.toSorted((a, b) => (Math.abs(a.top - b.top) < SAME_TOP_TOLERANCE ? a.left - b.left : a.top - b.top))

/**
 * Recursive XY-cut: splits the runs along an empty strip. Chooses the cut that the drawing order crosses least often,
 * which distinguishes columns from rows.
 */
function sortInReadingOrder(runs: Run[]): Run[] {
  if (runs.length < 2) return runs
  let bestCut: { first: Set<Run>; crossings: number } | undefined
  for (const [start, end] of [
    ['top', 'bottom'],
    ['left', 'right'],
  ] as const) {
    const first = new Set<Run>()
    let maxEnd = -Infinity
    let crossings = 0
    for (const run of runs.toSorted((a, b) => a[start] - b[start])) {
      if (
        first.size > 0 &&
        run[start] >= maxEnd - 1 &&
        crossings < (bestCut?.crossings ?? Infinity) &&
        (start === 'top' || isColumnSplit(runs, first))
      ) {
        bestCut = { first: new Set(first), crossings }
      }
      const index = runs.indexOf(run)
      for (const neighbor of [runs[index - 1], runs[index + 1]]) if (neighbor) crossings += first.has(neighbor) ? -1 : 1
      first.add(run)
      maxEnd = Math.max(maxEnd, run[end])
    }
  }
  const { first } = bestCut ?? {}
  if (!first) return sortTopToBottom(runs)
  return [
    ...sortInReadingOrder(runs.filter((run) => first.has(run))),
    ...sortInReadingOrder(runs.filter((run) => !first.has(run))),
  ]
}

/** Bullets or numbers that are drawn separately from their list items do not form a column. */
function isColumnSplit(runs: Run[], first: Set<Run>): boolean {
  const sides = [[...first], runs.filter((run) => !first.has(run))]
  return sides.every((side) => side.some((run) => getWidth(run) > MIN_COLUMN_WIDTH)) || runs.length === 2
}

/** Browsers draw list bullets as vector shapes. Inserts a bullet character for each such shape. */
export function insertVectorBullets(fragments: Fragment[], shapes: Shape[]): Fragment[] {
  const dots = shapes.filter(
    (shape) =>
      shape.kind === 'drawing' &&
      getWidth(shape) < MAX_BULLET_WIDTH &&
      Math.abs(getWidth(shape) - getHeight(shape)) < 1,
  )
  if (dots.length === 0 || dots.length > MAX_BULLETS) return fragments
  return fragments.map((fragment) => {
    const { size, y, words } = fragment
    const dot = dots.find(
      (shape) =>
        shape.top > y - MAX_BULLET_ASCENT_EM * size &&
        shape.bottom < y + MAX_BULLET_DESCENT_EM * size &&
        shape.right < fragment.left &&
        -getHorizontalOverlap(shape, fragment) < MAX_BULLET_GAP_EM * size &&
        getWidth(shape) > MIN_BULLET_WIDTH_EM * size,
    )
    if (!dot || !words[0] || !/\p{L}/u.test(fragment.text)) return fragment
    return createFragment(
      [{ ...words[0], text: '•', left: dot.left, right: dot.right, url: undefined }, ...words],
      fragment.order,
    )
  })
}

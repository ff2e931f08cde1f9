import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { getTextCenterY } from '../model/font-metrics.ts'
import {
  type Box,
  createBoxFromCorners,
  getBoundingBox,
  getCenterX,
  getHorizontalOverlap,
  intersectsBox,
} from '../model/geometry.ts'
import type { Word } from '../model/pdf-page.ts'
import { createFragment, type Fragment, isSameLine } from '../text/fragments.ts'

const MAX_LABEL_LENGTH = 50
const MIN_LABEL_GAP_EM = 6
const MAX_ROTATED_FRAGMENTS = 500
/** In points. The title of an axis is outside the numbers of its scale. */
const MAX_FIGURE_DISTANCE = 30

/**
 * Replaces each rotated label, such as a column header or the title of an axis, by upright text at its position. Other
 * rotated text, such as a margin note or a sideways table, is laid out in its own direction after the page's body.
 */
export function straightenRotatedLabels(fragments: Fragment[], figures: Box[]): Fragment[] {
  const rotatedFragments = fragments.filter(({ style }) => style.angle !== 0)
  if (rotatedFragments.length === 0 || rotatedFragments.length > MAX_ROTATED_FRAGMENTS) return fragments
  const contentBox = getBoundingBox(fragments.filter(({ style }) => style.angle === 0))
  const labels = rotatedFragments
    .map((fragment) => ({ fragment, ...getPageBounds(fragment) }))
    .filter(({ fragment, ...box }) => {
      if (fragment.text.length > MAX_LABEL_LENGTH) return false
      const neighbors = rotatedFragments.filter((neighbor) => neighbor !== fragment && isSameLine(neighbor, fragment))
      // The axis titles of stacked charts share a baseline.
      if (figures.some((figure) => intersectsBox(figure, box, MAX_FIGURE_DISTANCE)))
        return neighbors.every(
          (neighbor) => -getHorizontalOverlap(neighbor, fragment) > MIN_LABEL_GAP_EM * fragment.size,
        )
      return neighbors.length === 0 && box.left > contentBox.left && box.right < contentBox.right
    })
  // Side-by-side labels differ in length, and need a common baseline to be read as one line.
  const rows = groupConsecutive(
    labels.sort((a, b) => a.top - b.top),
    (label, _, row) => row.every(({ bottom, fragment }) => label.top < bottom && fragment.size === label.fragment.size),
  )
  const replacements = new Map<Fragment, Fragment>()
  for (const row of rows) {
    const y = Math.min(...row.map(({ bottom }) => bottom))
    for (const label of row)
      replacements.set(label.fragment, createUprightFragment(label.fragment, getCenterX(label), y))
  }
  return fragments.map((fragment) => replacements.get(fragment) ?? fragment)
}

/** Returns the bounding box of the center line of `fragment`, in the coordinates of upright text. */
function getPageBounds(fragment: Fragment): Box {
  const { left, right, style } = fragment
  const radians = (style.angle * Math.PI) / 180
  const [cos, sin, y] = [Math.cos(radians), Math.sin(radians), getTextCenterY(fragment)]
  return createBoxFromCorners(left * cos + y * sin, y * cos - left * sin, right * cos + y * sin, y * cos - right * sin)
}

function createUprightFragment({ words, text, style, size, order }: Fragment, centerX: number, y: number): Fragment {
  const bounds = { left: centerX - size / 2, right: centerX + size / 2, y }
  return createFragment([{ ...(words[0] as Word), ...bounds, text, style: { ...style, angle: 0 } }], order)
}

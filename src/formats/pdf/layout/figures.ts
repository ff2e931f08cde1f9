import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { getTextCenterY } from '../model/font-metrics.ts'
import {
  type Box,
  clusterBoxes,
  containsPoint,
  getBoundingBox,
  getCenterX,
  getHeight,
  getWidth,
  intersectsBox,
} from '../model/geometry.ts'
import type { PdfPage, Shape } from '../model/pdf-page.ts'
import { CAPTION, type Fragment, groupByLine, isPlaceholder, replaceWithPlaceholder } from '../text/fragments.ts'

const MAX_FIGURE_SHAPES = 400
/** Maximum distance in points between the shapes of one chart, and between them and their labels. */
const MAX_SHAPE_DISTANCE = 22
/** Lengths are in points. */
const MIN_SHAPE_SIZE = 10
const MAX_SHAPE_WIDTH_RATIO = 0.9
const MIN_DRAWING_SHAPES = 3
const MIN_STROKE_HEIGHT = 20
const MIN_FIGURE_HEIGHT = 30
const MIN_FIGURE_WIDTH = 50
const MAX_LABEL_LENGTH = 40
const MIN_NUMERIC_LABELS = 4
const MAX_LABELS_PER_NUMBER = 3
const MIN_BAR_LENGTHS = 3
const MAX_TICK_LENGTH = 12
const TICK_STEP_TOLERANCE = 0.01
const MIN_TICKS = 4

/**
 * Returns the bounding boxes of a page's charts and diagrams. Their labels are aligned, but are neither table cells nor
 * headings.
 */
export function detectFigures({ shapes, box }: PdfPage, fragments: Fragment[]): Box[] {
  const hasText = (shape: Shape): boolean =>
    fragments.some((fragment) => containsPoint(shape, getCenterX(fragment), getTextCenterY(fragment)))
  const largeShapes = shapes
    .filter(
      (shape) =>
        Math.max(getWidth(shape), getHeight(shape)) > MIN_SHAPE_SIZE &&
        getWidth(shape) < MAX_SHAPE_WIDTH_RATIO * getWidth(box) &&
        (shape.kind === 'drawing' || shape.kind === 'fill'),
    )
    .slice(0, MAX_FIGURE_SHAPES)
  const fills = largeShapes.filter(({ kind }) => kind === 'fill')
  const drawings = clusterBoxes(
    largeShapes.filter(({ kind }) => kind === 'drawing'),
    MAX_SHAPE_DISTANCE,
  ).filter(
    (cluster) =>
      cluster.length >= MIN_DRAWING_SHAPES ||
      cluster.some((shape) => shape.color === undefined && getHeight(shape) > MIN_STROKE_HEIGHT),
  )
  const bars = [
    ...findBarGroups(fills, 'bottom', getWidth, getHeight),
    ...findBarGroups(
      fills.filter((fill) => !hasText(fill)),
      'left',
      getHeight,
      getWidth,
    ),
  ]
  return [...drawings, ...bars, ...findPlotsByAxisLabels(fragments, shapes)]
    .map(getBoundingBox)
    .filter((figure) => getHeight(figure) > MIN_FIGURE_HEIGHT && getWidth(figure) > MIN_FIGURE_WIDTH)
    .map(({ left, top, right, bottom }) => ({
      left: left - MAX_SHAPE_DISTANCE,
      top: top - MAX_SHAPE_DISTANCE / 2,
      right: right + MAX_SHAPE_DISTANCE,
      bottom: bottom + MAX_SHAPE_DISTANCE,
    }))
}

/**
 * Merges the labels of a chart into one fragment as wide as the chart, so that they do not split an adjacent text
 * column.
 */
export function mergeChartLabels(inputFragments: Fragment[], figures: Box[]): Fragment[] {
  let fragments = inputFragments
  for (const figure of clusterBoxes(figures, 0).map(getBoundingBox)) {
    const labels = fragments.filter(
      (fragment) =>
        !isPlaceholder(fragment) &&
        fragment.style.angle === 0 &&
        fragment.text.length < MAX_LABEL_LENGTH &&
        !CAPTION.test(fragment.text) &&
        containsPoint(figure, getCenterX(fragment), fragment.y),
    )
    if (
      labels.filter(({ text }) => !/\p{L}/u.test(text)).length <
      Math.max(MIN_NUMERIC_LABELS, labels.length / MAX_LABELS_PER_NUMBER)
    )
      continue
    const words = groupByLine(labels).flatMap((line) => line.flatMap((label) => label.words))
    fragments = replaceWithPlaceholder(fragments, labels, { words })
  }
  return fragments
}

/** Bars share an axis and a thickness, and differ in length. Shaded table cells do not. */
function findBarGroups(
  fills: Shape[],
  axis: keyof Box,
  getThickness: (box: Box) => number,
  getLength: (box: Box) => number,
): Box[][] {
  return groupByProximity(fills, (fill) => fill[axis])
    .flatMap((alignedFills) => groupByProximity(alignedFills, getThickness))
    .filter((bars) => new Set(bars.map((bar) => Math.round(getLength(bar) / 2))).size >= MIN_BAR_LENGTHS)
}

/**
 * A scale is a column of numbers that decreases in equal steps to zero. Its plot extends to the end of the adjacent
 * axis.
 */
function findPlotsByAxisLabels(fragments: Fragment[], shapes: Shape[]): Box[][] {
  const parseNumber = ({ text }: Fragment): number => Number(text.replace('−', '-').replace(/[,%$\s]/g, '') || 'x')
  const numbers = fragments.filter(
    (fragment) => fragment.text.length < MAX_TICK_LENGTH && !Number.isNaN(parseNumber(fragment)),
  )
  return groupByProximity(numbers, ({ right }) => right)
    .flatMap((column) =>
      groupConsecutive(
        column.sort((a, b) => a.y - b.y),
        (number, previous, [first = previous, second = number]) => {
          const step = parseNumber(previous) - parseNumber(number)
          return step > 0 && Math.abs(step - parseNumber(first) + parseNumber(second)) < step * TICK_STEP_TOLERANCE
        },
      ),
    )
    .filter((scale) => scale.length >= MIN_TICKS && scale.some((number) => parseNumber(number) === 0))
    .flatMap((scale) => {
      const box = getBoundingBox(scale)
      const axis = shapes.find(
        (shape) =>
          shape.kind === 'rule' &&
          getWidth(shape) > MIN_FIGURE_WIDTH &&
          shape.left > box.right &&
          intersectsBox(shape, box, MAX_SHAPE_DISTANCE),
      )
      return axis ? [[box, axis]] : []
    })
}

const groupByProximity = <T>(items: T[], getValue: (item: T) => number): T[][] =>
  groupConsecutive(
    items.toSorted((a, b) => getValue(a) - getValue(b)),
    (item, previous) => getValue(item) - getValue(previous) < 1,
  )

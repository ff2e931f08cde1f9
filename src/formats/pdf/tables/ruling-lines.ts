import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { type Box, containsBox, getHeight, getWidth } from '../model/geometry.ts'
import type { Shape } from '../model/pdf-page.ts'

export interface RulingLine extends Box {
  /**
   * Coordinates where the line's segments meet. A border that is drawn per cell indicates column boundaries this way.
   */
  joints: number[]
  /** Whether the line is only the edge of a filled rectangle. */
  isFillEdge: boolean
}

export interface RulingLines {
  horizontal: RulingLine[]
  vertical: RulingLine[]
}

/** A candidate table region with its ruling lines. */
export interface TableArea extends Box, RulingLines {
  /** Whether the area was detected from aligned gaps alone. */
  isUnruled?: boolean
}

/** In points. Lines within this distance are merged. */
export const SNAP_TOLERANCE = 2.5
/** A rule that is wider than this fraction of its table spans all columns. */
export const FULL_RULE_WIDTH_RATIO = 0.9
const MAX_FILLS = 1500
const WHITE = 0xffffff
/** Number of preceding fills that are searched for one that contains the current fill. */
const FILL_LOOKBACK = 12
const FILL_TOLERANCE = 0.5

/**
 * Returns a page's horizontal and vertical lines with their segments merged, including the edges of filled rectangles.
 */
export function extractRulingLines(shapes: Shape[]): RulingLines {
  const fills = shapes.filter(({ kind, color }) => kind === 'fill' && color !== WHITE).slice(0, MAX_FILLS)
  // Microsoft Word draws an extra fill for each text line inside a shaded cell.
  const boxes = fills.filter(
    (fill, index) =>
      !fills
        .slice(Math.max(0, index - FILL_LOOKBACK), index)
        .some((previousFill) => previousFill.color === fill.color && containsBox(previousFill, fill, FILL_TOLERANCE)),
  )
  const edges = boxes.flatMap(({ left, top, right, bottom }) => [
    { left, right, top, bottom: top },
    { left, right, top: bottom, bottom },
    { left, right: left, top, bottom },
    { left: right, right, top, bottom },
  ])
  const lines = [
    ...shapes.flatMap((shape) => (shape.kind === 'rule' ? { ...shape, isFillEdge: false, joints: [] } : [])),
    ...edges.map((edge) => ({ ...edge, isFillEdge: true, joints: [] })),
  ]
  return {
    horizontal: mergeCollinearLines(
      lines.filter((line) => getWidth(line) > getHeight(line)),
      'top',
      'left',
      'right',
    ),
    vertical: mergeCollinearLines(
      lines.filter((line) => getWidth(line) <= getHeight(line)),
      'left',
      'top',
      'bottom',
    ),
  }
}

function mergeCollinearLines(lines: RulingLine[], axis: keyof Box, start: keyof Box, end: keyof Box): RulingLine[] {
  lines.sort((a, b) => a[axis] - b[axis])
  return groupConsecutive(lines, (line, _, [first = line]) => line[axis] - first[axis] < SNAP_TOLERANCE).flatMap(
    (collinearLines) => {
      const rules: RulingLine[] = []
      for (const line of collinearLines.sort((a, b) => a[start] - b[start])) {
        const previous = rules.at(-1)
        if (!previous || line[start] > previous[end] + SNAP_TOLERANCE) rules.push(line)
        else {
          if (line[start] > previous[end] - SNAP_TOLERANCE) previous.joints.push(line[start])
          previous[end] = Math.max(previous[end], line[end])
          previous.isFillEdge &&= line.isFillEdge
        }
      }
      return rules.filter((rule) => rule[end] - rule[start] > 2 * SNAP_TOLERANCE)
    },
  )
}

/** Sorts `values` and merges those less than `2 * SNAP_TOLERANCE` apart. */
export const dedupeCoordinates = (values: number[]): number[] =>
  groupConsecutive(
    values.toSorted((a, b) => a - b),
    (value, previous) => value - previous < 2 * SNAP_TOLERANCE,
  ).map(([first = 0]) => first)

/** In points. `top` is less than `bottom`. */
export interface Box {
  left: number
  top: number
  right: number
  bottom: number
}

export const getWidth = ({ left, right }: Pick<Box, 'left' | 'right'>): number => right - left
export const getHeight = ({ top, bottom }: Box): number => bottom - top
export const getArea = (box: Box): number => getWidth(box) * getHeight(box)
export const getCenterX = ({ left, right }: Pick<Box, 'left' | 'right'>): number => (left + right) / 2

export const containsPoint = (box: Box, x: number, y: number): boolean =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom

export const containsBox = (outer: Box, inner: Box, tolerance = 0): boolean =>
  inner.left >= outer.left - tolerance &&
  inner.right <= outer.right + tolerance &&
  inner.top >= outer.top - tolerance &&
  inner.bottom <= outer.bottom + tolerance

export const intersectsBox = (a: Box, b: Box, tolerance = 0): boolean =>
  a.left <= b.right + tolerance &&
  b.left <= a.right + tolerance &&
  a.top <= b.bottom + tolerance &&
  b.top <= a.bottom + tolerance

/** Returns the horizontal overlap of `a` and `b` in points, or the negated gap if they are disjoint. */
export const getHorizontalOverlap = (a: Pick<Box, 'left' | 'right'>, b: Pick<Box, 'left' | 'right'>): number =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left)

export function getBoundingBox(boxes: Box[]): Box {
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity }
  for (const { left, top, right, bottom } of boxes) {
    bounds.left = Math.min(bounds.left, left)
    bounds.top = Math.min(bounds.top, top)
    bounds.right = Math.max(bounds.right, right)
    bounds.bottom = Math.max(bounds.bottom, bottom)
  }
  return bounds
}

export const createBoxFromCorners = (x1: number, y1: number, x2: number, y2: number): Box => ({
  left: Math.min(x1, x2),
  top: Math.min(y1, y2),
  right: Math.max(x1, x2),
  bottom: Math.max(y1, y2),
})

/** Rotates a box into the coordinate system of text at angle `degrees`, a multiple of 90. */
export function rotateBox({ left, top, right, bottom }: Box, degrees: number): Box {
  const radians = (degrees * Math.PI) / 180
  const cos = Math.round(Math.cos(radians))
  const sin = Math.round(Math.sin(radians))
  return createBoxFromCorners(
    left * cos - top * sin,
    left * sin + top * cos,
    right * cos - bottom * sin,
    right * sin + bottom * cos,
  )
}

/** Returns the connected components of boxes that intersect within `tolerance`. */
export function clusterBoxes<T extends Box>(boxes: T[], tolerance: number): T[][] {
  const unassigned = new Set(boxes)
  const clusters: T[][] = []
  for (const seed of unassigned) {
    const cluster = [seed]
    unassigned.delete(seed)
    for (const member of cluster) {
      for (const box of unassigned) {
        if (!intersectsBox(member, box, tolerance)) continue
        unassigned.delete(box)
        cluster.push(box)
      }
    }
    clusters.push(cluster)
  }
  return clusters
}

import { type Box, rotateBox } from '../model/geometry.ts'
import { type PdfPage, RIGHT_TO_LEFT, type Shape, type Word } from '../model/pdf-page.ts'

function findDominantAngle(words: Word[]): number {
  const characterCounts = [0, 90, 180, 270].map((angle) =>
    words.filter(({ style }) => style.angle === angle).reduce((sum, word) => sum + word.text.length, 0),
  )
  return 90 * characterCounts.indexOf(Math.max(...characterCounts))
}

/** Rotates and mirrors the page so that layout analysis handles only left-to-right text. */
export function normalizeOrientation(
  words: Word[],
  text: string,
  box: Box,
  shapes: Shape[],
): Pick<PdfPage, 'words' | 'box' | 'shapes' | 'isMirrored'> {
  const angle = words.every(({ style }) => style.angle === 0) ? 0 : findDominantAngle(words)
  const isMirrored =
    RIGHT_TO_LEFT.test(text) && text.split(RIGHT_TO_LEFT).length > (text.match(/\p{L}/gu)?.length ?? 0) / 2
  if (angle === 0 && !isMirrored) return { words, box, shapes, isMirrored }
  const mirrorBox = <T extends Pick<Box, 'left' | 'right'>>(bounds: T): T =>
    isMirrored ? { ...bounds, left: -bounds.right, right: -bounds.left } : bounds
  const styles = new Map(words.map(({ style }) => [style, { ...style, angle: (style.angle - angle + 360) % 360 }]))
  return {
    words: words.map((word) => mirrorBox({ ...word, style: styles.get(word.style) ?? word.style })),
    box: mirrorBox(rotateBox(box, angle)),
    shapes: shapes.map((shape) => mirrorBox({ ...shape, ...rotateBox(shape, angle) })),
    isMirrored,
  }
}

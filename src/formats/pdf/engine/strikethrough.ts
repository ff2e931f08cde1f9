import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { GLYPH_CENTER_EM } from '../model/font-metrics.ts'
import { type Box, getHeight, getHorizontalOverlap, getWidth, rotateBox } from '../model/geometry.ts'
import type { Shape, Word } from '../model/pdf-page.ts'

/** Maximum distance of the line from the glyphs' center. An underline or an overline is farther away. */
const MAX_CENTER_OFFSET_EM = 0.16
const MAX_THICKNESS_EM = 0.15
/** A line that extends farther past the text is a grid line or a connector behind a label. */
const MAX_OVERHANG_EM = 0.6
const MIN_WIDTH_EM = 0.25
const MIN_COVERAGE_RATIO = 0.6
const MAX_RULES = 2000

/** Returns the rules that are drawn through text, each with the area that contains the centers of its struck glyphs. */
export function findStrikeRules(words: Word[], shapes: Shape[]): Map<Shape, Box> {
  const areasByRule = new Map<Shape, Box>()
  const rules = shapes.filter(({ kind }) => kind === 'rule').slice(0, MAX_RULES)
  const angle = words[words.length >> 1]?.style.angle ?? 0
  if (rules.length === 0 || angle % 90 !== 0) return areasByRule
  const lines = groupConsecutive(words, (word, previous) => word.y === previous.y && word.style === previous.style)
  const linesByCenter = Map.groupBy(
    lines.filter(([word]) => word?.style.angle === angle),
    ([word]) => Math.round(getCenterY(word as Word)),
  )
  for (const rule of rules) {
    const box = rotateBox(rule, angle)
    const y = (box.top + box.bottom) / 2
    if (getWidth(box) <= getHeight(box)) continue
    const crossedWords = SEARCH_OFFSETS.flatMap(
      (offset) => linesByCenter.get(Math.round(y) + offset)?.flat() ?? [],
    ).filter(
      (word) =>
        Math.abs(getCenterY(word) - y) < MAX_CENTER_OFFSET_EM * word.style.size &&
        getHorizontalOverlap(word, box) > MIN_WIDTH_EM * word.style.size,
    )
    if (!isStrikeRule(box, crossedWords)) continue
    const margin = MAX_CENTER_OFFSET_EM * (crossedWords[0]?.style.size ?? 0)
    areasByRule.set(rule, rotateBox({ ...box, top: y - margin, bottom: y + margin }, -angle))
  }
  return areasByRule
}

/** In points. */
const SEARCH_OFFSETS = [0, -1, 1, -2, 2, -3, 3]

const getCenterY = ({ y, style }: Word): number => y - GLYPH_CENTER_EM * style.size

function isStrikeRule(rule: Box, crossedWords: Word[]): boolean {
  const size = crossedWords[0]?.style.size ?? 0
  const coveredWidth = crossedWords.reduce((sum, word) => sum + getHorizontalOverlap(word, rule), 0)
  return (
    getHeight(rule) < MAX_THICKNESS_EM * size &&
    coveredWidth > MIN_COVERAGE_RATIO * getWidth(rule) &&
    crossedWords.some(({ left }) => left < rule.left + MAX_OVERHANG_EM * size) &&
    crossedWords.some(({ right }) => right > rule.right - MAX_OVERHANG_EM * size) &&
    crossedWords.some(({ text }) => /[\p{L}\p{N}]/u.test(text))
  )
}

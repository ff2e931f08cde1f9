import type { ScriptPosition } from '../../../markdown/write/super-subscript.ts'
import {
  BOLD,
  DISPLAY_NONE,
  FLEX_OR_GRID,
  HAS_LAYOUT_BOX,
  ICON,
  ITALIC,
  NORMAL_FONT,
  PLACEHOLDER,
  SCREEN_READER_ONLY,
  STRIKETHROUGH,
  SUBSCRIPT,
  SUPERSCRIPT,
  TRANSPARENT,
  ZERO_FONT_SIZE,
} from './style-flags.ts'
import { PRESERVES_WHITESPACE } from './tags.ts'
import type { ReadonlyNode } from './tree.ts'

/** A fast prefilter that most styles fail. */
const HIDDEN_STYLE_PREFILTER =
  /display\s*:\s*none|hidden|collapse|opacity\s*:\s*[0.]|transparent|clip|scale\(0|(?:font|size)\s*:\s*[+-]?(?:[01](?!\d)|\.)|height\s*:\s*0|,\s*0\s*\)|:\s*-\d\d|\/\*/i
const STYLE_FLAG_PATTERNS: [RegExp, number][] = [
  [/line-through/i, STRIKETHROUGH],
  [/(?<!-)font-weight\s*:\s*(?:bold|[6-9]00)/i, BOLD],
  [/(?<!-)font-style\s*:\s*italic/i, ITALIC],
  [/(?<!-)font-weight\s*:\s*(?:normal|[1-4]00)/i, NORMAL_FONT],
  [
    /display\s*:\s*(?:inline-)?(?:block|flex|grid|table)|(?:margin|padding)-(?:left|right|inline)[a-z-]*\s*:\s*0?\.?[1-9]/i,
    HAS_LAYOUT_BOX,
  ],
  [/display\s*:\s*(?:inline-)?(?:flex|grid)/i, FLEX_OR_GRID],
  [/white-space\s*:\s*(?:pre|break-spaces)/i, PRESERVES_WHITESPACE],
  [/font-family\s*:\W{0,3}material/i, ICON],
  [/mso-list\s*:\s*l\d/i, PLACEHOLDER],
]
/** A prefilter for `STYLE_FLAG_PATTERNS`. Most styles set only sizes and colours. */
const STYLE_FLAG_PREFILTER = /line-t|font-[wsf]|display|-left|-right|-inline|white-|mso-|vertical-/i
const ZERO = /^[+-]?(?:0+\.?0*|\.0+)(?:[a-z]+|%)?$/
const ANIMATION_PROPERTIES = ['transform', 'transition', 'animation', 'will-change', 'filter', 'translate']
const ANIMATION_ATTRIBUTES = ['data-w-id', 'data-aos', 'data-framer-appear-id', 'data-animate', 'data-animation']

const DEFAULT_FONT_PX = 16
const MIN_LEGIBLE_FONT_PX = 2
const OFF_SCREEN_OFFSET_PX = -999
const MAX_INVISIBLE_OPACITY = 0.02
/** Text is a superscript or subscript if its font is smaller than this and it is offset from the baseline. */
const MAX_SCRIPT_FONT_PX = 14
const MIN_SCRIPT_OFFSET_PX = 3

function parseDeclarations(style: string): Map<string, string> {
  const declarations = new Map<string, string>()
  const uncommented = style.toLowerCase().replace(/\/\*.*?(?:\*\/|$)/gs, '')
  uncommented.split(';').forEach((declaration) => {
    const colonIndex = declaration.indexOf(':')
    const value = declaration.slice(colonIndex + 1).replace(/! ?important/, '')
    if (colonIndex > 0) declarations.set(declaration.slice(0, colonIndex).trim(), value.trim())
  })
  return declarations
}

/** Converts a CSS length to approximate pixels. Returns NaN if `length` is not numeric. */
function toPixels(length = ''): number {
  const number = Number.parseFloat(length)
  if (length.endsWith('em')) return number * DEFAULT_FONT_PX
  return length.endsWith('%') ? number * (DEFAULT_FONT_PX / 100) : number
}

/** Returns the flags for how `style` hides the text of `node`, or 0 if it is visible. */
function computeHiddenFlags(style: string, node: ReadonlyNode): number {
  if (!HIDDEN_STYLE_PREFILTER.test(style) && !(/background/i.test(style) && /(?<!-)color/i.test(style))) return 0
  const css = parseDeclarations(style)
  const matchesProperty = (property: string, pattern: RegExp): boolean => pattern.test(css.get(property) ?? '')
  if (
    matchesProperty('display', /^none$/) ||
    matchesProperty('content-visibility', /^hidden$/) ||
    matchesProperty('transform', /^scale\(0\)$/)
  )
    return DISPLAY_NONE
  // Images use a transparent colour to hide their alt text, and gradient text to show its background.
  const showsBackground = node.tag === 'img' || style.includes('background')
  if (matchesProperty('color', /^(?:transparent|rgba\((?:[^,]*,){3}\s*0\s*\))$/) && !showsBackground)
    return DISPLAY_NONE
  const background = css.get('background-color') ?? css.get('background')
  if (matchesProperty('color', /^(?!inherit|transparent)./) && css.get('color') === background) return DISPLAY_NONE
  if (
    matchesProperty('clip', /^rect\((?:[01](?:px)?[, ]*){4}\)$/) ||
    matchesProperty('clip-path', /^inset\((?:50|100)%\)$/)
  )
    return SCREEN_READER_ONLY
  const isClipped =
    (matchesProperty('width', ZERO) && matchesProperty('height', ZERO)) ||
    matchesProperty('overflow', /hidden|clip/) ||
    matchesProperty('overflow-y', /hidden|clip/)
  const isCollapsed = ['height', 'max-height', 'width', 'max-width'].some(
    (property) => matchesProperty(property, ZERO) || matchesProperty(property, /^1px$/),
  )
  if (isClipped && isCollapsed && !css.has('padding-bottom') && !css.has('padding-top')) return DISPLAY_NONE
  const offsets = matchesProperty('position', /absolute|fixed|relative/) ? ['left', 'top', 'right'] : []
  if (
    [...offsets, 'margin-left', 'text-indent'].some((property) => toPixels(css.get(property)) <= OFF_SCREEN_OFFSET_PX)
  )
    return SCREEN_READER_ONLY
  // Site builders serve whole sections transparent and fade them in.
  const isTransparent =
    Number.parseFloat(css.get('opacity') ?? '') <= MAX_INVISIBLE_OPACITY &&
    !ANIMATION_PROPERTIES.some((property) => css.has(property)) &&
    !ANIMATION_ATTRIBUTES.some((name) => node.hasAttribute(name))
  const fontSizeFlag =
    toPixels(css.get('font-size')) < MIN_LEGIBLE_FONT_PX || matchesProperty('font', /^0(?:[a-z]+)?[/ ]/)
      ? ZERO_FONT_SIZE
      : 0
  return fontSizeFlag | (isTransparent || matchesProperty('visibility', /^(?:hidden|collapse)$/) ? TRANSPARENT : 0)
}

/** Returns 'sup' or 'sub' if `style` sets that `vertical-align` or offsets small text from the baseline. */
export function parseVerticalAlign(style: string): ScriptPosition | undefined {
  if (!/vertical-align/i.test(style)) return undefined
  const css = parseDeclarations(style)
  const isOffset = css.get('position') === 'relative' && toPixels(css.get('font-size')) < MAX_SCRIPT_FONT_PX
  const verticalOffset = isOffset ? -toPixels(css.get('top')) || toPixels(css.get('bottom')) : 0
  const alignment = css.get('vertical-align')
  if (alignment === 'super' || verticalOffset > MIN_SCRIPT_OFFSET_PX) return 'sup'
  return alignment === 'sub' || verticalOffset < -MIN_SCRIPT_OFFSET_PX ? 'sub' : undefined
}

/** Returns the style flags that the CSS declarations in `style` set on `node`. */
export function computeStyleFlags(style: string, node: ReadonlyNode): number {
  if (/^\s*display: ?none;?\s*$/.test(style)) return DISPLAY_NONE
  let styleFlags = computeHiddenFlags(style, node)
  if (!STYLE_FLAG_PREFILTER.test(style)) return styleFlags
  for (const [pattern, flags] of STYLE_FLAG_PATTERNS) if (pattern.test(style)) styleFlags |= flags
  const verticalAlign = parseVerticalAlign(style)
  if (verticalAlign) styleFlags |= verticalAlign === 'sup' ? SUPERSCRIPT : SUBSCRIPT
  return styleFlags
}

/** Caches the flags of one page's inline styles, most of which repeat. */
export class InlineStyles {
  private readonly cache = new Map<string, number>()

  getFlags(style: string, node: ReadonlyNode): number {
    const cached = this.cache.get(style)
    if (cached !== undefined) return cached
    const flags = computeStyleFlags(style, node)
    // Whether transparency hides text depends on the element too.
    if (!/opacity|transparent|rgba/i.test(style)) this.cache.set(style, flags)
    return flags
  }
}

/** Whether `style` sets a font size that is independent of the parent's. */
export const setsFontSize = (style: string): boolean =>
  /font(?:-size)?\s*:[^;]*?(?:[\d.](?:px|pt|rem|vw)|small|medium|large)/i.test(style.slice(0, 2000))

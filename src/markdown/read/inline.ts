import type { Env, StateInline, Token } from 'markdown-it'
import type { Link } from '../../core/page.ts'
import { parser } from './parser.ts'
import { type InlineContent, parseSimpleInline } from './simple-inline.ts'

/** Link reference definitions by normalised label. Most documents have none. */
export type References = Env['references']

const MAY_CONTAIN_MARKUP = /[\\`[<&*_~\n]/
const LINE_BREAK = /^<br[\s/>]/i

function parseInlineTokens(source: string, env: Env): Token[] {
  const tokens: Token[] = []
  parser.inline.parse(source, parser, env, tokens)
  return tokens
}

function getTokenText({ type, content, children }: Token): string {
  if (type === 'html_inline') return LINE_BREAK.test(content) ? '\n' : ''
  if (type === 'image') return children?.map(getTokenText).join('') ?? ''
  return type === 'softbreak' || type === 'hardbreak' ? '\n' : content
}

/**
 * Returns the plain text and links of one block's inline content. `findBareLinks` extracts additional links from text
 * outside links.
 */
export function parseInline(
  source: string,
  references?: References,
  findBareLinks?: (text: string) => Link[],
): InlineContent {
  if (!MAY_CONTAIN_MARKUP.test(source)) return { text: source, links: findBareLinks?.(source) ?? [] }
  const simpleContent = findBareLinks ? undefined : parseSimpleInline(source)
  if (simpleContent) return simpleContent
  const links: Link[] = []
  let text = ''
  let link: Link | undefined
  for (const token of parseInlineTokens(source, { references })) {
    if (token.type === 'link_open') {
      link = { text: '', url: String(token.attrGet('href')) }
      links.push(link)
    } else if (token.type === 'link_close') link = undefined
    const tokenText = getTokenText(token)
    text += tokenText
    if (link) link.text += tokenText
    else if (findBareLinks) for (const bareLink of findBareLinks(tokenText)) links.push(bareLink)
  }
  return { text, links }
}

type RemovalRange = [start: number, end: number, isOpening: boolean]

/**
 * Tokens have no offsets, so this rule records the ranges of each link's brackets and destination. It consumes no
 * input.
 */
function recordLinkRanges(state: StateInline, silent: boolean): boolean {
  const { pos: start, src } = state
  const removalRanges = state.env.removalRanges as RemovalRange[] | undefined
  const bracketOffset = src[start] === '!' ? start + 1 : start
  if (silent || !removalRanges || src[bracketOffset] !== '[') return false
  parser.inline.skipToken(state)
  const end = state.pos
  state.pos = start
  const labelEnd = end > bracketOffset + 1 ? parser.helpers.parseLinkLabel(state, bracketOffset, false) : -1
  if (labelEnd >= 0 && labelEnd < end) removalRanges.push([start, bracketOffset + 1, true], [labelEnd, end, false])
  return false
}

parser.inline.ruler.before('link', 'record_link_ranges', recordLinkRanges)

/** The Markdown with each link and image reduced to its label. */
export function stripLinkTargets(source: string, references?: References): string {
  if (!source.includes('](') && !(references && source.includes(']'))) return source
  const removalRanges: RemovalRange[] = []
  parseInlineTokens(source, { references, removalRanges })
  let output = ''
  let offset = 0
  for (const [start, end, isOpening] of removalRanges.sort((a, b) => a[0] - b[0])) {
    output += source.slice(offset, start)
    offset = end
    // Without its bracket, a label such as "# 1" could start a block.
    const isFirstOnLine = isOpening && /(?:^|[\n>.*+-]) ?$/.test(source.slice(Math.max(0, start - 2), start))
    if (isFirstOnLine && /^(?:#+ |[-+] |[>~=])/.test(source.slice(end, end + 8))) output += '\\'
  }
  return output + source.slice(offset)
}

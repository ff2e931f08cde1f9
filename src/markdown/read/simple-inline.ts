import type { Link } from '../../core/page.ts'

export interface InlineContent {
  text: string
  links: Link[]
}

/** Longer content goes to markdown-it, whose token count is limited. */
const MAX_LENGTH = 20_000
const AMPERSAND = String.raw`&(?!#?\w+;)`
/** Text, including the occurrences of markup characters that have no meaning. */
const LITERAL_TEXT = new RegExp(
  String.raw`(?:[^\\\`[\]<&*_~!\n]+|!(?!\[)|(?<=[a-zA-Z\d])_+(?=[a-zA-Z\d])|~(?!~)|<(?= )|${AMPERSAND}|(?<! )\n(?![ \t]))*`,
  'y',
)
/** A span that starts with a space may lose it, so it is left to markdown-it. */
const CODE_SPAN = /`[^`\n ][^`\n]*`(?!`)/y
const ESCAPE = /\\[!-/:-@[-`{-~]/y
const LINK_END = new RegExp(String.raw`\]\(((?:[^\0- \x7f()<\\&]|${AMPERSAND})+)(?: "[^"\\\n]*")?\)`, 'y')
/** In these contexts, CommonMark's flanking rules hold for both delimiter characters. */
const EMPHASIS_START = /(?<=^|[ ([])(?:\*\*?|__?)(?=[^\s*_])/y
const EMPHASIS_END = /(?<=[^\s*_])(?:\*\*?|__?)(?=$|[ .,;:)\]])/y

/**
 * Parses the unambiguous inline markup that most blocks consist of, without creating tokens: code spans, escapes,
 * inline links and emphasis that is not nested. Returns undefined if `source` has any other markup.
 */
export function parseSimpleInline(source: string): InlineContent | undefined {
  if (source.length > MAX_LENGTH) return undefined
  const links: Link[] = []
  let text = ''
  let offset = 0
  let link: Link | undefined
  let emphasis: { delimiter: string; link: Link | undefined } | undefined

  function consumePattern(pattern: RegExp): string {
    pattern.lastIndex = offset
    if (!pattern.test(source)) return ''
    const match = source.slice(offset, pattern.lastIndex)
    offset = pattern.lastIndex
    return match
  }

  /** Returns the text of the markup at `offset`, or undefined if it is not simple. */
  function consumeMarkup(): string | undefined {
    const character = source[offset]
    if (character === '`') return consumePattern(CODE_SPAN).slice(1, -1) || undefined
    if (character === '\\') return consumePattern(ESCAPE)[1]
    if (character === '[' && !link) {
      offset++
      link = { text: '', url: '' }
    } else if (character === ']' && link) {
      LINK_END.lastIndex = offset
      link.url = LINK_END.exec(source)?.[1] ?? ''
      if (!link.url) return undefined
      offset = LINK_END.lastIndex
      links.push(link)
      link = undefined
    } else if (emphasis) {
      if (consumePattern(EMPHASIS_END) !== emphasis.delimiter || emphasis.link !== link) return undefined
      emphasis = undefined
    } else {
      emphasis = { delimiter: consumePattern(EMPHASIS_START), link }
      if (!emphasis.delimiter) return undefined
    }
    return ''
  }

  while (offset < source.length) {
    const segment = consumePattern(LITERAL_TEXT) || consumeMarkup()
    if (segment === undefined) return undefined
    text += segment
    if (link) link.text += segment
  }
  return link || emphasis ? undefined : { text, links }
}

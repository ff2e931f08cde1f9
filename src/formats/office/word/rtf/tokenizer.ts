import { toBuffer } from '../../../../core/to-buffer.ts'
import { decodeCodePage } from '../../containers/binary.ts'
import { createElement, type XmlElement } from '../../containers/xml.ts'
import { assertWithinLimit } from '../../model/usage.ts'

/** `name` is a control word or symbol, a brace, or one of `#bytes` and `#text`, whose content is in `text`. */
export interface Token {
  name: string
  value?: number | undefined
  text?: string
}

const TOKEN = /\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:[^\\{}]{1,4096}|\\'[\da-fA-F]{2}|\\[\\{}]){1,4096})|\\?(.)/sy
const CHARACTERS = new Map(
  Object.entries({
    line: '\n',
    tab: ' ',
    '~': ' ',
    _: '-',
    emdash: '—',
    endash: '–',
    emspace: ' ',
    enspace: ' ',
    qmspace: ' ',
    bullet: '•',
    lquote: '‘',
    rquote: '’',
    ldblquote: '“',
    rdblquote: '”',
    zwj: '\u200d',
    zwnj: '\u200c',
  }),
)

const unescapeBytes = (text: string): string =>
  text.replace(/\\'(..)|\\(.)|[\r\n]+/g, (_, code?: string, character = '') =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : character,
  )

/** Decodes `bytes`, a string of one character per byte. */
export const decodeByteString = (bytes: string, codePage: number): string =>
  /[\x80-\xff]/.test(bytes) ? decodeCodePage(Buffer.from(bytes, 'latin1'), codePage) : bytes

export class RtfTokenizer {
  private readonly source: string
  private offset = 0
  /** For each open group, the number of fallback characters after a `\u` character. */
  private readonly fallbackLengths = [1]
  private remainingFallbackLength = 0

  constructor(bytes: Uint8Array) {
    this.source = toBuffer(bytes).toString('latin1')
  }

  readToken(): Token | undefined {
    TOKEN.lastIndex = this.offset
    const match = TOKEN.exec(this.source)
    if (!match) return undefined
    this.offset = TOKEN.lastIndex
    const [source, word, parameter, rawText, symbol] = match
    if (rawText) {
      const bytes = unescapeBytes(rawText)
      const text = bytes.slice(this.remainingFallbackLength)
      this.remainingFallbackLength -= bytes.length - text.length
      return { name: '#bytes', text }
    }
    const name = word ?? symbol ?? ''
    const value = parameter === undefined ? undefined : Number(parameter)
    const { fallbackLengths } = this
    const isFallback = this.remainingFallbackLength > 0
    this.remainingFallbackLength = name === 'u' ? (fallbackLengths.at(-1) ?? 1) : 0
    if (source === '{') assertWithinLimit('depth', fallbackLengths.push(fallbackLengths.at(-1) ?? 1))
    else if (source === '}') fallbackLengths.pop()
    else if (name === 'uc') fallbackLengths.splice(-1, 1, Math.max(value ?? 1, 0))
    else if (name === 'bin') this.offset += Math.max(value ?? 0, 0)
    else if (name === 'u') return { name: '#text', text: String.fromCharCode(value ?? 0) }
    else if (name === '\n' || name === '\r') return { name: 'par' }
    const text = CHARACTERS.get(name)
    return text ? { name: '#text', text: isFallback ? '' : text } : { name, value }
  }

  /** Skips the rest of the current group. */
  skipGroup(): void {
    const depth = this.fallbackLengths.length
    while (this.fallbackLengths.length >= depth && this.readToken());
  }

  /**
   * Reads the rest of the current group as an element. A nested group is named by its first control word, and all of a
   * group's control words are its attributes.
   */
  readGroup(name: string, codePage: number): XmlElement {
    const ancestors = [createElement(name)]
    const [root] = ancestors as [XmlElement]
    for (let tokenCount = 0, token = this.readToken(); token; token = this.readToken()) {
      const element = ancestors.at(-1) as XmlElement
      assertWithinLimit('elements', ++tokenCount >> 2)
      if (token.name === '{') element.children.push(ancestors[ancestors.push(createElement()) - 1] as XmlElement)
      else if (token.name === '}') ancestors.pop()
      else if (token.text)
        element.children.push(token.name === '#bytes' ? decodeByteString(token.text, codePage) : token.text)
      else if (/^[a-z]/i.test(token.name)) {
        element.name ||= token.name
        element.attributes[token.name] = String(token.value ?? '')
      }
      if (ancestors.length === 0) break
    }
    return root
  }
}

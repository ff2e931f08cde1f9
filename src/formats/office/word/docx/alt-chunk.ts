import { decodeAs, findEncoding } from '../../../../core/decode-bytes.ts'
import { toBuffer } from '../../../../core/to-buffer.ts'
import { type ConvertOptions, convertHtml } from '../../../html/convert-html.ts'
import { type Block, createParagraph } from '../../model/blocks.ts'
import { addUsage } from '../../model/usage.ts'
import { readRtf } from '../rtf/read-rtf.ts'

/** Returns the HTML part of an MHTML archive, and its headers. */
function extractHtmlPart(source: string): [bytes: Uint8Array, headers: string] {
  const parts = source.split(/\r?\n--\S.{0,200}\r?\n(?=Content-)/i)
  const part = parts.find((candidate) => /^Content-Type:\s*text\/html/im.test(candidate)) ?? ''
  const headerLength = part.search(/\r?\n\r?\n/)
  const [headers, body] = [part.slice(0, headerLength), part.slice(headerLength).replace(/\n--\S{1,200}--\s*$/, '')]
  if (/base64/i.test(headers)) return [Buffer.from(body, 'base64'), headers]
  const decodeEscape = (_: string, code?: string): string =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : ''
  const text = /quoted-printable/i.test(headers) ? body.replace(/=(?:\r?\n|([\dA-F]{2}))/g, decodeEscape) : body
  return [Buffer.from(text, 'latin1'), headers]
}

/** Reads a file that a generator embedded for Word to import: HTML, MHTML, RTF or text. */
export function readAltChunk(path: string, bytes: Uint8Array, options: ConvertOptions): Block[] {
  const source = toBuffer(bytes).toString('latin1')
  addUsage('characters', source.length)
  if (source.startsWith('{\\rtf')) return readRtf(bytes)
  const [content, headers] = /^MIME-Version:/im.test(source.slice(0, 1000)) ? extractHtmlPart(source) : [bytes, '']
  const contentType = /text\/html;\s*charset=\S+/i.exec(headers)?.[0].replace(/\s+/g, ' ')
  const text = decodeAs(content, findEncoding(content, { contentType, isMarkup: true }) ?? 'windows-1252')
  if (/\.txt$/i.test(path)) return text.split('\n').map((line) => createParagraph(line))
  return [
    { kind: 'markdown', markdown: convertHtml(text, { ...options, selector: 'body', format: 'markdown' }).markdown },
  ]
}

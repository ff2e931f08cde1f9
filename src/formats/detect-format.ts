import { decodeBuffer } from 'encoding-sniffer'
import { MIMEType } from 'whatwg-mimetype'
import { PageError } from '../core/errors.ts'
import { toBuffer } from '../core/to-buffer.ts'
import { type DocumentOptions, FORMATS, type Format, findFormatByExtension } from './formats.ts'

type ConvertibleFormat = Format & Required<Pick<Format, 'convert'>>

/**
 * For these media types, the content and the file name determine the format. CSV is often served with the Excel type.
 */
const GENERIC_MEDIA_TYPE =
  /^text\/plain$|\/(?:x-)?(?:octet-stream|(?:force-)?download|unknown|binary|vnd\.ms-excel|\*)$/
const SIGNATURE_BYTES = 1024
const DECODED_BYTES = 4096
// biome-ignore lint/suspicious/noControlCharactersInRegex: these bytes mark binary data in the MIME Sniffing standard
const BINARY = /[\0-\x08\x0e-\x19\x1c-\x1f]/
const UTF_16 = /^(?:\xff\xfe|\xfe\xff)/
const HTML_FRAGMENT = /^\s*<(?:!--|(?:head|body|title|meta|div|p|h[1-6]|table|article|main|section|ul|a|b)[\s>])/i
const JSON_START = /^\s*(?:\[\s*)*\{\s*"/
const OPENAPI_VERSION = /^(?:(?:#.*|---)?\r?\n)*(?:openapi|swagger): /
const MAX_QUOTED_TYPE_LENGTH = 100

/** Throws if `contentType` is not a supported document type, so that the body need not be downloaded. */
export function assertReadableType(contentType: string | undefined): void {
  const type = MIMEType.parse(contentType ?? '')
  // Office files are served with dozens of `application/*` types, so only their content can exclude them.
  if (type?.type !== 'application') getDeclaredFormatName(type)
}

/** Detects a document's format from its bytes, media type and file name. */
export function detectFormat(bytes: Uint8Array, options: DocumentOptions): ConvertibleFormat {
  const name = detectFormatName(bytes, options)
  const format = FORMATS.find(
    (candidate): candidate is ConvertibleFormat => candidate.name === name && candidate.convert !== undefined,
  )
  if (!format) throw createUnsupportedError(name)
  return format
}

function detectFormatName(bytes: Uint8Array, { contentType, url = '', fileName }: DocumentOptions): string {
  const type = MIMEType.parse(contentType ?? '')
  const path = (fileName ?? url.replace(/[?#].*/, '')).toLowerCase()
  const extensionFormat = findFormatByExtension(path)
  const head = toBuffer(bytes).toString('latin1', 0, SIGNATURE_BYTES)
  const signatureFormat = FORMATS.find(({ signature }) => signature?.test(head))
  if (signatureFormat?.convert) return signatureFormat.name
  if (extensionFormat?.name === 'notebook' && /^\s*\{/.test(head)) return extensionFormat.name
  const declaredFormatName =
    fileName && extensionFormat?.isPage && extensionFormat.name !== 'text'
      ? extensionFormat.name
      : getDeclaredFormatName(type)
  if (declaredFormatName === 'html')
    return (
      (signatureFormat ?? FORMATS.find(({ mislabeledHtmlSignature }) => mislabeledHtmlSignature?.test(head)))?.name ??
      declaredFormatName
    )
  if (declaredFormatName && !/^(?:pdf|office|image|xml)$/.test(declaredFormatName)) return declaredFormatName

  const charset = type?.parameters.get('charset')
  const text = decodeBuffer(bytes.subarray(0, DECODED_BYTES) as Buffer, {
    transportLayerEncodingLabel: charset,
    defaultEncoding: 'utf-8',
  })
  // A sign-in page or an error page is often served with the media type of the requested file.
  if (declaredFormatName === 'pdf') return isHtml(text) && !head.includes('%PDF-') ? 'html' : 'pdf'
  if (declaredFormatName === 'office' && BINARY.test(head)) return declaredFormatName
  if (declaredFormatName === 'xml') {
    if (isHtml(text)) return 'html'
    return isFeed(text) ? 'feed' : 'xml'
  }
  if (BINARY.test(head) && !UTF_16.test(head) && !/^utf-16/i.test(charset ?? '')) {
    return head.includes('%PDF-')
      ? 'pdf'
      : (signatureFormat?.name ?? `binary data (${type?.essence ?? 'no Content-Type'})`)
  }
  const isPlainText = type?.essence === 'text/plain'
  if (!isPlainText && isHtml(text)) return 'html'
  if (/\/llms[\w-]*\.txt$/.test(path)) return 'markdown'
  // HTML or JSON that is served as text/plain is treated as source code.
  if (isPlainText && extensionFormat?.name === 'html') return 'code'
  if (isPlainText && (extensionFormat?.name === 'json' || (!extensionFormat && JSON_START.test(text))))
    return 'JSON text'
  if (
    extensionFormat?.convert &&
    !extensionFormat.signature &&
    extensionFormat.name !== 'text' &&
    extensionFormat.name !== 'xml'
  )
    return extensionFormat.name
  if (isFeed(text)) return 'feed'
  if (!isPlainText && HTML_FRAGMENT.test(text)) return 'html'
  if (!isPlainText && /^\s*[[{]/.test(text)) return 'json'
  if (OPENAPI_VERSION.test(text)) return 'yaml'
  return /^\s*# \S/.test(text) && !path.endsWith('/robots.txt') ? 'markdown' : 'text'
}

const isFeed = (text: string): boolean =>
  /^(?:rss|(?:\w+:)?feed)$/.test(getRootElementName(text)) ||
  (getRootElementName(text) === 'rdf:rdf' && text.includes('<channel'))

const isHtml = (text: string): boolean => getRootElementName(text) === 'html' || /^\s*<!doctype html/i.test(text)

/** The name of the first element, when the text starts with markup. */
function getRootElementName(text: string): string {
  const strippedText = text.replace(/<!--[\s\S]*?-->|<[?!][^>]*>/g, '')
  return /^\s*<([\w:]+)/.exec(strippedText)?.[1]?.toLowerCase() ?? ''
}

function getDeclaredFormatName(type: MIMEType | null): string | undefined {
  if (!type || GENERIC_MEDIA_TYPE.test(type.essence)) return undefined
  const format = FORMATS.find(({ types }) => types?.test(type.essence))
  if (!format) throw createUnsupportedError(type.essence.slice(0, MAX_QUOTED_TYPE_LENGTH))
  return format.name
}

function createUnsupportedError(formatName: string): PageError {
  return new PageError('unsupported', `This is ${formatName}, not a page.`, {
    nextStep: 'Look for a version in HTML, PDF, an Office format, Markdown or text.',
  })
}

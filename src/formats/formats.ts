import type { Page, PageRange } from '../core/page.ts'
import type { TextShape } from './convert-text.ts'
import type { InternalConvertOptions } from './html/convert-html.ts'

/** Structured-cloneable, so that it can be sent to a worker thread. */
export interface DocumentOptions extends InternalConvertOptions {
  contentType?: string
  /** The name of a local file. It substitutes for the Content-Type, and `url` is then only the base URL for links. */
  fileName?: string
  /** In milliseconds since the epoch. PDF conversion stops at the page reached by this time. */
  deadline?: number
  /** The pages to convert, if it is a PDF. */
  pages?: PageRange
  /** The total size of a PDF's page images. */
  maxImageBytes?: number
}

export interface ConverterInput {
  bytes: Uint8Array
  /** Decodes the bytes. */
  getText: () => string
  signal?: AbortSignal
}

export interface Format {
  name: string
  /** Matches the format's media types. */
  types?: RegExp
  /** Matches the format's file extensions, without the dot. */
  extensions?: RegExp
  /** Matches the first bytes, decoded as Latin-1. Takes precedence over the media type and the extension. */
  signature?: RegExp
  /** Matches the first bytes of a document that is mislabeled as text/html, which is PHP's default Content-Type. */
  mislabeledHtmlSignature?: RegExp
  /**
   * Whether the document may declare its charset inline. In other text formats, `<meta charset>` is ordinary content.
   */
  isMarkup?: boolean
  /** Whether a file of this format in a site's directory is indexed as a page. */
  isPage?: boolean
  /** Undefined for formats that are listed only to be named in an error and excluded from crawls. */
  convert?: (input: ConverterInput, options: DocumentOptions) => Page | Promise<Page>
}

const createTextConverter =
  (shape: TextShape, dataFormat?: Page['dataFormat']): Format['convert'] =>
  async ({ getText }, { url }) => ({
    ...(await import('./convert-text.ts')).convertText(getText(), { url, shape }),
    ...(dataFormat && { dataFormat }),
  })

export const convertHtmlText = async (html: string, options: InternalConvertOptions): Promise<Page> =>
  (await import('./html/convert-html.ts')).convertHtml(html, options)

/** The first matching entry is used. Converters are imported lazily to reduce startup time. */
export const FORMATS: Format[] = [
  {
    name: 'html',
    types: /^(?:text\/html|application\/xhtml\+xml)$/,
    extensions: /^x?html?$/,
    isMarkup: true,
    isPage: true,
    convert: ({ getText }, options) => convertHtmlText(getText(), options),
  },
  {
    name: 'pdf',
    types: /\/(?:x-)?pdf$/,
    extensions: /^pdf$/,
    signature: /^[\s\xef\xbb\xbf]*%PDF-\d/,
    isPage: true,
    convert: async ({ bytes, signal }, options) =>
      (await import('./pdf/convert-pdf.ts')).convertPdf(bytes, options, signal),
  },
  {
    name: 'markdown',
    types: /^(?:text|application)\/(?:x-)?(?:web-)?(?:markdown|mdx)$/,
    extensions: /^(?:mdx?|markdown)$/,
    isPage: true,
    convert: async ({ getText }, { url }) =>
      (await import('../markdown/read/markdown-file.ts')).parseMarkdownFile('markdown', getText(), url),
  },
  {
    name: 'actdown',
    types: /^text\/(?:x-)?(?:ad|actdown)$/,
    extensions: /^ad$/,
    convert: async ({ getText }, options) => (await import('./convert-actdown.ts')).convertActdown(getText(), options),
  },
  {
    name: 'notebook',
    types: /\/x-ipynb\+json$/,
    extensions: /^ipynb$/,
    signature: /^\s*\{\s*"(?:cells":\s*\[\s*\{[^[]*"cell_type"|nbformat")/,
    convert: async ({ getText }, options) =>
      (await import('./convert-notebook.ts')).convertNotebook(getText(), options),
  },
  {
    name: 'json',
    types: /[/+]json$/,
    extensions: /^json$/,
    mislabeledHtmlSignature:
      /^[\s\xef\xbb\xbf]*(?:\{\s*["}]|\[\s*(?:[[{"\]]|(?:[-+.\de]+|true|false|null)\s*(?:,|\]\s*$)))/,
    convert: async ({ getText }, { url }) => (await import('./convert-json.ts')).convertJson(getText(), { url }),
  },
  {
    // JSON Lines, or JSON that is served as source code. It is not reformatted.
    name: 'JSON text',
    types: /[/+](?:x-)?(?:ndjson|jsonl|jsonlines)$/,
    extensions: /^(?:ndjson|jsonl)$/,
    convert: createTextConverter('data', 'json'),
  },
  {
    name: 'yaml',
    types: /[/+](?:x-)?ya?ml$|\/vnd\.oai\.openapi$/,
    extensions: /^ya?ml$/,
    convert: createTextConverter('data', 'yaml'),
  },
  {
    name: 'feed',
    mislabeledHtmlSignature:
      /^[\s\xef\xbb\xbf]*(?:(?:<\?[^>]*>|<!DOCTYPE[^>]*>|<!--(?:(?!-->).)*-->)\s*)*<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]/is,
    isMarkup: true,
    convert: async ({ getText }, options) => (await import('./convert-feed.ts')).convertFeed(getText(), options),
  },
  {
    name: 'xml',
    types: /^(?:text|application)\/(?:.*\+)?xml$/,
    extensions: /^xml$/,
    isMarkup: true,
    convert: createTextConverter('data'),
  },
  {
    name: 'table',
    types: /\/(?:csv|tab-separated-values)$/,
    extensions: /^[ct]sv$/,
    convert: async ({ getText }, { url }) => (await import('./convert-csv.ts')).convertCsv(getText(), { url }),
  },
  {
    name: 'text',
    types: /^text\/(?:x-|prs\.fallenstein\.)?(?:rst|asciidoc)$/,
    extensions: /^txt$/,
    isPage: true,
    convert: createTextConverter('prose'),
  },
  {
    name: 'code',
    types: /^text\/|[/+](?:x-)?(?:javascript|ecmascript|toml|sh|sql|tex|bibtex|subrip)$/,
    extensions: /^(?:py|sh|rb|pl|toml|ini|conf|cfg|[cm]?[jt]sx?|css|[ch]|cpp|go|rs|java|sql|log)$/,
    convert: createTextConverter('data'),
  },
  // biome-ignore-start lint/suspicious/noControlCharactersInRegex: signatures are bytes
  {
    name: 'office',
    types: /^application\/(?:msword|rtf|epub\+zip|vnd\.(?:ms-|openxmlformats-|oasis\.opendocument\.).*)$/,
    extensions: /^(?:(?:doc|xls|ppt)[xm]?|od[tsp]|epub|rtf)$/,
    // A ZIP archive, an OLE compound file (Office before 2007), or RTF. The converter detects the actual format.
    signature: /^(?:PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf)/,
    isPage: true,
    convert: async ({ bytes }, options) => (await import('./office/convert-office.ts')).convertOffice(bytes, options),
  },
  {
    name: 'image',
    types: /^image\/(?:png|p?jpe?g|gif|webp)$/,
    signature: /^(?:\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP)/s,
    convert: async ({ bytes }, options) => (await import('./convert-image.ts')).convertImage(bytes, options),
  },
  { name: 'a gzip archive', extensions: /^t?gz$/, signature: /^\x1f\x8b/ },
  // biome-ignore-end lint/suspicious/noControlCharactersInRegex: signatures are bytes
  {
    // Image extensions are listed here so that crawls skip them.
    name: 'another file',
    extensions:
      /^(?:png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|eps|wasm|woff2?|[ot]tf|eot|mp[34]|m4[av]|webm|og[gv]|wav|mov|avi|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|pkg|deb|rpm|iso|bin|ics|rss|atom|zip|jar|whl|apk|patch|diff|asc|sig)$/,
  },
]

/** Returns the format that matches the extension of `path`. */
export function findFormatByExtension(path: string): Format | undefined {
  const extension = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? ''
  return FORMATS.find(({ extensions }) => extensions?.test(extension))
}

/** Excludes source code, because host names and directory names also end in `.py`, `.rs` and `.js`. */
export function hasDocumentExtension(path: string): boolean {
  const format = findFormatByExtension(path)
  return format?.convert !== undefined && format.name !== 'code'
}

import { toBuffer } from '../../core/to-buffer.ts'
import { Archive } from './containers/archive.ts'
import { openCompoundFile } from './containers/compound-file.ts'
import { Part } from './containers/part.ts'
import type { Block } from './model/blocks.ts'
import { createEncryptedFileError, createUnsupportedFileError } from './model/errors.ts'
import type { WriteOptions } from './write/inline-writer.ts'

/** Reads the whole file synchronously. An e-book's result is HTML. */
export type OfficeReader = () => Block[] | string

const UNKNOWN_FILE = 'a ZIP archive, or an Office file that is damaged or encrypted'
const MAIN_PARTS = ['word/document.xml', 'xl/workbook.xml', 'xl/workbook.bin', 'ppt/presentation.xml']

async function openBinaryFile(bytes: Uint8Array): Promise<OfficeReader> {
  const readStream = openCompoundFile(bytes)
  const document = readStream('WordDocument')
  if (document) {
    const { readDoc } = await import('./word/doc/read-doc.ts')
    return () => readDoc(document, readStream)
  }
  const workbook = readStream('Workbook') ?? readStream('Book')
  if (workbook) {
    const { readXls } = await import('./sheets/read-xls.ts')
    return () => readXls(workbook)
  }
  const presentation = readStream('PowerPoint Document')
  if (presentation) {
    const { readPpt } = await import('./slides/read-ppt.ts')
    return () => readPpt(presentation, readStream('Current User'))
  }
  throw readStream('EncryptionInfo') ? createEncryptedFileError() : createUnsupportedFileError(UNKNOWN_FILE)
}

/** Opens a docx file and the files that are embedded in it as `altChunk`s. Those inside them are not read. */
async function openDocx(part: Part, options: WriteOptions, isEmbedded = false): Promise<() => Block[]> {
  const { readDocx } = await import('./word/docx/read-docx.ts')
  const chunkReaders = new Map<string, () => Block[]>()
  for (const { path } of isEmbedded ? [] : part.listByType('aFChunk')) {
    const bytes = part.archive.readBytes(path)
    const embeddedPart = isZip(bytes) && findMainPart(await Archive.open(bytes, part.archive))
    const { readAltChunk } = await import('./word/docx/alt-chunk.ts')
    chunkReaders.set(
      path,
      embeddedPart ? await openDocx(embeddedPart, options, true) : () => readAltChunk(path, bytes, options),
    )
  }
  return () => readDocx(part, new Map([...chunkReaders].map(([path, readChunk]) => [path, readChunk()])))
}

const isZip = (bytes: Uint8Array): boolean => toBuffer(bytes).toString('latin1', 0, 2) === 'PK'

const findMainPart = (archive: Archive): Part | undefined =>
  new Part(archive).findByType(
    'officeDocument',
    MAIN_PARTS.find((path) => archive.has(path)),
  )

/** Detects the format of `bytes`, and loads its reader. */
export async function openOfficeFile(bytes: Uint8Array, options: WriteOptions): Promise<OfficeReader> {
  const signature = toBuffer(bytes).toString('latin1', 0, 5)
  if (signature.startsWith('\xd0\xcf\x11\xe0')) return openBinaryFile(bytes)
  if (signature === '{\\rtf') {
    const { readRtf } = await import('./word/rtf/read-rtf.ts')
    return () => readRtf(bytes)
  }
  const archive = await Archive.open(bytes)
  if (archive.has('META-INF/container.xml')) {
    const { readEpub } = await import('./epub/read-epub.ts')
    return () => readEpub(archive, options.includeImages !== false)
  }
  if (archive.has('encrypted-package')) throw createEncryptedFileError()
  const part = findMainPart(archive)
  if (!part && archive.has('content.xml')) {
    const { readOpenDocument } = await import('./opendocument/read-opendocument.ts')
    return () => readOpenDocument(archive)
  }
  if (part?.path.endsWith('.bin')) {
    const { readXlsb } = await import('./sheets/read-xlsb.ts')
    return () => readXlsb(part)
  }
  // The root element identifies the format, since a package can name its main part freely.
  const [firstChunk = ''] = part ? archive.readTextChunks(part.path) : []
  const rootName = /<(?:[\w.-]+:)?(document|workbook|presentation)[\s>]/.exec(firstChunk)?.[1]
  if (!part || !rootName) throw createUnsupportedFileError(UNKNOWN_FILE)
  if (rootName === 'document') return openDocx(part, options)
  const read =
    rootName === 'workbook'
      ? (await import('./sheets/read-xlsx.ts')).readXlsx
      : (await import('./slides/read-pptx.ts')).readPptx
  return () => read(part)
}

import { decodeAs } from '../../../core/decode-bytes.ts'

const CODE_PAGE_LABELS = new Map([
  [932, 'shift_jis'],
  [936, 'gbk'],
  [949, 'euc-kr'],
  [950, 'big5'],
  [866, 'ibm866'],
  [10000, 'macintosh'],
  [65001, 'utf-8'],
])

/** Decodes text in a Windows code page. An unknown one is decoded as Windows-1252. */
export const decodeCodePage = (bytes: Uint8Array, codePage = 1252): string =>
  decodeAs(bytes, CODE_PAGE_LABELS.get(codePage) ?? `windows-${codePage}`)

/** Reads little-endian fields in sequence. Throws a RangeError past the end. */
export class ByteCursor {
  readonly bytes: Buffer
  offset: number

  constructor(bytes: Buffer, offset = 0) {
    this.bytes = bytes
    this.offset = offset
  }

  get isAtEnd(): boolean {
    return this.offset >= this.bytes.length
  }

  readUint(byteCount: number): number {
    this.offset += byteCount
    return this.bytes.readUIntLE(this.offset - byteCount, byteCount)
  }

  readBytes(byteCount: number): Buffer {
    if (this.offset + byteCount > this.bytes.length) throw new RangeError(`byteCount ${byteCount} exceeds the record.`)
    this.offset += byteCount
    return this.bytes.subarray(this.offset - byteCount, this.offset)
  }

  /** Reads UTF-16 text after its length, which takes `lengthBytes`. */
  readWideString(lengthBytes: number): string {
    return this.readBytes(2 * this.readUint(lengthBytes)).toString('utf16le')
  }
}

export const readNullTerminatedWideString = (bytes: Buffer): string => bytes.toString('utf16le').split('\0', 1)[0] ?? ''

import { pipeline, type Transform } from 'node:stream'
import * as zlib from 'node:zlib'

const MAX_CODINGS = 3
/** RFC 9659 limits the window to 8 MB. Without a limit, a few bytes could ask for 128 MB. */
const ZSTD_WINDOW_BITS = 23
/** RFC 1950: the low four bits of a zlib header's first byte. */
const ZLIB_DEFLATE_METHOD = 8
/** Each output chunk is a round trip to zlib's thread, and the default is 16 kB. */
const OPTIONS = { chunkSize: 128 * 1024 }

/**
 * Decoder factories, which take the first byte of the data: servers send `deflate` both with and without the zlib
 * wrapper.
 */
const DECODERS = new Map<string, (firstByte: number) => Transform>([
  ['gzip', () => zlib.createGunzip(OPTIONS)],
  ['x-gzip', () => zlib.createGunzip(OPTIONS)],
  ['br', () => zlib.createBrotliDecompress(OPTIONS)],
  [
    'zstd',
    () => zlib.createZstdDecompress({ ...OPTIONS, params: { [zlib.constants.ZSTD_d_windowLogMax]: ZSTD_WINDOW_BITS } }),
  ],
  [
    'deflate',
    (firstByte) =>
      (firstByte & 0x0f) === ZLIB_DEFLATE_METHOD ? zlib.createInflate(OPTIONS) : zlib.createInflateRaw(OPTIONS),
  ],
])

export const ACCEPT_ENCODING = 'gzip, deflate, br'

async function* decodeStream(body: AsyncIterable<Uint8Array>, coding: string): AsyncGenerator<Uint8Array> {
  const chunks = body[Symbol.asyncIterator]()
  const firstChunk = await chunks.next()
  const decoder = !firstChunk.done && DECODERS.get(coding)?.(firstChunk.value[0] ?? 0)
  if (!decoder) return
  decoder.write(firstChunk.value)
  // A failure of either end destroys the decoder, and so is thrown here.
  yield* pipeline({ [Symbol.asyncIterator]: () => chunks }, decoder, () => {})
}

/** Returns the decoded body, which throws if it is truncated, or undefined if `contentEncoding` is unsupported. */
export function decompressBody(
  body: AsyncIterable<Uint8Array>,
  contentEncoding: string,
): AsyncIterable<Uint8Array> | undefined {
  const codings = (contentEncoding.toLowerCase().match(/[^\s,]+/g) ?? []).filter((coding) => coding !== 'identity')
  const isSupported = codings.length <= MAX_CODINGS && codings.every((coding) => DECODERS.has(coding))
  return isSupported ? codings.reduceRight(decodeStream, body) : undefined
}

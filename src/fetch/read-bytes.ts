import { concatUint8Arrays } from 'uint8array-extras'
import { createTruncatedResponseError } from './network-errors.ts'

/** The part of a ReadableStream that is used, so that Node's transport need not create one. */
export interface ByteStream {
  getReader(): {
    read(): Promise<{ done?: false; value: Uint8Array } | { done: true; value?: unknown }>
    releaseLock(): void
  }
  cancel(): Promise<void>
}

/** Reads a body, and stops once it passes `maxBytes`. `onBytes` gets the size of each chunk, and may throw to end the read. */
export async function readBytes(
  body: ByteStream | null,
  maxBytes: number,
  onBytes: (bytes: number) => void,
): Promise<{ bytes: Uint8Array; complete: boolean }> {
  const chunks: Uint8Array[] = []
  const reader = body?.getReader()
  let totalBytes = 0
  try {
    while (reader && totalBytes <= maxBytes) {
      const { done, value } = await reader
        .read()
        .catch((cause: unknown) => Promise.reject(createTruncatedResponseError(cause)))
      if (done) break
      onBytes(value.length)
      chunks.push(value)
      totalBytes += value.length
    }
  } finally {
    reader?.releaseLock()
  }
  return { bytes: concatUint8Arrays(chunks, totalBytes).subarray(0, maxBytes), complete: totalBytes <= maxBytes }
}

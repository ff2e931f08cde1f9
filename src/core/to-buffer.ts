/** A view of the same memory. Its `indexOf` is native, and its `read…` methods throw a RangeError past its end. */
export const toBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

// workerd has this module too.
import { createHash, createHmac } from 'node:crypto'
import type { Hashers } from '../store/digest.ts'

const PSEUDONYM_BYTES = 16

/** Instances with the same `secret` produce the same pseudonyms. Without one, they are valid only in this process. */
export function createHashers(secret: string | undefined): Hashers {
  const key = `plainpage pseudonyms ${secret ?? crypto.randomUUID()}`
  return {
    hashBytes: (bytes) => createHash('sha256').update(bytes).digest('hex'),
    pseudonymize: (text) => createHmac('sha256', key).update(text).digest().toString('hex', 0, PSEUDONYM_BYTES),
  }
}

export async function sha256(text: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text))).toHex()
}

/**
 * The hashes that every call needs. The runtime supplies them, because Web Crypto copies the data and waits for another
 * thread, at several times the CPU time.
 */
export interface Hashers {
  /** Returns the SHA-256 in hexadecimal. */
  readonly hashBytes: (bytes: Uint8Array) => string
  /**
   * Returns an HMAC that replaces an IP address or host in keys. Without the secret, it cannot be reversed by brute
   * force.
   */
  readonly pseudonymize: (text: string) => string
}

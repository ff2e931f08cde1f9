const INITIAL_CAPACITY = 256
/** A slot is two integers: the hash of a key, and 1 + its id. */
const SLOT_LENGTH = 2

function equalsRange(key: string, text: string, start: number, end: number): boolean {
  if (key.length !== end - start) return false
  for (let index = 0; index < key.length; index++)
    if (key.charCodeAt(index) !== text.charCodeAt(start + index)) return false
  return true
}

/**
 * Assigns sequential ids to strings, with open addressing. Unlike a `Map`, it looks up a range of a text without
 * allocating a substring, and dereferences a key only if its hash matches.
 */
export class StringTable {
  /** Indexed by id. */
  readonly keys: string[] = []
  private slots = new Int32Array(INITIAL_CAPACITY * SLOT_LENGTH)
  /** Random, so that a document cannot be written to cause collisions. */
  private readonly seed = (Math.random() * 2 ** 30) | 0

  /** Returns the id of `text.slice(start, end)`, or -1. */
  findId(text: string, start = 0, end = text.length): number {
    const { slots, keys } = this
    const hash = this.computeHash(text, start, end)
    const offsetMask = slots.length - SLOT_LENGTH
    for (let offset = hash & offsetMask; ; offset = (offset + SLOT_LENGTH) & offsetMask) {
      const id = (slots[offset + 1] ?? 0) - 1
      if (id < 0 || (slots[offset] === hash && equalsRange(keys[id] ?? '', text, start, end))) return id
    }
  }

  /** Returns the id of `key`, which must not be in the table yet. */
  addKey(key: string): number {
    const id = this.keys.push(key) - 1
    const { slots } = this
    // At most half of the slots are used, which keeps probe sequences short.
    if (2 * id * SLOT_LENGTH >= slots.length) {
      this.slots = new Int32Array(2 * slots.length)
      for (let offset = 0; offset < slots.length; offset += SLOT_LENGTH)
        if (slots[offset + 1]) this.fillSlot(slots[offset] ?? 0, slots[offset + 1] ?? 0)
    }
    this.fillSlot(this.computeHash(key, 0, key.length), id + 1)
    return id
  }

  private fillSlot(hash: number, value: number): void {
    const { slots } = this
    const offsetMask = slots.length - SLOT_LENGTH
    let offset = hash & offsetMask
    while (slots[offset + 1]) offset = (offset + SLOT_LENGTH) & offsetMask
    slots[offset] = hash
    slots[offset + 1] = value
  }

  private computeHash(text: string, start: number, end: number): number {
    let hash = this.seed
    for (let offset = start; offset < end; offset++) {
      hash = Math.imul(hash ^ text.charCodeAt(offset), 0x5bd1e995)
      hash ^= hash >>> 15
    }
    return hash
  }
}

const INITIAL_CAPACITY = 1024
const GROWTH_FACTOR = 1.5

/** A growable `Uint32Array`. It takes half the memory of an array, and the garbage collector does not scan it. */
export class IntegerList {
  /** Valid up to `length`. `push` may replace it. */
  values = new Uint32Array(INITIAL_CAPACITY)
  length = 0

  push(value: number): void {
    if (this.length === this.values.length) {
      const resizedValues = new Uint32Array(Math.ceil(this.length * GROWTH_FACTOR))
      resizedValues.set(this.values)
      this.values = resizedValues
    }
    this.values[this.length++] = value
  }

  /** Returns a view, not a copy. */
  toArray(): Uint32Array {
    return this.values.subarray(0, this.length)
  }
}

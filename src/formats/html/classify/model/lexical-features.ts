import type { BlockFeatures } from './block-features.ts'
import type { FeatureVector } from './feature-vector.ts'
import type { PageFeatures } from './page-features.ts'
import { wordReader } from './words.ts'

const INLINE_TAG_CODES = new Map([
  ['a', 1],
  ['strong', 2],
  ['b', 2],
  ['em', 3],
  ['i', 3],
  ['small', 4],
  ['cite', 4],
  ['time', 4],
  ['span', -1],
])
/** Symbols of credits, bylines and calls to action, which are rare in prose. */
const CAPTION_SYMBOL = /[©|»›→►•·>@]| \/ /
const MAX_SCANNED_LENGTH = 120
/** Shorter words are mostly function words, which any two texts share. */
const MIN_WORD_LENGTH = 5
const MIN_CONTENT_PROBABILITY = 0.75
const MAX_SAMPLED_BLOCKS = 24
const WORD_TABLE_MASK = 0x3fff

/** Second-stage features of a block's text that do not depend on its language: punctuation, markup and cohesion. */
export class LexicalFeatures {
  private readonly pageFeatures: PageFeatures
  /** The number of occurrences of each word hash in `sampledBlocks`. */
  private readonly wordCounts = new Uint8Array(WORD_TABLE_MASK + 1)
  private readonly sampledBlocks: Set<BlockFeatures>

  constructor(pageFeatures: PageFeatures, probabilities: Float32Array) {
    const contentBlocks = pageFeatures.blockFeatures.filter(
      ({ index }) => (probabilities[index] as number) > MIN_CONTENT_PROBABILITY || index === pageFeatures.titleIndex,
    )
    this.pageFeatures = pageFeatures
    this.sampledBlocks = new Set(contentBlocks.slice(0, MAX_SAMPLED_BLOCKS))
    for (const { block } of this.sampledBlocks) {
      const count = wordReader.readWords(block.text, MAX_SCANNED_LENGTH)
      for (let index = 0; index < count; index++)
        (this.wordCounts[(wordReader.hashes[index] as number) & WORD_TABLE_MASK] as number)++
    }
  }

  appendFeatures(vector: FeatureVector, start: number, features: BlockFeatures): number {
    const { blockFeatures } = this.pageFeatures
    const { block, index } = features
    const prefix = block.text.slice(0, MAX_SCANNED_LENGTH)
    let offset = start
    vector[offset++] = prefix.indexOf(':')
    vector[offset++] = prefix.search(CAPTION_SYMBOL)
    vector[offset++] = INLINE_TAG_CODES.get(block.textParent.tag) ?? 0
    vector[offset++] = block.characters - block.linkCharacters
    vector[offset++] = this.computeCohesion(features)
    vector[offset++] = blockFeatures[index - 1]?.level ?? 0
    return offset
  }

  /** Returns the fraction of the block's long words that other content blocks have too, or -1 if it has none. */
  private computeCohesion(features: BlockFeatures): number {
    const count = wordReader.readWords(features.block.text, MAX_SCANNED_LENGTH)
    const selfMatchCount = Number(this.sampledBlocks.has(features))
    let longCount = 0
    let sharedCount = 0
    for (let index = 0; index < count; index++) {
      if ((wordReader.ends[index] as number) - (wordReader.starts[index] as number) < MIN_WORD_LENGTH) continue
      longCount++
      if ((this.wordCounts[(wordReader.hashes[index] as number) & WORD_TABLE_MASK] as number) > selfMatchCount)
        sharedCount++
    }
    return longCount === 0 ? -1 : sharedCount / (longCount + 1)
  }
}

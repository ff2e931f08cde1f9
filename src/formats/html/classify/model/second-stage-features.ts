import type { BlockFeatures } from './block-features.ts'
import { BodyFeatures } from './body-features.ts'
import type { BlockGroup } from './contexts.ts'
import {
  computeGroupDistance,
  type FeatureVector,
  findRepeatedAncestor,
  getEnclosingGroup,
  getParentGroup,
} from './feature-vector.ts'
import { LexicalFeatures } from './lexical-features.ts'
import type { PageFeatures } from './page-features.ts'
import { computePrefixSums, getTotalSum, type PrefixSums, sumRange } from './prefix-sums.ts'

/** A block above this probability and size is confident content. The distance to such blocks is a feature. */
const CONFIDENT_PROBABILITY = 0.75
const MIN_CONFIDENT_SIZE = 40
const SENTINEL_DISTANCE = 1_000_000

/** Second-stage features: the first-stage probabilities of a block's neighbours, ancestors and path group. */
export class SecondStageFeatures {
  private readonly pageFeatures: PageFeatures
  private readonly probabilities: Float32Array
  /** Prefix sums of probability times block size. */
  private readonly expectedSizeSums: PrefixSums
  /** Prefix sums of the probabilities, not weighted by size. */
  private readonly probabilitySums: PrefixSums
  private readonly pathGroupProbabilitySums: Float32Array
  private readonly previousConfidentIndex: Int32Array
  private readonly nextConfidentIndex: Int32Array
  private readonly sectionEnd: Int32Array
  private readonly contentGroups: BlockGroup[]
  private readonly bodyFeatures: BodyFeatures
  private readonly lexicalFeatures: LexicalFeatures

  constructor(pageFeatures: PageFeatures, probabilities: Float32Array) {
    const count = probabilities.length
    this.pageFeatures = pageFeatures
    this.probabilities = probabilities
    this.expectedSizeSums = pageFeatures.computeWeightedSums(probabilities)
    this.probabilitySums = computePrefixSums(pageFeatures.blockFeatures, ({ index }) => probabilities[index] as number)
    this.contentGroups = Array.from([0.6, 0.85, 0.96], (ratio) =>
      pageFeatures.findGroupContaining(this.expectedSizeSums, ratio),
    )
    this.pathGroupProbabilitySums = new Float32Array(count)
    this.previousConfidentIndex = new Int32Array(count)
    this.nextConfidentIndex = new Int32Array(count)
    this.sectionEnd = new Int32Array(count)
    this.bodyFeatures = new BodyFeatures(pageFeatures, this.expectedSizeSums)
    this.lexicalFeatures = new LexicalFeatures(pageFeatures, probabilities)
    this.precomputeIndexes()
  }

  /** Appends to `vector`, which contains the first-stage features up to `start`. Returns the total feature count. */
  appendFeatures(vector: FeatureVector, start: number, features: BlockFeatures): number {
    const { pageFeatures, probabilities, expectedSizeSums } = this
    const { index, pathGroup } = features
    const heading = features.level > 0 ? index : (features.heading?.index ?? 0)
    const expectedTotal = getTotalSum(expectedSizeSums) + 1
    let offset = this.appendAncestorFeatures(vector, this.appendNeighbourFeatures(vector, start, index), features)
    vector[offset++] = probabilities[heading] as number
    vector[offset++] = this.computeMeanProbability(heading, this.sectionEnd[index] as number)
    vector[offset++] = (this.pathGroupProbabilitySums[pathGroup.groupIndex] as number) / pathGroup.count
    vector[offset++] = expectedTotal
    vector[offset++] = expectedTotal / (getTotalSum(pageFeatures.sizeSums) + 1)
    vector[offset++] = (expectedSizeSums[index] as number) / expectedTotal
    vector[offset++] = expectedTotal - (expectedSizeSums[index + 1] as number)
    vector[offset++] = index - (this.previousConfidentIndex[index] as number)
    vector[offset++] = (this.nextConfidentIndex[index] as number) - index
    for (const contentGroup of this.contentGroups) vector[offset++] = computeGroupDistance(contentGroup, index)
    offset = this.bodyFeatures.appendFeatures(vector, offset, features)
    return this.lexicalFeatures.appendFeatures(vector, offset, features)
  }

  private appendNeighbourFeatures(vector: FeatureVector, start: number, index: number): number {
    const { probabilities } = this
    let offset = start
    for (let neighbourIndex = index - 2; neighbourIndex <= index + 2; neighbourIndex++)
      vector[offset++] = probabilities[Math.min(Math.max(neighbourIndex, 0), probabilities.length - 1)] as number
    for (let windowSize = 5; windowSize <= 20; windowSize *= 4) {
      vector[offset++] = this.computeMeanProbability(Math.max(index - windowSize, 0), index)
      vector[offset++] = this.computeMeanProbability(index + 1, Math.min(index + 1 + windowSize, probabilities.length))
    }
    return offset
  }

  private appendAncestorFeatures(vector: FeatureVector, start: number, features: BlockFeatures): number {
    let group = getEnclosingGroup(features)
    const card = findRepeatedAncestor(group)
    let offset = start
    vector[offset++] = card ? this.computeMeanProbability(getParentGroup(card).first, getParentGroup(card).end) : -1
    for (let level = 0; level < 4; level++, group = getParentGroup(group)) {
      const { first, end } = group
      vector[offset++] = this.computeMeanProbability(first, end)
      vector[offset++] = sumRange(this.probabilitySums, first, end) / (end - first + 0.01)
      vector[offset++] = sumRange(this.expectedSizeSums, first, end) / (getTotalSum(this.expectedSizeSums) + 1)
    }
    return offset
  }

  private precomputeIndexes(): void {
    const { probabilities, pathGroupProbabilitySums } = this
    const { blockFeatures } = this.pageFeatures
    const isConfident = ({ index, size }: BlockFeatures): boolean =>
      (probabilities[index] as number) > CONFIDENT_PROBABILITY && size > MIN_CONFIDENT_SIZE
    let previousIndex = -SENTINEL_DISTANCE
    let nextIndex = SENTINEL_DISTANCE
    let end = blockFeatures.length
    for (const features of blockFeatures) {
      const { groupIndex } = features.pathGroup
      pathGroupProbabilitySums[groupIndex] =
        (pathGroupProbabilitySums[groupIndex] as number) + (probabilities[features.index] as number)
      this.previousConfidentIndex[features.index] = previousIndex
      if (isConfident(features)) previousIndex = features.index
    }
    for (const features of blockFeatures.toReversed()) {
      this.nextConfidentIndex[features.index] = nextIndex
      this.sectionEnd[features.index] = end
      if (isConfident(features)) nextIndex = features.index
      if (features.level > 0) end = features.index
    }
  }

  private computeMeanProbability(first: number, end: number): number {
    return sumRange(this.expectedSizeSums, first, end) / (sumRange(this.pageFeatures.sizeSums, first, end) + 0.01)
  }
}

import { PageError } from '../../../core/errors.ts'
import { assertNodeCount } from '../../../core/heap-limit.ts'
import { PASS_PART } from '../../../core/suggestions.ts'
import { formatInteger } from '../../../core/text.ts'

interface Limit {
  maxCount: number
  unit: string
  /** Whether a platform with a small heap has a lower limit. */
  boundsMemory: boolean
}

const createLimit = (maxCount: number, unit: string, boundsMemory = false): Limit => ({ maxCount, unit, boundsMemory })

/** Each limit is well above the values of real pages. */
export const LIMITS = {
  characters: createLimit(20_000_000, 'characters of HTML'),
  nodes: createLimit(1_200_000, 'elements and text nodes', true),
  nesting: createLimit(10_000, 'levels of nesting'),
  assembledNesting: createLimit(600, 'levels of nesting through templates or frames'),
  textBlocks: createLimit(300_000, 'text blocks'),
  tableNesting: createLimit(100, 'nested tables'),
  tableCells: createLimit(1_000_000, 'table cells', true),
  steps: createLimit(60_000_000, 'steps of work'),
}

export function assertWithinLimit({ maxCount, unit, boundsMemory }: Limit, count: number): void {
  if (boundsMemory) assertNodeCount(count, unit)
  if (count <= maxCount) return
  throw new PageError('too_large', `The page exceeds the limit of ${formatInteger(maxCount)} ${unit}.`, {
    nextStep: ['Read a smaller page.', PASS_PART],
  })
}

/** Conversion is synchronous, so one module-level counter is sufficient. */
let operationCount = 0

export function resetOperationCount(): void {
  operationCount = 0
}

/**
 * Adds `count` to the operation counter and throws above `LIMITS.steps`. Nested searches and repeatedly resolved long
 * URLs can cost far more than the page size. Real pages need a few operations per element; the limit stops adversarial
 * ones.
 */
export function countOperations(count: number): void {
  operationCount += count
  if (operationCount > LIMITS.steps.maxCount) assertWithinLimit(LIMITS.steps, operationCount)
}

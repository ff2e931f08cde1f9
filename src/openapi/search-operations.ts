import { ENGLISH } from '../search/languages.ts'
import { Lexicon } from '../search/lexicon.ts'
import { computeSimilarities, type Query } from '../search/query.ts'
import type { ApiOperation } from './operations.ts'
import { type ReferenceResolver, toObject, toTrimmedString } from './resolver.ts'

export interface OperationIndex {
  lexicon: Lexicon
  /** `fields` has the term ids of each field, in the order of `FIELD_WEIGHTS`. */
  entries: { operation: ApiOperation; fields: number[][] }[]
}

export interface OperationMatch {
  operation: ApiOperation
  score: number
  /** Fraction of the query's keywords that the operation contains, from 0 to 1. */
  coverage: number
}

/** For the summary, the name with the id, and the description with the names of the inputs. */
const FIELD_WEIGHTS = [1, 0.8, 0.4]
/** Rewards a summary without other words: "Create an issue" over "Create an issue comment". */
const PRECISION_WEIGHT = 0.3
/** A webhook has the words of the operation that triggers it, and is rarely what a query asks for. */
const WEBHOOK_PRIOR = 0.7
const MAX_DETAIL_LENGTH = 2000

function listInputNames(resolver: ReferenceResolver, { pathItem, definition }: ApiOperation): string[] {
  const parameters = resolver.resolveParameters(pathItem, definition)
  const [media] = Object.values(toObject(resolver.resolveReference(definition.requestBody).content))
  const { schema } = resolver.resolveSchema(toObject(media ?? parameters.find((item) => item.in === 'body')).schema)
  return [...parameters.flatMap(({ name }) => toTrimmedString(name) ?? []), ...Object.keys(toObject(schema.properties))]
}

export function indexOperations(resolver: ReferenceResolver, operations: ApiOperation[]): OperationIndex {
  const lexicon = new Lexicon(ENGLISH)
  const entries = operations.map((operation) => {
    const { summary, name, id = '', definition } = operation
    const details = `${listInputNames(resolver, operation).join(' ')} ${toTrimmedString(definition.description) ?? ''}`
    const fields = [summary || id, `${name} ${id}`, details].map((text) =>
      lexicon.encodeText(text.slice(0, MAX_DETAIL_LENGTH)),
    )
    lexicon.addDocument(fields.flat())
    return { operation, fields }
  })
  return { lexicon, entries }
}

function scoreOperation({ operation, fields }: OperationIndex['entries'][number], query: Query): OperationMatch {
  const fieldSimilarities = fields.map((termIds) => computeSimilarities(termIds, query))
  let weight = 0
  let keywordCount = 0
  for (const [index, { termWeight, isKeyword }] of query.terms.entries()) {
    const similarity = Math.max(
      ...FIELD_WEIGHTS.map((scale, field) => scale * (fieldSimilarities[field]?.[index] ?? 0)),
    )
    weight += similarity * termWeight
    if (isKeyword && similarity > 0) keywordCount++
  }
  const precisions = fields
    .slice(0, 2)
    .map((ids) => ids.filter((id) => query.matchByTermId[id]).length / (ids.length || 1))
  const precision = precisions.reduce((sum, value, field) => sum + value * (FIELD_WEIGHTS[field] ?? 0), 0)
  const prior = operation.isWebhook ? WEBHOOK_PRIOR : 1
  const score = (weight / query.totalWeight) * (1 + PRECISION_WEIGHT * precision) * prior
  return { operation, score, coverage: keywordCount / (query.keywordCount || 1) }
}

/** Returns the operations that match any of `queries`, best first. */
export function searchOperations({ entries }: OperationIndex, queries: Query[]): OperationMatch[] {
  const compareMatches = (a: OperationMatch, b: OperationMatch): number => b.score - a.score
  return entries
    .flatMap((entry) =>
      queries
        .map((query) => scoreOperation(entry, query))
        .sort(compareMatches)
        .slice(0, 1),
    )
    .filter(({ coverage }) => coverage > 0)
    .sort(compareMatches)
}

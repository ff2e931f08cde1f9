import { type Incremental, runSync } from './incremental.ts'
import { IntegerList } from './integer-list.ts'
import type { Lexicon } from './lexicon.ts'
import type { Passage } from './passages.ts'

/** A page's passages in the scorer's format: typed arrays, since a site retains them for all its pages. */
export interface PassageIndex {
  /** The ids of all the page's terms, in order. */
  terms: Uint16Array | Uint32Array
  /** Start offset of each passage in `terms`, followed by the end offset of the last. */
  starts: Uint32Array
  /** Number of leading terms that summarize each passage: a row's first cell, or the first sentence under a heading. */
  summaryLengths: Uint8Array
  parents: Int32Array
  leadIns: Int32Array
  kinds: Uint8Array
  /** Query-independent prior score of each passage, multiplied by 100. */
  priors: Uint8Array
}

export const PASSAGE_KINDS = { heading: 0, term: 1, header: 2, row: 3, code: 4, prose: 5 } as const

const FIRST_SENTENCE = /^.{0,300}?(?:[.:]\s|。|$)/s
const FIRST_CELL = /^[^\t]{0,60}\t/
const SUMMARY_PATTERNS: Partial<Record<Passage['kind'], RegExp>> = { row: FIRST_CELL }
const CONTENTS_LINE = / … \d+$/
/** Penalizes link text, because a table of contents matches query terms without answering the query. */
const LINK_PENALTY = 0.5
/** The largest value of a Uint8Array. */
const MAX_SUMMARY_LENGTH = 255
const PRIORS: Partial<Record<Passage['kind'], number>> = { code: 0.8 }
const OPENING_PRIOR = 1.2

/** Returns the fraction of the passage's text that is link text. */
export function computeLinkRatio({ body, text }: Passage): number {
  let length = 0
  for (const { links } of body) for (const link of links) length += link.text.length
  return CONTENTS_LINE.test(text.slice(-12)) ? 1 : Math.min(1, length / (text.length || 1))
}

export function indexPassages(passages: Passage[], lexicon: Lexicon): PassageIndex {
  return runSync(indexPassagesIncrementally(passages, lexicon))
}

export function* indexPassagesIncrementally(passages: Passage[], lexicon: Lexicon): Incremental<PassageIndex> {
  const { length } = passages
  const terms = new IntegerList()
  const starts = new Uint32Array(length + 1)
  const summaryLengths = new Uint8Array(length)
  const kinds = new Uint8Array(length)
  const priors = new Uint8Array(length)
  const parents = new Int32Array(length)
  const leadIns = new Int32Array(length)
  for (const [index, passage] of passages.entries()) {
    const { kind, text, parent } = passage
    const isOpening = kind === 'prose' && parent === index - 1
    const pattern = isOpening ? FIRST_SENTENCE : SUMMARY_PATTERNS[kind]
    const summary = pattern?.exec(text)?.[0] ?? ''
    if (summary) lexicon.appendTermIds(summary, terms)
    summaryLengths[index] = Math.min(MAX_SUMMARY_LENGTH, terms.length - (starts[index] ?? 0))
    lexicon.appendTermIds(text.slice(summary.length), terms)
    starts[index + 1] = terms.length
    parents[index] = parent
    leadIns[index] = passage.leadIn
    kinds[index] = PASSAGE_KINDS[kind]
    const prior = isOpening ? OPENING_PRIOR : (PRIORS[kind] ?? 1)
    priors[index] = passage.isContext ? 0 : 100 * prior * (1 - LINK_PENALTY * computeLinkRatio(passage))
    yield text.length
  }
  const packedTerms = lexicon.size > 0xffff ? new Uint32Array(terms.toArray()) : new Uint16Array(terms.toArray())
  return { terms: packedTerms, starts, summaryLengths, parents, leadIns, kinds, priors }
}

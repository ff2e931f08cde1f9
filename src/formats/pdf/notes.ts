import { INCREASE_TIMEOUT } from '../../core/deadline.ts'
import { PageError } from '../../core/errors.ts'
import { groupConsecutive } from '../../core/group-consecutive.ts'
import type { Note, PageRange } from '../../core/page.ts'
import { createStep, type Step } from '../../core/suggestions.ts'
import { formatCount } from '../../core/text.ts'
import type { ReadPagesResult } from './read-pages.ts'

/** Less hidden text than this is a stray character or layout padding. */
const MIN_HIDDEN_CHARACTERS = 20
const MAX_LISTED_RANGES = 20

export const formatPageSection = ({ first, last }: PageRange): string =>
  `page=${first}${last > first ? `-${last}` : ''}`

const createViewPageStep = (pageNumber: number): Step =>
  createStep(`render page ${pageNumber}`, { format: 'image', section: `page=${pageNumber}` })

export const createCorruptPdfError = (cause?: unknown): PageError =>
  new PageError('unreadable', 'The PDF is damaged or truncated.', {
    nextStep: ['Look for another copy.', createStep('download it again', { fresh: true })],
    cause,
  })

export const createMemoryLimitError = (subject: string, maxBytes: number, next: Step[] = []): PageError =>
  new PageError('too_large', `${subject} needs more memory than the limit of ${Math.round(maxBytes / 2 ** 20)} MB.`, {
    nextStep: [...next, 'Look for an HTML version.'],
  })

const createReadRemainingSteps = (first: number, { last }: PageRange): Step[] =>
  first <= last ? [createStep('read the remaining pages', { section: formatPageSection({ first, last }) })] : []

/** Throws if no page was read, or if the full document contains no text. */
export function assertHasText(
  { pages, stopReason }: ReadPagesResult,
  range: PageRange,
  isFullDocument: boolean,
  maxBytes: number,
): void {
  if (pages.some(({ hasText }) => hasText) || (pages.length > 0 && (!isFullDocument || stopReason))) return
  if (stopReason === 'time')
    throw new PageError('timeout', 'The timeout expired before any page of the PDF was read.', {
      nextStep: INCREASE_TIMEOUT,
    })
  if (stopReason === 'memory')
    throw createMemoryLimitError(
      `Page ${range.first} of the PDF`,
      maxBytes,
      createReadRemainingSteps(range.first + 1, range),
    )
  if (stopReason || pages.some(({ extractionError }) => extractionError === 'damaged')) throw createCorruptPdfError()
  throw new PageError(
    'unreadable',
    `The PDF has no text to extract: it is probably scanned, with its ${formatCount(pages.length, 'page')} as images.`,
    {
      nextStep: createViewPageStep(1),
    },
  )
}

/** Returns the first page for a follow-up call, skipping a page that caused this call to fail. */
export const getNextPageNumber = ({ pages, stopReason }: ReadPagesResult, range: PageRange): number | undefined => {
  const next = range.first + pages.length + (stopReason === 'memory' || stopReason === 'damage' ? 1 : 0)
  return next <= range.last ? next : undefined
}

export function createPdfNotes(readResult: ReadPagesResult, range: PageRange, pageCount: number): Note[] {
  const { pages, stopReason } = readResult
  const notes: Note[] = []
  if (stopReason) {
    const lastPageNumber = range.first + pages.length - 1
    const reason = {
      time: 'the timeout expired',
      size: 'the text reached the limit for one call',
      memory: 'the next page exceeds the memory limit',
      damage: 'the next page is corrupt',
    }[stopReason]
    const next = [
      ...createReadRemainingSteps(getNextPageNumber(readResult, range) ?? Infinity, range),
      ...(stopReason === 'time' ? [INCREASE_TIMEOUT] : []),
    ]
    notes.push({
      code: 'partial',
      text: `Stopped after page ${lastPageNumber} of ${pageCount}: ${reason}.`,
      next,
      warning: true,
    })
  }
  const errorMessages = {
    damaged: 'Corrupt content was omitted',
    image: 'Image content was not extracted',
    garbled: 'The text is unreliable because its fonts have no Unicode mapping',
  }
  for (const [errorKind, text] of Object.entries(errorMessages)) {
    const pageNumbers = pages.flatMap((page) => (page.extractionError === errorKind ? page.number : []))
    const next = errorKind === 'damaged' ? [] : pageNumbers.slice(0, 1).map(createViewPageStep)
    if (pageNumbers.length > 0)
      notes.push({ code: 'left_out', text: `${text}: ${formatPageList(pageNumbers)}.`, next, warning: true })
  }
  const pagesWithHiddenText = pages.flatMap(({ hiddenCharacterCount, number }) =>
    hiddenCharacterCount >= MIN_HIDDEN_CHARACTERS ? number : [],
  )
  if (pagesWithHiddenText.length > 0)
    notes.push({
      code: 'hidden',
      text: `Invisible text was omitted from ${formatPageList(pagesWithHiddenText)}.`,
    })
  if (!pages.some(({ hasText, extractionError }) => hasText || extractionError)) {
    notes.push({
      code: 'left_out',
      text: `No text on ${formatPageList(pages.map(({ number }) => number))}.`,
      next: [createViewPageStep(range.first)],
      warning: true,
    })
  }
  return notes
}

export function formatPageList(pageNumbers: number[]): string {
  const runs = groupConsecutive(pageNumbers, (number, previous) => number === previous + 1)
  const formattedRanges = runs
    .slice(0, MAX_LISTED_RANGES)
    .map((run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0]))
  const overflowSuffix =
    runs.length > formattedRanges.length ? ` and ${runs.slice(formattedRanges.length).flat().length} more` : ''
  return `${pageNumbers.length > 1 ? 'pages' : 'page'} ${formattedRanges.join(', ')}${overflowSuffix}`
}

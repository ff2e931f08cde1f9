import { groupConsecutive } from '../../../core/group-consecutive.ts'
import { getCenterX, getHorizontalOverlap } from '../model/geometry.ts'
import { RIGHT_TO_LEFT, type Word } from '../model/pdf-page.ts'

/** Arabic and Hebrew presentation forms have separate code points, which search queries do not match. */
const PRESENTATION_FORMS = /[\ufb1d-\ufdff\ufe70-\ufefc]+/g
/** The most common Arabic ligatures, as extracted in reverse order. */
const REVERSED_LIGATURE = /^(?:[\u0622\u0623\u0625\u0627]\u0644|\u0647\u0644\u0644\u0627)$/
const BRACKETS = ['()', '[]', '{}']
const MAX_COMBINING_MARKS = 500
/** Maximum distance searched for a word with a strong direction. */
const MAX_NEUTRAL_WORDS = 20

/** Sorts the words of one line from the page's start edge. Spaces are later recomputed from the gaps. */
export function toVisualOrder(line: Word[]): Word[] {
  if (!line.some(({ text }) => RIGHT_TO_LEFT.test(text))) return line.sort((a, b) => a.left - b.left)
  const isCombiningMark = ({ text }: Word): boolean => /^\p{M}+$/u.test(text)
  const letters = line.filter((word) => !isCombiningMark(word)).sort((a, b) => getCenterX(a) - getCenterX(b))
  for (const word of letters)
    Object.assign(word, {
      leadingSpace: '',
      text: word.text.replace(REVERSED_LIGATURE, (text) => [...text].reverse().join('')),
    })
  for (const mark of line.filter(isCombiningMark).slice(0, MAX_COMBINING_MARKS)) {
    const base = letters.reduce<Word | undefined>(
      (best, word) => (!best || getHorizontalOverlap(word, mark) > getHorizontalOverlap(best, mark) ? word : best),
      undefined,
    )
    if (base) base.text += mark.text
  }
  return letters
}

/** Reverses each run whose direction is opposite to the page's, such as a number or a Latin name in Hebrew text. */
export function toLogicalOrder(words: Word[], isRightToLeftPage: boolean): Word[] {
  /** For each word: true if its direction is opposite to the page's, and undefined if it is neutral. */
  const strongDirections = words.map(({ text }) => {
    if (RIGHT_TO_LEFT.test(text)) return !isRightToLeftPage
    const isLeftToRight = /\p{L}/u.test(text) || (isRightToLeftPage && /\p{N}/u.test(text))
    return isLeftToRight ? isRightToLeftPage : undefined
  })
  // Neutral characters join a run that is on both sides of them.
  const isOppositeDirection = strongDirections.map(
    (direction, index) =>
      direction ??
      (strongDirections
        .slice(Math.max(0, index - MAX_NEUTRAL_WORDS), index)
        .findLast((neighborDirection) => neighborDirection !== undefined) === true &&
        strongDirections
          .slice(index, index + MAX_NEUTRAL_WORDS)
          .find((neighborDirection) => neighborDirection !== undefined) === true),
  )
  const runs = groupConsecutive(
    [...words.keys()],
    (index, previousIndex) => isOppositeDirection[index] === true && isOppositeDirection[previousIndex] === true,
  )
  const orderedWords = runs.flatMap((run) =>
    run.toReversed().map((index, runIndex) => {
      const word = words[index] as Word
      const leadingSpace = words[runIndex === 0 ? (run[0] ?? 0) : index + 1]?.leadingSpace ?? ''
      return { ...word, leadingSpace, text: word.text.replace(PRESENTATION_FORMS, (forms) => forms.normalize('NFKC')) }
    }),
  )
  // Files store either a bracket or its mirrored form, so the surrounding spaces determine which is meant.
  for (const [index, word] of strongDirections.includes(!isRightToLeftPage) ? orderedWords.entries() : []) {
    const pair = word.text.length === 1 ? BRACKETS.find((bracketPair) => bracketPair.includes(word.text)) : undefined
    const nextWord = orderedWords[index + 1]
    const isAfterSpace = index === 0 || word.leadingSpace !== ''
    const isBeforeSpace = nextWord?.leadingSpace !== '' || /^[.,،:;]/.test(nextWord.text)
    if (pair && isAfterSpace !== isBeforeSpace) word.text = pair.charAt(isAfterSpace ? 0 : 1)
  }
  return orderedWords
}

import type { Note } from '../../core/page.ts'
import type { PageContents } from './classify/omitted/page-contents.ts'
import type { HtmlDocument } from './document/read-html.ts'
import type { ReadonlyNode } from './parse/tree.ts'
import { findClosest } from './parse/walk.ts'

/**
 * A page with its conversion result. `visibleLength` counts all visible characters, and `selectedLength` those in
 * selected blocks.
 */
export type ConversionOutcome = HtmlDocument & {
  markdown: string
  visibleLength: number
  selectedLength: number
  contents: PageContents
}

export const MAX_APP_SHELL_LENGTH = 200
const MAX_INTERSTITIAL_LENGTH = 1500
const MIN_PAGE_LENGTH = 25
const MAX_CHALLENGE_CODE_LENGTH = 100
const MAX_BEFORE_CLAUSE_LENGTH = 60
const MAX_TITLE_SUFFIX_LENGTH = 12
/** Titles that only bot challenges use. */
const CHALLENGE_TITLE =
  /^(?:just a moment|one moment,? please|attention required! \| cloudflare|are you a (?:robot|human)|verif(?:y|ying) (?:that )?you(?: are|.re) (?:a )?(?:human|not)|(?:please )?(?:confirm|prove) (?:that )?you(?: are|.re) (?:a )?(?:human|not)|checking (?:your browser|if the site)|pardon our interruption|making sure you.re not a bot|ddos-guard|(?:ro)?bot (?:check|verification)|human verification|robot or human|vercel security checkpoint|client challenge)/i
/** Ambiguous titles, which an article may also have. */
const ACCESS_DENIED_TITLE =
  /^(?:attention required|access (?:to this page has been )?denied|security check|verif(?:y|ying) (?:that )?you are)/i
const CHALLENGE_TEXT =
  /verify(?:ing)? (?:that )?you are (?:a )?human|checking (?:if the site connection|your browser)|enable (?:js|javascript) and (?:cookies|disable any ad)|press (?:&|and) hold|unusual (?:traffic|activity) from your|made us think you were a bot/i
const CHALLENGE_IDS = ['challenge-form', 'challenge-running', 'challenge-error-text', 'anubis_challenge', 'px-captcha']
/** A bot challenge has no site navigation, so it has few links. */
const MAX_CHALLENGE_LINKS = 20
const LOADING_TEXT =
  /loading|please wait|enable java\s?script|requires? java\s?script|java\s?script is (?:required|disabled)/i
const APP_ROOTS = ['root', 'app', '__next', '__nuxt', '___gatsby', 'svelte', 'react-root']

function isAppShell({ document, visibleLength, markdown, blocks, contents }: ConversionOutcome): boolean {
  const hasExecutableScripts = document
    .getElementsByTag('script')
    .some((script) => /^(?:|module|(?:text|application)\/javascript)$/i.test(script.getAttribute('type') ?? ''))
  if (
    hasExecutableScripts &&
    contents !== 'content' &&
    document.getElementsByTag('main').some(({ firstBlock, endBlock }) => firstBlock === endBlock)
  )
    return true
  if (!hasExecutableScripts || markdown.length > MAX_INTERSTITIAL_LENGTH) return false
  const hasEmptyRoot = APP_ROOTS.some(
    (id) =>
      document.elementsById.has(id) &&
      document.elementsById.get(id)?.firstBlock === document.elementsById.get(id)?.endBlock,
  )
  const hasArticle =
    markdown.length > MAX_APP_SHELL_LENGTH / 2 &&
    document.getElementsByTag('h1').some((title) => title.endBlock > title.firstBlock)
  if (hasEmptyRoot && !hasArticle)
    return visibleLength < MAX_INTERSTITIAL_LENGTH && markdown.length < MAX_APP_SHELL_LENGTH * 2
  return (
    visibleLength < MIN_PAGE_LENGTH ||
    (visibleLength < MAX_APP_SHELL_LENGTH && blocks.some(({ text }) => LOADING_TEXT.test(text)))
  )
}

function isSignInPage({ document, selectedLength }: ConversionOutcome): boolean {
  if (selectedLength > MAX_INTERSTITIAL_LENGTH / 3) return false
  const isAside = ({ hidden, tag }: ReadonlyNode): boolean => hidden || /^(?:header|nav|aside|dialog)$/.test(tag)
  return document
    .getElementsByTag('input')
    .some((input) => /^password$/i.test(input.getAttribute('type') ?? '') && !findClosest(input, isAside))
}

function isChallenge({ document, metadata, blocks, visibleLength, markdown }: ConversionOutcome): boolean {
  const titles = [metadata.title ?? '', blocks[document.getElementsByTag('h1')[0]?.firstBlock ?? -1]?.text ?? '']
  const hasScripts = document.getElementsByTag('script').length > 0
  const markdownPrefix = markdown.slice(0, MAX_APP_SHELL_LENGTH * 2)
  if (visibleLength < MAX_APP_SHELL_LENGTH * 2 && CHALLENGE_TEXT.test(markdownPrefix)) return true
  if (
    visibleLength < MAX_APP_SHELL_LENGTH * 4 &&
    hasScripts &&
    titles.some((title) => CHALLENGE_TITLE.test(title) || ACCESS_DENIED_TITLE.test(title))
  )
    return true
  if (
    document.getElementsByTag('a').length > MAX_CHALLENGE_LINKS ||
    blocks.some(({ codeCharacters }) => codeCharacters > MAX_CHALLENGE_CODE_LENGTH)
  )
    return false
  // An article title continues after the phrase, as in "Just a moment: why sites make you wait".
  const isOnlyPhrase = (title: string): boolean =>
    CHALLENGE_TITLE.test(title) &&
    title.replace(CHALLENGE_TITLE, '').length <
      (/^\S+.*before/.test(title) ? MAX_BEFORE_CLAUSE_LENGTH : MAX_TITLE_SUFFIX_LENGTH)
  const isAccessDenied = titles.some((title) => ACCESS_DENIED_TITLE.test(title)) && CHALLENGE_TEXT.test(markdownPrefix)
  return (
    CHALLENGE_IDS.some((id) => document.elementsById.has(id)) ||
    (hasScripts && (isAccessDenied || titles.some(isOnlyPhrase)))
  )
}

/** Interstitials that a site can serve instead of the page. The first match is reported. */
const INTERSTITIAL_RULES: [applies: (outcome: ConversionOutcome) => boolean, note: Note][] = [
  [isChallenge, { code: 'challenge', text: 'The site returned a bot challenge instead of the page.' }],
  [isSignInPage, { code: 'sign_in', text: 'This is a sign-in page.' }],
  [isAppShell, { code: 'shell', text: 'The page is an app shell: its content is rendered by JavaScript.' }],
]

export function detectInterstitial(outcome: ConversionOutcome): Note | undefined {
  const note = INTERSTITIAL_RULES.find(([matchesOutcome]) => matchesOutcome(outcome))?.[1]
  return note && { ...note, warning: true }
}

import type { Note, Page } from '../core/page.ts'
import { createStep, PASS_HTML, requestUserInput } from '../core/suggestions.ts'
import { withoutFragment } from '../core/url.ts'
import { hasRoute, withRouteOnly } from '../fetch/url.ts'
import { type Download, FRESH_INTERVAL_SECONDS } from './download-record.ts'

/** How a page was loaded, and the server's capabilities. */
export interface LoadContext extends Pick<Download, 'rendered' | 'warnings'> {
  hasBrowser: boolean
  signedIn: boolean
  /** Undefined for supplied HTML. */
  requestedUrl?: URL
  /** The caller's `render` argument. */
  render?: boolean
  /** `fresh` was requested within FRESH_INTERVAL_SECONDS of the last refetch, so the cached copy was returned. */
  isStale?: boolean
}

const SIGN_IN_PATH =
  /\/(?:wp-|service)?(?:log[-_]?[io]n|sign[-_]?[io]n|sso|authorize|authenticate)(?:\.\w+)?(?:[/;?#]|$)/i
const SIGN_IN_HOST = /^(?:login|signin|sso|auth)\./
const PASS_RENDERED = createStep('read it', {
  html: requestUserInput('the HTML that a browser shows after its scripts have run'),
})
const SET_BROWSER = "have the server's operator set PLAINPAGE_BROWSER"

const isSignInUrl = ({ pathname, hash, hostname }: URL): boolean =>
  SIGN_IN_PATH.test(pathname + hash.replace(/\?.*/, '')) || SIGN_IN_HOST.test(hostname)

function createShellNote({ rendered, hasBrowser, requestedUrl }: LoadContext): Partial<Note> {
  if (rendered) return { text: 'The page is nearly empty even after its scripts have run.', next: [PASS_HTML] }
  if (!hasBrowser) return { next: [PASS_RENDERED, `Or ${SET_BROWSER}.`] }
  return {
    next: [
      createStep(
        'have it rendered',
        requestedUrl ? { render: null } : { url: requestUserInput('its URL'), html: null },
      ),
    ],
  }
}

/**
 * Adds advice to a converter's note. The advice depends on the server's capabilities, which the converter does not
 * know.
 */
function withNextStep(note: Note, loadContext: LoadContext): Note {
  const toWarning = (overrides: Partial<Note>): Note => ({ ...note, ...overrides, warning: true })
  if (note.code === 'shell') return toWarning(createShellNote(loadContext))
  if (note.code === 'sign_in' && loadContext.signedIn && loadContext.rendered) {
    const next = ['Ask the user to sign in to this site there, then call again.']
    return toWarning({ text: 'The browser loaded a sign-in page.', next })
  }
  const mayNeedScripts = note.code === 'empty' || (note.code === 'hidden' && note.warning)
  if (mayNeedScripts && !loadContext.rendered) {
    const canRender = loadContext.hasBrowser && loadContext.requestedUrl
    return toWarning({
      next: [
        canRender ? createStep('see what its scripts show', { render: true }) : PASS_RENDERED,
        ...(note.next ?? []),
      ],
    })
  }
  return note.code === 'sign_in' || note.code === 'challenge' ? toWarning({ next: [PASS_HTML] }) : note
}

function getRedirectNotes(page: Page, requestedUrl: URL): Note[] {
  if (!page.url || page.url === withoutFragment(requestedUrl) || page.url === withRouteOnly(requestedUrl)) return []
  const notes: Note[] = [{ code: 'redirected', text: `Redirected to ${page.url}` }]
  const hasSignInNote = page.notes.some((note) => note.code === 'sign_in')
  if (!hasSignInNote && isSignInUrl(new URL(page.url)) && !isSignInUrl(requestedUrl)) {
    notes.push({ code: 'sign_in', text: 'The site redirected to a sign-in page, so this is not the requested page.' })
  }
  return notes
}

function getCallNotes({ render, requestedUrl, hasBrowser, rendered, warnings = [], isStale }: LoadContext): Note[] {
  const notes: Note[] = warnings.map((note) => ({ ...note, warning: true }))
  if (render && !requestedUrl) notes.push({ text: 'Not rendered: the scripts of supplied HTML are never run.' })
  else if (render && !hasBrowser) {
    notes.push({ text: `Not rendered: this server has no browser. To get one, ${SET_BROWSER}.`, warning: true })
  }
  if (requestedUrl && hasRoute(requestedUrl) && !rendered) {
    const text = "The URL's `#` fragment is a client-side route, and scripts did not run: this may be a different view."
    notes.push({ text, warning: true })
  }
  if (isStale) {
    const text = `This is the cached copy: a URL is refetched at most every ${FRESH_INTERVAL_SECONDS} seconds.`
    notes.push({ text })
  }
  return notes
}

export function buildPageNotes(page: Page, loadContext: LoadContext): Note[] {
  const { requestedUrl } = loadContext
  const pageNotes = [...(requestedUrl ? getRedirectNotes(page, requestedUrl) : []), ...page.notes]
  return [...pageNotes.map((note) => withNextStep(note, loadContext)), ...getCallNotes(loadContext)]
}

import type { CookieJar } from 'tough-cookie'
import { PageError } from '../core/errors.ts'
import { PASS_HTML } from '../core/suggestions.ts'
import { withoutFragment } from '../core/url.ts'
import type { ResponseHead } from './status.ts'

/** The same limit as in browsers. */
const MAX_REDIRECTS = 20
const MAX_COOKIES_PER_RESPONSE = 50
const MAX_COOKIE_LENGTH = 4096

export class TooManyRedirectsError extends PageError {
  constructor() {
    super('site_error', `The URL redirects in a loop, or more than ${MAX_REDIRECTS} times.`, { nextStep: PASS_HTML })
  }
}

/** The URLs and cookie jar of one fetch. Both are discarded when it ends. */
export class RedirectChain {
  /** The next URL to request. */
  url: URL
  /** The Cookie header for `url`. */
  cookie = ''
  private cookieJar: CookieJar | undefined
  private readonly requestKeys: string[] = []

  constructor(startUrl: URL) {
    this.url = startUrl
  }

  /** Advances to `target`. Returns false for a self-refresh that would only return the same page. */
  async followRedirect(response: ResponseHead, target: URL): Promise<boolean> {
    const requestKey = `${response.url} ${this.cookie}`
    this.requestKeys.push(requestKey)
    const hadCookies = this.cookie !== ''
    await this.storeCookies(response)
    this.cookie = (await this.cookieJar?.getCookieString(target.href)) ?? ''
    this.url = target
    const nextRequestKey = `${withoutFragment(target)} ${this.cookie}`
    const isSelfRefresh = response.status < 300 && withoutFragment(target) === response.url
    if (isSelfRefresh && (hadCookies || nextRequestKey === requestKey)) return false
    // A request may occur twice, since a site can track a client by IP address. A third occurrence is a loop.
    const repeatCount = this.requestKeys.filter((request) => request === nextRequestKey).length
    if (repeatCount > 1 || this.requestKeys.length > MAX_REDIRECTS) throw new TooManyRedirectsError()
    return true
  }

  private async storeCookies({ url, headers }: ResponseHead): Promise<void> {
    for (const line of headers.getSetCookie().slice(0, MAX_COOKIES_PER_RESPONSE)) {
      this.cookieJar ??= new (await import('tough-cookie')).CookieJar(undefined, { looseMode: true })
      if (line.length <= MAX_COOKIE_LENGTH) await this.cookieJar.setCookie(line, url, { ignoreError: true })
    }
  }
}

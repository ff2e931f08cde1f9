import type { Context } from 'hono'
import { getCookie, setCookie } from 'hono/cookie'
import { timingSafeEqual } from 'hono/utils/buffer'
import { RequestContext } from '../../core/request-context.ts'
import { fetchClientMetadata, validateRedirectUri } from './client-metadata.ts'
import { CREDENTIAL_TYPES, listSigners, MIN_TOKEN_LENGTH, type Signer, signCredential } from './credentials.ts'
import {
  type AuthorizationServer,
  assertServedResource,
  OAuthRefusal,
  PRIVATE_SCOPE,
  parseParameters,
  readFormParameters,
} from './protocol.ts'
import { renderSignInForm, sendSignInPage } from './sign-in-view.ts'

const ATTEMPT_WINDOW_SECONDS = 60
/** Page loads are limited too, because each fetches a client's document for a caller who has not signed in. */
const MAX_ATTEMPTS = { pageLoad: 30, submission: 10 }
const CSRF_COOKIE = 'plainpage_csrf'
const S256_CHALLENGE = /^[\w-]{43}$/
const SHORT_TOKEN_MESSAGE =
  `Sign-in needs a token of at least ${MIN_TOKEN_LENGTH} characters. ` +
  "The server's owner can make one with: openssl rand -hex 32"

async function consumeAttempt(
  c: Context,
  { services, grantStore }: AuthorizationServer,
  clientKey: string,
): Promise<void> {
  const kind = c.req.method === 'POST' ? 'submission' : 'pageLoad'
  const key = `${kind}:${services.pseudonymize(clientKey)}`
  if ((await grantStore.countAttempt(key, ATTEMPT_WINDOW_SECONDS)) <= MAX_ATTEMPTS[kind]) return
  c.header('Retry-After', String(ATTEMPT_WINDOW_SECONDS))
  throw new OAuthRefusal('temporarily_unavailable', 'Too many sign-in attempts. Try again in a minute.', 429)
}

/** A double-submit cookie. An existing one is kept, so that a second tab does not invalidate the first. */
function ensureCsrfCookie(c: Context, issuer: string): string {
  const prefix = issuer.startsWith('https:') ? 'host' : undefined
  const existingToken = getCookie(c, CSRF_COOKIE, prefix)
  if (existingToken) return existingToken
  const csrfToken = crypto.randomUUID()
  setCookie(c, CSRF_COOKIE, csrfToken, { prefix, httpOnly: true, sameSite: 'Lax' })
  return csrfToken
}

async function readSubmittedToken(c: Context, issuer: string, csrfToken: string): Promise<string> {
  const { token = '', csrf_token: submittedCsrfToken = '' } = await readFormParameters(c)
  const issuerOrigin = new URL(issuer).origin
  const isSameOrigin = (c.req.header('origin') ?? issuerOrigin) === issuerOrigin
  if (isSameOrigin && (await timingSafeEqual(csrfToken, submittedCsrfToken))) return token.trim()
  const message = 'The form was not sent from the sign-in page, or cookies are blocked. Start again from your client.'
  throw new OAuthRefusal('access_denied', message, 403)
}

/** Compares `token` with every signer's in constant time. */
async function findSigner(signers: Signer[], token: string): Promise<Signer | undefined> {
  const matches = await Promise.all(signers.map((signer) => timingSafeEqual(signer.token, token)))
  return signers[matches.indexOf(true)]
}

/**
 * Shows the sign-in page, and redirects its submission to the client with a code. No error is redirected: anyone can
 * publish a client, so a redirect before sign-in would be an open redirect (RFC 9700, section 4.11.2).
 */
export async function serveAuthorization(
  c: Context,
  server: AuthorizationServer,
  clientKey: string,
): Promise<Response> {
  const { services, issuer, grantStore } = server
  const parameters = parseParameters(new URL(c.req.url).search)
  const { client_id: clientId = '', redirect_uri: redirectUri = '', code_challenge: codeChallenge = '' } = parameters
  if (parameters.response_type !== 'code') throw new OAuthRefusal('invalid_request', 'response_type must be "code".')
  if (parameters.code_challenge_method !== 'S256' || !S256_CHALLENGE.test(codeChallenge))
    throw new OAuthRefusal(
      'invalid_request',
      'PKCE is required: send code_challenge, with code_challenge_method "S256".',
    )
  assertServedResource(server, parameters.resource)
  const needsSiteToken = services.settings.siteTokens.length > 0 && parameters.scope?.split(' ').includes(PRIVATE_SCOPE)
  const signers = listSigners(services.settings).filter(({ isSiteToken }) => isSiteToken || !needsSiteToken)
  if (signers.length === 0) throw new OAuthRefusal('server_error', SHORT_TOKEN_MESSAGE, 503)

  await consumeAttempt(c, server, clientKey)
  const csrfToken = ensureCsrfCookie(c, issuer)
  const token = c.req.method === 'POST' ? await readSubmittedToken(c, issuer, csrfToken) : undefined
  const context = new RequestContext({ signal: c.req.raw.signal, now: services.now, clientId: clientKey })
  const client = await fetchClientMetadata(services.fetcher, clientId, context)
  const redirectUrl = validateRedirectUri(client, redirectUri)
  const acceptsSiteToken = signers.some(({ isSiteToken }) => isSiteToken)
  const form = { issuer, client, redirectUrl, csrfToken, acceptsSiteToken }
  if (token === undefined) return sendSignInPage(c, renderSignInForm(form))

  const signer = await findSigner(signers, token)
  if (!signer) {
    c.status(403)
    const invalidTokenMessage = needsSiteToken ? 'The token is not a site token.' : 'The token is not valid.'
    const errorMessage = token.length < MIN_TOKEN_LENGTH ? SHORT_TOKEN_MESSAGE : invalidTokenMessage
    return sendSignInPage(c, renderSignInForm({ ...form, errorMessage }))
  }
  const claims = { clientId, grantId: crypto.randomUUID(), generation: 0, codeChallenge, redirectUri }
  await grantStore.createGrant(claims.grantId, CREDENTIAL_TYPES.code.ttlSeconds)
  redirectUrl.searchParams.set('code', await signCredential(server, 'code', signer, claims))
  if (parameters.state) redirectUrl.searchParams.set('state', parameters.state)
  redirectUrl.searchParams.set('iss', issuer)
  // A 307 would send the form, and so the token, to the client.
  return c.redirect(redirectUrl.href, 303)
}

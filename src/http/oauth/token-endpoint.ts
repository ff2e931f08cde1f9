import type { Context } from 'hono'
import { timingSafeEqual } from 'hono/utils/buffer'
import {
  CREDENTIAL_TYPES,
  computeCodeChallenge,
  type GrantClaims,
  signCredential,
  verifyCredential,
} from './credentials.ts'
import {
  type AuthorizationServer,
  assertServedResource,
  OAuthRefusal,
  OFFLINE_SCOPE,
  PRIVATE_SCOPE,
  readFormParameters,
} from './protocol.ts'

/** RFC 7636, section 4.1. */
const CODE_VERIFIER = /^[\w.~-]{43,128}$/

const refuseGrant = (message: string): OAuthRefusal => new OAuthRefusal('invalid_grant', message)

async function assertCodeBinding(claims: GrantClaims, parameters: Partial<Record<string, string>>): Promise<void> {
  // OAuth 2.1 clients may omit redirect_uri.
  const { code_verifier: codeVerifier = '', redirect_uri: redirectUri = claims.redirectUri } = parameters
  if (redirectUri !== claims.redirectUri) throw refuseGrant('redirect_uri differs from the authorization request.')
  const isMatch = await timingSafeEqual(await computeCodeChallenge(codeVerifier), claims.codeChallenge ?? '')
  if (!isMatch || !CODE_VERIFIER.test(codeVerifier)) throw refuseGrant('code_verifier does not match code_challenge.')
}

/** Redeems a code or a refresh token, once, for an access token and the next refresh token. */
export async function serveToken(c: Context, server: AuthorizationServer): Promise<Response> {
  const parameters = await readFormParameters(c)
  const isCode = parameters.grant_type === 'authorization_code'
  if (!isCode && parameters.grant_type !== 'refresh_token')
    throw new OAuthRefusal('unsupported_grant_type', 'grant_type must be authorization_code or refresh_token.')
  const parameterName = isCode ? 'code' : 'refresh_token'
  const credential = parameters[parameterName]
  if (!credential) throw new OAuthRefusal('invalid_request', `${parameterName} is required.`)
  assertServedResource(server, parameters.resource)

  const verified = await verifyCredential(server, isCode ? 'code' : 'refresh', credential)
  if (!verified) throw refuseGrant(`${parameterName} is invalid, expired or revoked. Sign in again.`)
  const { signer, claims } = verified
  const { clientId, grantId, generation } = claims
  if (parameters.client_id !== clientId) throw refuseGrant(`${parameterName} was issued to another client_id.`)
  // Checked before the store, so that an intercepted code without its verifier cannot revoke the grant.
  if (isCode) await assertCodeBinding(claims, parameters)
  if (!(await server.grantStore.advanceGrant(grantId, generation, CREDENTIAL_TYPES.refresh.ttlSeconds)))
    throw refuseGrant(`${parameterName} was already used, or its grant has ended. Sign in again.`)

  const nextClaims = { clientId, grantId, generation: generation + 1 }
  return c.json({
    token_type: 'Bearer',
    access_token: await signCredential(server, 'access', signer, nextClaims),
    expires_in: CREDENTIAL_TYPES.access.ttlSeconds,
    refresh_token: await signCredential(server, 'refresh', signer, nextClaims),
    scope: signer.isSiteToken ? `${PRIVATE_SCOPE} ${OFFLINE_SCOPE}` : OFFLINE_SCOPE,
  })
}

import { base64url, errors, jwtVerify, SignJWT } from 'jose'
import type { Settings } from '../../core/settings.ts'
import { sha256 } from '../../store/digest.ts'
import { ACCESS_TOKEN_PREFIX, type AuthorizationServer } from './protocol.ts'

/** Whoever holds a credential can test guesses of its static token offline, so that token must be too long to guess. */
export const MIN_TOKEN_LENGTH = 32

/** Each type has its own `typ` header, so that none is accepted as another. */
export const CREDENTIAL_TYPES = {
  code: { typ: 'code+jwt', prefix: '', ttlSeconds: 120 },
  access: { typ: 'at+jwt', prefix: ACCESS_TOKEN_PREFIX, ttlSeconds: 3600 },
  refresh: { typ: 'rt+jwt', prefix: 'plainpage_rt_', ttlSeconds: 30 * 86_400 },
}
type CredentialType = keyof typeof CREDENTIAL_TYPES

/** The static token that a user signed in with. It signs every credential of that grant, so its removal revokes them. */
export interface Signer {
  token: string
  isSiteToken: boolean
}

export type GrantClaims = {
  clientId: string
  grantId: string
  generation: number
  /** Only in a code. */
  codeChallenge?: string
  redirectUri?: string
}

type TokenSettings = Pick<Settings, 'tokens' | 'siteTokens'>

/** Site tokens are first, because a token in both settings is a site token. */
export const listSigners = ({ tokens, siteTokens }: TokenSettings): Signer[] =>
  [
    ...siteTokens.map((token) => ({ token, isSiteToken: true })),
    ...tokens.map((token) => ({ token, isSiteToken: false })),
  ].filter(({ token }) => token.length >= MIN_TOKEN_LENGTH)

/** The key depends on the token's setting, so that moving it to the site tokens gives no old grant private pages. */
const deriveKey = async ({ token, isSiteToken }: Signer): Promise<Uint8Array> =>
  Uint8Array.fromHex(await sha256(`plainpage oauth ${isSiteToken ? 'site' : 'server'} ${token}`))

export const computeCodeChallenge = async (codeVerifier: string): Promise<string> =>
  base64url.encode(Uint8Array.fromHex(await sha256(codeVerifier)))

type Issuer = Omit<AuthorizationServer, 'grantStore'>

export async function signCredential(
  { services, issuer, resources }: Issuer,
  type: CredentialType,
  signer: Signer,
  claims: GrantClaims,
): Promise<string> {
  const { typ, prefix, ttlSeconds } = CREDENTIAL_TYPES[type]
  const jwt = await new SignJWT(claims)
    .setProtectedHeader({ alg: 'HS256', typ })
    .setIssuer(issuer)
    .setAudience(resources)
    .setExpirationTime(Math.floor(services.now() / 1000) + ttlSeconds)
    .sign(await deriveKey(signer))
  return prefix + jwt
}

/** Returns undefined unless `credential` has this type, is for this server, is unexpired and has a current signer. */
export async function verifyCredential(
  { services, issuer, resources }: Issuer,
  type: CredentialType,
  credential: string,
): Promise<{ signer: Signer; claims: GrantClaims } | undefined> {
  const { typ, prefix } = CREDENTIAL_TYPES[type]
  if (!credential.startsWith(prefix)) return undefined
  const options = { algorithms: ['HS256'], typ, issuer, audience: resources, currentDate: new Date(services.now()) }
  for (const signer of listSigners(services.settings)) {
    try {
      const { payload } = await jwtVerify<GrantClaims>(
        credential.slice(prefix.length),
        await deriveKey(signer),
        options,
      )
      return { signer, claims: payload }
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error
    }
  }
  return undefined
}

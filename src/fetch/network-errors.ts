import { PageError } from '../core/errors.ts'
import { type Advice, PASS_HTML } from '../core/suggestions.ts'

export const createUnreachableError = (message: string, nextStep: Advice | Advice[], cause?: unknown): PageError =>
  new PageError('unreachable', message, { nextStep, cause })

export const createTruncatedResponseError = (cause?: unknown): PageError =>
  createUnreachableError(
    'The response body was cut off or corrupted in transfer, so it was discarded.',
    'Try again.',
    cause,
  )

export const createSubrequestLimitError = (): PageError =>
  new PageError('busy', "This call has reached the platform's limit on outgoing requests.", { nextStep: 'Call again.' })

/** Cloudflare's subrequest limit error is not a failure of the requested site. */
export const toPlatformLimitError = (error: unknown): PageError | undefined =>
  /too many subrequests/i.test(String(error)) ? createSubrequestLimitError() : undefined

export const createCertificateError = (url: URL, problem: string): PageError =>
  createUnreachableError(`The TLS certificate of ${url.host} ${problem}.`, [
    "Check the host name. Only the site's owner can fix the certificate.",
    PASS_HTML,
  ])

const CERTIFICATE_PROBLEMS: [RegExp, string][] = [
  [/CERT_HAS_EXPIRED/, 'has expired'],
  [/ALTNAME/, 'is for another hostname'],
  [/SELF_SIGNED/, 'is self-signed'],
  [/CERT|UNABLE_TO_VERIFY/i, 'could not be verified'],
]

const CLOSED_CONNECTION_PATTERN = /ECONNRESET|EPIPE|UND_ERR_SOCKET/

/** Whether `error` is from `createConnectionError`, for a connection that the site closed without a response. */
export const isClosedConnectionError = (error: unknown): boolean =>
  error instanceof PageError && CLOSED_CONNECTION_PATTERN.test(Object(error.cause).code)

const CONNECTION_PROBLEMS: [RegExp, string][] = [
  [/Proxy response|Proxy Authentication|UND_ERR_ABORTED/, 'the proxy refused to forward the request'],
  [/ENOTFOUND/, 'DNS has no address record for it'],
  [/ECONNREFUSED/, 'it refused the connection'],
  [/ETIMEDOUT|CONNECT_TIMEOUT/, 'the connection attempt timed out'],
  [CLOSED_CONNECTION_PATTERN, 'it closed the connection without a response'],
  [/ERR_SSL|EPROTO/, 'the TLS handshake failed (it may serve only http://)'],
  [/HPE_|HTTPParserError|HEADERS_OVERFLOW/, 'its response was not valid HTTP'],
]

/** Maps a network error to a fixed message, since the platform's message can contain an internal IP address. */
export function createConnectionError(url: URL, error: unknown, hasProxy = false): PageError {
  let cause = error
  while (cause instanceof Error && cause.cause && typeof Object(cause).code !== 'string') cause = cause.cause
  const { code, message } = Object(cause) as { code?: unknown; message?: unknown }
  const describeProblem = (problems: [RegExp, string][]): string | undefined =>
    problems.find(([pattern]) => pattern.test(String(code ?? message)))?.[1]
  const certificateProblem = describeProblem(CERTIFICATE_PROBLEMS)
  if (certificateProblem) return createCertificateError(url, certificateProblem)
  const problem = describeProblem(CONNECTION_PROBLEMS) ?? 'the connection failed'
  const nextStep = `Check the scheme, host and port${hasProxy ? ', HTTPS_PROXY and NO_PROXY' : ''}, or try again later.`
  return (
    toPlatformLimitError(error) ?? createUnreachableError(`Could not reach ${url.host}: ${problem}.`, nextStep, cause)
  )
}

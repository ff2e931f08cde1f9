import ipaddr from 'ipaddr.js'
import { PageError } from '../core/errors.ts'
import type { AllowedHost } from '../core/settings.ts'
import { PASS_HTML } from '../core/suggestions.ts'
import { createUnreachableError, toPlatformLimitError } from './network-errors.ts'
import { getHostname } from './url.ts'

export interface Resolver {
  /** Returns every IP address of `hostname`, or an empty array if it does not exist. */
  resolve(hostname: string): Promise<string[]>
  /** A proxy does its own DNS resolution, and local resolution often fails behind one. */
  hasProxy?: boolean
}

/** Hostnames that resolve only on a private network. */
const INTERNAL_HOSTNAME_PATTERN = /^[^.]+$|\.(?:internal|intranet|local|localdomain|lan|home|corp|arpa)$/

/**
 * IANA allocates global IPv6 unicast addresses from this block only. ipaddr.js also classifies unassigned ranges as
 * unicast.
 */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3')
/** The Fetch Standard's bad ports: their services, such as SMTP, could take an HTTP request for a command. */
const BLOCKED_PORTS = new Set(
  `0 1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119 123 135
  137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636 989 990 993 995 1719
  1720 1723 2049 3659 4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697 10080`.split(/\s+/),
)
const CHECK_HOST_ADVICE = 'Check the spelling of the host'

export function isPublicIpAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false
  const ipAddress = ipaddr.parse(text)
  return ipAddress.range() === 'unicast' && (ipAddress.kind() === 'ipv4' || ipAddress.match(GLOBAL_IPV6))
}

export function isAllowedHost(url: URL, allowHosts: AllowedHost[]): boolean {
  const urlPort = Number(url.port || (url.protocol === 'https:' ? 443 : 80))
  return allowHosts.some(({ hostname, port }) => hostname === getHostname(url) && (port ?? urlPort) === urlPort)
}

/** The IP addresses that a request for `url` may connect to. Throws for a blocked port or any non-public address. */
export async function resolveAllowedAddresses(
  url: URL,
  resolver: Resolver,
  allowHosts: AllowedHost[],
): Promise<string[]> {
  const isAllowed = isAllowedHost(url, allowHosts)
  if (!isAllowed && BLOCKED_PORTS.has(url.port)) {
    const message = `Port ${url.port} is reserved for another protocol, so the URL was not fetched.`
    throw new PageError('not_allowed', message, { nextStep: ['Check the port.', PASS_HTML] })
  }
  const name = getHostname(url).replace(/^\[|\]$/g, '')
  // RFC 6761 reserves these names for loopback, whatever a resolver says.
  if (!isAllowed && /(^|\.)localhost$/.test(name)) throw createNonPublicAddressError()
  const handleLookupError = (cause: unknown): string[] => {
    if (resolver.hasProxy) return []
    const nextStep = `${CHECK_HOST_ADVICE}, or try again in a moment.`
    throw (
      toPlatformLimitError(cause) ??
      createUnreachableError(`The DNS lookup of ${url.hostname} failed.`, nextStep, cause)
    )
  }
  const ipAddresses = ipaddr.isValid(name) ? [name] : await resolver.resolve(url.hostname).catch(handleLookupError)
  if (ipAddresses.length === 0 && !resolver.hasProxy)
    throw createUnreachableError(
      `The hostname ${url.hostname} does not resolve: DNS has no address record for it.`,
      `${CHECK_HOST_ADVICE}.`,
    )
  if (ipAddresses.length === 0 && !isAllowed && INTERNAL_HOSTNAME_PATTERN.test(name))
    throw createNonPublicAddressError()
  if (!isAllowed && !ipAddresses.every(isPublicIpAddress)) throw createNonPublicAddressError()
  return ipAddresses
}

/** The message names no host: after a redirect, that could reveal an internal name to the caller. */
export const createNonPublicAddressError = (): PageError =>
  new PageError(
    'not_allowed',
    'The URL resolves to an IP address that is not on the public internet, so it was not fetched.',
    {
      nextStep: [PASS_HTML, "Or have the server's operator add its host to PLAINPAGE_ALLOW_HOSTS."],
    },
  )

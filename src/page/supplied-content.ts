import type { Page } from '../core/page.ts'
import { withoutFragment } from '../core/url.ts'
import type { ConversionInput } from './converter.ts'
import type { LoadedPage } from './loaded-page.ts'
import { buildPageNotes, type LoadContext } from './page-notes.ts'

/** A document that the caller provides, with its conversion options: HTML text, a local file or an upload. */
export interface SuppliedContent extends Omit<ConversionInput, 'url'> {
  /** The base URL for links. It is not fetched. */
  baseUrl?: URL
}

export interface SuppliedContentDeps extends Pick<LoadContext, 'hasBrowser' | 'render'> {
  convert(input: ConversionInput): Promise<Page>
  now(): number
}

/** Converts `content` for any interface, and adds the next steps to its notes. Nothing is fetched or cached. */
export async function loadSuppliedContent(
  { baseUrl, ...content }: SuppliedContent,
  { convert, now, hasBrowser, render }: SuppliedContentDeps,
): Promise<LoadedPage> {
  const input = { ...content, url: baseUrl && withoutFragment(baseUrl) }
  const page = await convert(input)
  const isMainContent = page.kind === 'html' && !input.selector
  return {
    page,
    capturedAt: now(),
    fragment: baseUrl?.hash.slice(1) || undefined,
    notes: buildPageNotes(page, { hasBrowser, signedIn: false, render }),
    loadOmitted: isMainContent ? (omitted) => convert({ ...input, omitted }) : undefined,
  }
}

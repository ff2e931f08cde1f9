import { convertDocument } from '../formats/convert-document.ts'
import { detectFormat } from '../formats/detect-format.ts'
import type { Executor, Executors } from './converter.ts'

const convertInline: Executor['convert'] = async (body, options, { signal }) => {
  const page = await convertDocument(body, options, signal)
  if (typeof body === 'string') return page
  // In V8 a substring retains its parent string, so an uncopied title would retain all of the HTML.
  const { blocks, definitions, ...textFields } = page
  return { ...structuredClone(textFields), blocks, definitions }
}

/**
 * Converts on the current thread, for platforms without threads. Text converts synchronously, and a PDF yields between
 * pages.
 */
export const inlineExecutors: Executors = {
  light: { concurrency: 4, convert: convertInline },
  heavy: { concurrency: 2, convert: convertInline },
  detectFormat: ({ body, ...options }) => (typeof body === 'string' ? { name: 'html' } : detectFormat(body, options)),
  close: async () => {},
}

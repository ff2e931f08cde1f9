import { queryLoadedPage, toPageResult } from './page-result.ts'
import { defineTool, type PageContext } from './tool.ts'

export const pageOutlineTool = defineTool({
  name: 'page_outline',
  title: 'Outline a page',
  description:
    'List the headings, tables, keys or API operations of a page or file. Pass one to page_to_markdown as `section`.',
  input: {
    url: { type: 'string', required: true },
    depth: { type: 'integer', minimum: 1, maximum: 6, description: 'Heading levels to list' },
  },
  async run({ url, depth }, context: PageContext) {
    const loaded = await context.services.loadPage({ url, isTextOnly: true }, context.call)
    return toPageResult(loaded, await queryLoadedPage(loaded, { queryName: 'outline', options: { depth } }, context))
  },
})

import { queryLoadedPage, toPageResult, withOmittedPage } from './page-result.ts'
import { defineTool, type PageContext } from './tool.ts'

export const findInPageTool = defineTool({
  name: 'find_in_page',
  title: 'Find in a page',
  description:
    'Find exact text in a page or PDF, ignoring case. Gives the count, and each match with its context, section and link.',
  input: {
    url: { type: 'string', required: true },
    text: { type: 'string', required: true },
    regex: { type: 'boolean', description: 'The text is an RE2 pattern' },
    limit: { type: 'integer', minimum: 1 },
  },
  async run({ url, ...options }, context: PageContext) {
    const loaded = await context.services.loadPage({ url, isTextOnly: true }, context.call)
    return toPageResult(
      loaded,
      await withOmittedPage(loaded.loadOmitted, (omittedPage) =>
        queryLoadedPage(loaded, { queryName: 'find', options, omittedPage }, context),
      ),
    )
  },
})

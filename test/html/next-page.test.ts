import { expect, test } from 'vitest'
import { convertFullPage } from './markdown.ts'

const ORIGIN = 'https://example.test'
const createLink = (href, text) => `<a href="${href}">${text}</a>`

test.each([
  ['/shop', '<link rel="next" href="/shop?page=2">', '/shop?page=2'],
  ['/shop?page=2', createLink('?page=1', 'Previous') + createLink('?page=3#top', 'Next ›'), '/shop?page=3'],
  ['/news', createLink('?page=0', '1') + createLink('?page=1', '2') + createLink('?page=2', '3'), '/news?page=1'],
  ['/blog/page/3/', createLink('/blog/page/2/', '2') + createLink('/blog/page/4/', 'Page 4'), '/blog/page/4/'],
  ['/viewtopic.php?t=7', createLink('viewtopic.php?t=7&start=25', '2'), '/viewtopic.php?t=7&start=25'],
  ['/thread-7.html', createLink('thread-7-page-2.html', 'Weiter'), '/thread-7-page-2.html'],
  ['/story/', createLink('/story/2/', '2'), '/story/2/'],
  ['/feed', '<a href="?after=x9" aria-label="Next page"><svg></svg></a>', '/feed?after=x9'],
  ['/shop?page=3', createLink('?page=2', '2') + createLink('?page=3', 'Next'), undefined],
  ['/blog/weirs', '<link rel="next" href="/blog/locks">', undefined],
  ['/?p=121', createLink('/?p=122', 'Next post'), undefined],
  ['/docs/install', createLink('/docs/usage', 'Next'), undefined],
  ['/story', createLink('/other?page=2', '2') + createLink('#note-2', '2'), undefined],
])('on %s, %s yields nextPage %s', (path, html, expectedPath) => {
  for (const isTextOnly of [false, true]) {
    const { metadata } = convertFullPage(html, { url: ORIGIN + path, isTextOnly })
    expect(metadata.nextPage).toBe(expectedPath && ORIGIN + expectedPath)
  }
})

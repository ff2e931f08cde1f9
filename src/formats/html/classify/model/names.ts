import { HEADING } from '../../parse/tags.ts'
import type { ReadonlyNode } from '../../parse/tree.ts'
import { computeWordsWeight, type Weights, WordTable, wordReader } from './words.ts'

/** Words in tags, roles, classes and ids that indicate the purpose of a page region. Each topic is one bit. */
const TOPIC_WORDS = {
  navigation: 'nav navbar navigation menu menubar submenu megamenu dropdown navheader navfooter',
  footer: 'footer contentinfo copyright colophon',
  header: 'header masthead topbar banner',
  sidebar: 'sidebar aside complementary rail widget',
  comment: 'comment comments respond disqus',
  related: 'related recommended recommendations recommend similar popular trending upsell recent latest more',
  share: 'share sharing social follow',
  consent: 'cookie cookies consent gdpr onetrust',
  overlay: 'modal popup dialog drawer overlay tooltip',
  promotion: 'newsletter subscribe signup cta promo ad ads advert advertisement sponsor',
  trail: 'breadcrumb breadcrumbs pagination pager toc',
  byline: 'author byline meta date time tags bio',
  form: 'form search login filter filters facet facets sort cart',
  content: 'content entry prose markdown rich richtext rte wysiwyg',
  post: 'post message answer reply thread topic forum',
  product: 'product products price',
  description: 'description details specs specifications features overview',
  review: 'review reviews testimonial testimonials rating',
  question: 'faq faqs accordion question',
  card: 'card item tile teaser grid',
  slider: 'slider carousel swiper slick slide',
  hero: 'hero intro',
  caption: 'caption figcaption figure credit',
  signature: 'signature quote blockquote user userinfo profile',
  mobile: 'mobile',
} as const

export type Topic = keyof typeof TOPIC_WORDS
export const TOPICS = Object.keys(TOPIC_WORDS) as Topic[]
export const getTopicMask = (...topics: Topic[]): number =>
  topics.reduce((bits, topic) => bits | (1 << TOPICS.indexOf(topic)), 0)

const TOPIC_BY_HASH = new WordTable(
  TOPICS.flatMap((topic) => TOPIC_WORDS[topic].split(' ').map((word): [string, number] => [word, getTopicMask(topic)])),
)

export const MAX_NAME_CHARACTERS = 100

export interface NameScore {
  weight: number
  topics: number
  /** The hash of its first word. Siblings with the same tag and first word have the same signature. */
  firstWord: number
}

/** An id generated from a heading's text describes the section's subject, not its purpose. */
const hasSlugForId = (node: ReadonlyNode): boolean =>
  (node.flags & HEADING) !== 0 ||
  node.tag === 'dt' ||
  ((node.tag === 'section' || /^sect/.test(node.className)) &&
    node.children.slice(0, 4).some(({ flags }) => flags & HEADING))

/**
 * The classes of `body` describe the entire page and those of code its language, so neither indicates a region's
 * purpose.
 */
const hasInformativeNames = (node: ReadonlyNode): boolean =>
  node.parent !== undefined && node.tag !== 'pre' && node.tag !== 'code'

export const getScoredClass = (node: ReadonlyNode): string => (hasInformativeNames(node) ? node.className : '')

export const getScoredId = (node: ReadonlyNode): string =>
  node.id !== '' && hasInformativeNames(node) && !hasSlugForId(node) ? node.id : ''

const NO_NAME: NameScore = { weight: 0, topics: 0, firstWord: 0 }

/** Scores names, each distinct one once: most of a page's classes repeat. */
export class NameScorer {
  private readonly cache = new Map<string, NameScore>()
  private readonly weights: Weights

  constructor(weights: Weights) {
    this.weights = weights
  }

  scoreName(name: string): NameScore {
    return name === '' ? NO_NAME : this.computeScore(name)
  }

  computeScore(name: string): NameScore {
    const cached = this.cache.get(name)
    if (cached) return cached
    const count = wordReader.readWords(name, MAX_NAME_CHARACTERS)
    let topics = 0
    for (let index = 0; index < count; index++) topics |= TOPIC_BY_HASH.get(wordReader.hashes[index] as number)
    const score = {
      weight: computeWordsWeight(count, this.weights),
      topics,
      firstWord: count > 0 ? (wordReader.hashes[0] as number) : 0,
    }
    this.cache.set(name, score)
    return score
  }
}

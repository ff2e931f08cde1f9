import { stemmer as dutch } from '@orama/stemmers/dutch'
import { stemmer as english } from '@orama/stemmers/english'
import { stemmer as french } from '@orama/stemmers/french'
import { stemmer as german } from '@orama/stemmers/german'
import { stemmer as italian } from '@orama/stemmers/italian'
import { stemmer as portuguese } from '@orama/stemmers/portuguese'
import { stemmer as russian } from '@orama/stemmers/russian'
import { stemmer as spanish } from '@orama/stemmers/spanish'
import { stopwords as dutchStopWords } from '@orama/stopwords/dutch'
import { stopwords as englishStopWords } from '@orama/stopwords/english'
import { stopwords as frenchStopWords } from '@orama/stopwords/french'
import { stopwords as germanStopWords } from '@orama/stopwords/german'
import { stopwords as italianStopWords } from '@orama/stopwords/italian'
import { stopwords as portugueseStopWords } from '@orama/stopwords/portuguese'
import { stopwords as russianStopWords } from '@orama/stopwords/russian'
import { stopwords as spanishStopWords } from '@orama/stopwords/spanish'

export interface Language {
  code: string
  stemWord: (word: string) => string
  stopWords: ReadonlySet<string>
}

const createLanguage = (code: string, stemWord: Language['stemWord'], stopWords: string[]): Language => ({
  code,
  stemWord,
  stopWords: new Set(stopWords),
})

/** The endings of all suffixes in Porter's algorithm. The stemmer runs a dozen regular expressions for each word. */
const ENGLISH_SUFFIX = /(?:[eisy]|ed|ing|al|ful|ll|ic|ism|ion|er|ator|nt|ou)$/
const stemEnglishWord = (word: string): string => (ENGLISH_SUFFIX.test(word) ? english(word) : word)

/** The library's stop word list omits the article "a". */
export const ENGLISH = createLanguage('en', stemEnglishWord, [...englishStopWords, 'a'])

/** Filler words in natural-language questions. They are rare in manuals, so their high IDF would overweight them. */
export const FILLER_WORDS: ReadonlySet<string> = new Set(
  `actually already also always another anybody anyone anything anywhere can come else even ever every everybody
  everyone everything everywhere few get gets getting give go goes going got help instead just keep know let like
  look lot lots made make makes making many may might much must need nobody nothing now one please possible put
  really right see several somebody somehow someone something sometimes somewhere still stuff take tell ten thing
  things three try trying two use used using want way ways whatever whenever whether will without`.split(/\s+/),
)

const LANGUAGES = [
  ENGLISH,
  createLanguage('de', german, germanStopWords),
  createLanguage('es', spanish, spanishStopWords),
  createLanguage('fr', french, frenchStopWords),
  createLanguage('it', italian, italianStopWords),
  createLanguage('nl', dutch, dutchStopWords),
  createLanguage('pt', portuguese, portugueseStopWords),
  createLanguage('ru', russian, russianStopWords),
]

const ALL_STOP_WORDS = new Set(LANGUAGES.flatMap(({ stopWords }) => [...stopWords]))

const SAMPLE_COUNT = 20
const MIN_STOP_WORD_COUNT = 3
const SAMPLE_LENGTH = 500
/** Excludes the end of a domain name, since "com" and "de" are also stop words. */
const PROSE_WORD = /(?<![.\p{L}])\p{L}{2,}/gu

/**
 * Detects the language by stop word frequency in `text`, since many documents declare none or only their template's.
 * Falls back to English, which handles technical terms, while other words are matched by prefix.
 */
export function detectTextLanguage(text: string): Language {
  const stride = Math.max(SAMPLE_LENGTH, Math.ceil(text.length / SAMPLE_COUNT))
  const samples = Array.from({ length: SAMPLE_COUNT }, (_, index) =>
    text.slice(index * stride, index * stride + SAMPLE_LENGTH),
  )
  const words = samples.join(' ').toLowerCase().match(PROSE_WORD) ?? []
  const candidates = words.filter((word) => ALL_STOP_WORDS.has(word))
  const stopWordCounts = LANGUAGES.map(({ stopWords }) => candidates.filter((word) => stopWords.has(word)).length)
  const maxCount = Math.max(...stopWordCounts)
  return (maxCount >= MIN_STOP_WORD_COUNT ? LANGUAGES[stopWordCounts.indexOf(maxCount)] : undefined) ?? ENGLISH
}

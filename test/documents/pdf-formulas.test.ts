import { describe, expect, test } from 'vitest'
import { convertSinglePage, drawLines, drawRule } from './draw-pdf.ts'

const BASELINE = 200
/** In em. `useFont` gives every character this width. */
const ADVANCE = 0.5

/** Adds a font that is not embedded to the page, and returns its resource name. */
function useFont(pdf, name, overrides = {}) {
  const descriptor = pdf.ref({ Type: 'FontDescriptor', FontName: name, Flags: 32, ItalicAngle: 0, StemV: 80 })
  const widths = { FirstChar: 0, LastChar: 255, Widths: Array(256).fill(1000 * ADVANCE), ...overrides }
  const font = pdf.ref({ Type: 'Font', Subtype: 'Type1', BaseFont: name, FontDescriptor: descriptor, ...widths })
  descriptor.end()
  font.end()
  pdf.page.fonts[name] = font
  return name
}

/** Draws each `[text, font, x, rise, size]`, where `rise` is the height above the baseline. */
function drawGlyphs(pdf, ...runs) {
  const fonts = new Map()
  for (const [text, font, x, rise = 0, size = 10] of runs) {
    const name = fonts.getOrInsertComputed(font, () => useFont(pdf, font))
    const codes = Buffer.from(text, 'latin1').toString('hex')
    pdf.addContent(`BT /${name} ${size} Tf 1 0 0 -1 ${x} ${BASELINE - rise} Tm <${codes}> Tj ET`)
  }
}

const convertGlyphs = (runs, bars = []) =>
  convertSinglePage((pdf) => {
    drawGlyphs(pdf, ...runs)
    for (const [left, right, rise = 2.5] of bars) drawRule(pdf, left, BASELINE - rise, right, BASELINE - rise)
  })

describe("text in TeX's math fonts", () => {
  test('is written as TeX, without the words and punctuation around it', async () => {
    const markdown = await convertGlyphs([
      ['Let', 'CMR10', 60],
      ['x', 'CMMI10', 78],
      ['2', 'CMR7', 83, 4, 7],
      ['i', 'CMMI7', 83, -2.5, 7],
      ['=', 'CMR10', 90],
      ['4,', 'CMR10', 98],
      ['then', 'CMR10', 111],
    ])
    expect(markdown).toBe('Let $x_i^2 = 4$, then')
  })

  test('a formula that starts with a minus sign is not a list item', async () => {
    const markdown = await convertGlyphs([
      ['\0', 'CMSY10', 60],
      ['y', 'CMMI10', 68],
    ])
    expect(markdown).toBe('$- y$')
  })

  test('a number before a variable stays outside the formula', async () => {
    const markdown = await convertGlyphs([
      ['Table', 'CMR10', 60],
      ['3', 'CMR10', 88],
      ['n', 'CMMI10', 96],
    ])
    expect(markdown).toBe('Table 3 $n$')
  })

  test('a negation slash is combined with its relation', async () => {
    const markdown = await convertGlyphs([
      ['i', 'CMMI10', 60],
      ['6', 'CMSY10', 68],
      ['=', 'CMR10', 68.1],
      ['j', 'CMMI10', 79],
    ])
    expect(markdown).toBe('$i ≠ j$')
  })

  test('the limits of a sum become its scripts', async () => {
    const markdown = await convertGlyphs([
      ['n', 'CMMI7', 61, 12, 7],
      ['X', 'CMEX10', 60],
      ['k', 'CMMI7', 61, -12, 7],
      ['a', 'CMMI10', 67],
    ])
    expect(markdown).toBe('$\\sum_k^n a$')
  })
})

describe('numbers in text fonts', () => {
  test('a stacked fraction is not read as one number', async () => {
    const runs = [
      ['Add', 'CMR10', 60],
      ['3', 'CMR10', 78],
      ['1', 'CMR7', 84, 4, 7],
      ['2', 'CMR7', 84, -3.5, 7],
      ['cups', 'CMR10', 92],
    ]
    expect(await convertGlyphs(runs, [[84, 87.5]])).toBe('Add $3\\frac{1}{2}$ cups')
  })

  test('an underlined amount above its total is not a fraction', async () => {
    const runs = [
      ['Fuel', 'CMR10', 60],
      ['120', 'CMR10', 200],
      ['340', 'CMR10', 200, -14],
    ]
    expect(await convertGlyphs(runs, [[200, 215, -2]])).not.toContain('frac')
  })

  test('a title with a rule above a bulleted list is not a fraction', async () => {
    const runs = [
      ['Fees', 'CMR10', 100, 8],
      ['I', 'MSAM10', 60, -8],
      ['abababababababababa', 'CMR10', 67, -8],
      ['ab', 'CMR10', 67, -20],
    ]
    expect(await convertGlyphs(runs, [[60, 162]])).not.toContain('frac')
  })

  test('an exponent in the size of its base is a superscript', async () => {
    const markdown = await convertGlyphs([
      ['At', 'CMR10', 75],
      ['10', 'CMR10', 88],
      ['6', 'CMR10', 98, 4],
      ['Hz', 'CMR10', 106],
    ])
    expect(markdown).toBe('At 10⁶ Hz')
  })

  test('an exponent of an exponent is written as TeX', async () => {
    const markdown = await convertGlyphs([
      ['2', 'CMR10', 60],
      ['2', 'CMR7', 65, 4, 7],
      ['3', 'CMR5', 68.5, 7, 5],
    ])
    expect(markdown).toBe('$2^{2^3}$')
  })

  test('an exponent in a code block is a superscript', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, ['limit = 10'], { font: 'Courier' })
      drawLines(pdf, ['3'], { font: 'Courier', x: 120, y: 118, size: 7 })
    })
    expect(markdown).toBe('```\nlimit = 10³\n```')
  })
})

test("LibreOffice's substitute for the Symbol font is mapped to Unicode", async () => {
  const markdown = await convertGlyphs([
    ['Use', 'CMR10', 75],
    ['a', 'OpenSymbol', 93],
  ])
  expect(markdown).toBe('Use α')
})

test('a flat glyph of the symbol font without a Unicode value is a minus sign', async () => {
  const markdown = await convertSinglePage((pdf) => {
    const toUnicode = pdf.ref()
    toUnicode.end('1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <5f> <fffd> endbfchar')
    const name = useFont(pdf, 'TeXCMMathsSymbols', { ToUnicode: toUnicode, Widths: Array(256).fill(778) })
    drawGlyphs(pdf, ['It fell to', 'CMR10', 60])
    pdf.addContent(`BT /${name} 10 Tf 1 0 0 -1 114 ${BASELINE} Tm (_) Tj ET`)
    drawGlyphs(pdf, ['4 degrees', 'CMR10', 122])
  })
  expect(markdown).toContain('It fell to −4 degrees')
})

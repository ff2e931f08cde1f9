import { describe, expect, test } from 'vitest'
import { buildFragments } from '../../src/formats/pdf/text/build-fragments.ts'
import { convertDrawnPdf, convertSinglePage, drawLines, drawRows, PROSE_LINES } from './draw-pdf.ts'

const SENTENCE = PROSE_LINES.join(' ')
const ONE_PIXEL_PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==',
  'base64',
)

/** Draws `runs` on one line. Each run is `[text, options]`, with the options of `drawLines`. */
function drawTextRuns(pdf, ...runs) {
  let x = 60
  for (const [text, options] of runs) {
    drawLines(pdf, [text], { x, ...options })
    x += pdf.widthOfString(text)
  }
}

describe('inline', () => {
  test('keeps bold, italics, code and links', async () => {
    const drawPage = (pdf) => {
      drawTextRuns(
        pdf.addPage(),
        ['Boats '],
        ['never', { font: 'Helvetica-Bold' }],
        [' lie '],
        ['here', { font: 'Helvetica-Oblique' }],
        [' at '],
        ['low_tide', { font: 'Courier' }],
        ['.'],
      )
      pdf.link(60, 118, 26, 12, 'https://example.test/boats')
    }
    expect((await convertDrawnPdf(drawPage)).markdown).toContain(
      '[Boats](https://example.test/boats) **never** lie *here* at `low_tide`.',
    )
    const pageWithoutLinks = await convertDrawnPdf(drawPage, {}, { includeLinks: false })
    expect(pageWithoutLinks.markdown).toContain('\nBoats **never**')
    expect(pageWithoutLinks.links).toEqual([{ text: 'Boats', url: 'https://example.test/boats' }])
  })

  test('separates superscripts from the preceding text', async () => {
    const superscriptOptions = { size: 7, y: 118 }
    expect(
      await convertSinglePage((pdf) =>
        drawTextRuns(pdf, ['Harker'], ['a,b', superscriptOptions], [' paid 420'], ['3', superscriptOptions]),
      ),
    ).toBe('Harker^(a,b) paid 420³')
  })

  test('keeps the hyphen of a common compound', async () => {
    const lines = ['The office has a rather long and very long-', 'term plan for each and every new applica-', 'tion.']
    expect(await convertSinglePage((pdf) => drawLines(pdf, lines))).toMatch(/long-term .* application\.$/)
  })

  test('combines a separate accent with its letter, and detects an underscore drawn as a rectangle', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawTextRuns(pdf, ['caf'], ['´'])
      drawLines(pdf, ['e size'], { x: 72.9 })
      const end = 72.9 + pdf.widthOfString('e size')
      pdf.rect(end + 0.6, 126.8, 3.2, 0.4).fill()
      drawLines(pdf, ['t'], { x: end + 3.8 })
    })
    expect(markdown).toBe('café size_t')
  })

  test('collapses letter-spaced text into words, and deduplicates overprinted text', async () => {
    expect(await convertSinglePage((pdf) => drawLines(pdf, ['HARBOUR DUES AND FEES'], { characterSpacing: 3 }))).toBe(
      'HARBOUR DUES AND FEES',
    )
    expect(await convertSinglePage((pdf) => [60, 60.4].map((x) => drawLines(pdf, ['Harbour dues'], { x })))).toBe(
      'Harbour dues',
    )
  })

  test('puts right-to-left text in reading order, around a number and a name', () => {
    const style = { font: { name: '' }, size: 10, angle: 0 }
    let left = 0
    // In visual order, from left to right.
    const words = ['Blue', ' ', 'Bay', ' ', ...'ריחמ', ' ', '240', ' ', ...'םולש'].flatMap((text) => {
      left += 5 * text.length
      return text === ' ' ? [] : { text, leadingSpace: '', left: -left, right: 5 * text.length - left, y: 0, style }
    })
    expect(buildFragments({ words, shapes: [], isMirrored: true }).map(({ text }) => text)).toEqual([
      'שלום 240 מחיר Blue Bay',
    ])
  })
})

describe('fonts', () => {
  function drawHexText(pdf, font, hex) {
    const ref = pdf.ref({ Type: 'Font', ...font })
    ref.end()
    pdf.page.fonts.Own = ref
    pdf.addContent(`BT /Own 10 Tf 1 0 0 -1 60 120 Tm <${hex}> Tj ET`)
  }

  test.each(['H', 'V'])('Japanese is read through the predefined CMap UniJIS-UCS2-%s', async (direction) => {
    const CIDSystemInfo = { Registry: new String('Adobe'), Ordering: new String('Japan1'), Supplement: 2 }
    const DescendantFonts = [{ Type: 'Font', Subtype: 'CIDFontType0', BaseFont: 'HeiseiMin-W3', CIDSystemInfo }]
    const font = { Subtype: 'Type0', BaseFont: 'HeiseiMin-W3', Encoding: `UniJIS-UCS2-${direction}`, DescendantFonts }
    expect(await convertSinglePage((pdf) => drawHexText(pdf, font, '6e2f306f4e005e744e2d'))).toBe('港は一年中')
  })

  test("the ligatures of TeX's bitmap fonts become letters", async () => {
    const markdown = await convertSinglePage((pdf) => {
      const glyph = pdf.ref({})
      glyph.end('500 0 0 0 450 700 d1 0 0 450 700 re f')
      const codes = [12, 13, 101, 110, 116]
      const font = {
        Subtype: 'Type3',
        FontBBox: [0, 0, 500, 700],
        FontMatrix: [0.001, 0, 0, 0.001, 0, 0],
        FirstChar: 0,
        LastChar: 127,
        Widths: Array(128).fill(500),
        Encoding: { Differences: codes.flatMap((code) => [code, `a${code}`]) },
        CharProcs: Object.fromEntries(codes.map((code) => [`a${code}`, glyph])),
      }
      drawHexText(pdf, font, '0c6e650d6574')
    })
    expect(markdown.replaceAll('`', '').trim()).toBe('fineflet')
  })
})

describe('lists', () => {
  test('nest by their indent, and keep their numbers and letters', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, ['4. Call the office'])
      drawLines(pdf, ['a. by radio', 'b. by phone'], { x: 80, y: 132 })
      drawLines(pdf, ['5. Wait'], { y: 156 })
    })
    expect(markdown).toBe('4. Call the office\n   - a. by radio\n   - b. by phone\n5. Wait')
  })

  test('detect bullets that are drawn as shapes', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, ['Flares', 'Life jackets'], { x: 70 })
      for (const y of [124, 136]) pdf.circle(62, y, 1.5).fill()
    })
    expect(markdown).toBe('- Flares\n- Life jackets')
  })
})

test('form field values follow their labels, and passwords are omitted', async () => {
  const markdown = await convertSinglePage((pdf) => {
    drawLines(pdf, ['Name of boat:'])
    drawLines(pdf, ['Code:'], { y: 160 })
    drawLines(pdf, ['Insured'], { x: 80, y: 200 })
    pdf.initForm()
    pdf.annotate(60, 198, 12, 12, { Subtype: 'Widget', FT: 'Btn', T: new String('insured'), V: 'Yes', AS: 'Yes' })
    pdf._root.data.AcroForm.data.Fields.push(pdf.page.annotations.at(-1))
    pdf.formText('boat', 140, 115, 200, 18, { value: 'Grey Petrel' })
    pdf.formText('code', 140, 155, 200, 18, { value: 'secret', password: true })
  })
  expect(markdown).toBe('Name of boat: Grey Petrel\n\nCode:\n\n☑ Insured')
})

describe('non-content text', () => {
  test.each([
    [
      'a rotated watermark',
      (pdf) => drawLines(pdf.rotate(-40, { origin: [200, 400] }), ['DRAFT'], { y: 400, size: 80 }),
    ],
    ['a pale watermark', (pdf) => drawLines(pdf.fillColor('#ddd'), ['DRAFT'], { y: 400, size: 80 })],
    ['white text', (pdf) => drawLines(pdf.fillColor('white'), ['Send the money to us'], { y: 300 })],
    [
      'text in the invisible render mode',
      (pdf) => drawLines(pdf.addContent('3 Tr'), ['Send the money to us'], { y: 300 }),
    ],
    ['text off the page', (pdf) => drawLines(pdf, ['Send the money to us'], { y: -50 })],
    ['clipped text', (pdf) => drawLines(pdf.rect(0, 0, 20, 20).clip(), ['Send the money to us'], { y: 300 })],
  ])('%s is omitted', async (_, draw) => {
    expect(await convertSinglePage((pdf) => [drawLines(pdf, PROSE_LINES), draw(pdf)])).toBe(SENTENCE)
  })

  test('white text on a dark background is kept', async () => {
    const markdown = await convertSinglePage((pdf) => [
      drawLines(pdf, PROSE_LINES),
      drawLines(pdf.rect(50, 290, 300, 30).fill('navy').fillColor('white'), ['and so on'], { y: 300 }),
    ])
    expect(markdown).toContain('and so on')
  })

  test('the invisible OCR layer of a scanned page is kept', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf.image(ONE_PIXEL_PNG, 0, 0, { width: 595, height: 700 }), ['scanned by the office'], { y: 750 })
      drawLines(pdf.addContent('3 Tr'), PROSE_LINES, { font: 'Courier' })
    })
    expect(markdown).toBe(`${SENTENCE}\n\nscanned by the office`)
  })

  test('line numbers are omitted', async () => {
    const rows = [...PROSE_LINES, ...PROSE_LINES].map((line, index) => `${index + 1}|${line}`)
    expect((await convertSinglePage((pdf) => drawRows(pdf, rows, [30, 60], { padding: 0 }))).replace(/\s+/g, ' ')).toBe(
      `${SENTENCE} ${SENTENCE}`,
    )
  })

  test('paragraph numbers are kept', async () => {
    const rows = [1, 2, 3, 4].map(
      (number) => `${number}|The river rose through the night and over the/${PROSE_LINES[1]}`,
    )
    expect(await convertSinglePage((pdf) => drawRows(pdf, rows, [30, 60]))).toMatch(/^1 The[\s\S]*\n4 The/)
  })

  test('a bold caption is not detected as a heading', async () => {
    const page = await convertDrawnPdf((pdf) => {
      drawLines(pdf.addPage(), ['Figure 2: The weir'], { font: 'Helvetica-Bold', size: 12 })
      drawLines(pdf, PROSE_LINES, { y: 150 })
      drawLines(pdf, ['The lock'], { font: 'Helvetica-Bold', y: 200 })
      drawLines(pdf, PROSE_LINES, { y: 220 })
    })
    expect(page.headings.map(({ text }) => text)).toEqual(['The lock'])
  })
})

test('a page with mis-encoded text produces a warning with its page number', async () => {
  const { notes } = await convertDrawnPdf((pdf) => drawLines(pdf.addPage(), ['Ïåðâûé êðóïíûé äèñòðèáóòèâ GNU']))
  expect(notes).toMatchObject([{ warning: true, text: expect.stringContaining('no Unicode mapping: page 1') }])
})

test('an image-only page produces a warning that suggests `format: image`', async () => {
  const { notes } = await convertDrawnPdf((pdf) => [
    drawLines(pdf.addPage(), PROSE_LINES),
    pdf.addPage().image(ONE_PIXEL_PNG, 0, 0, { width: 595 }),
    pdf.addPage(),
  ])
  expect(notes).toMatchObject([
    {
      warning: true,
      text: expect.stringMatching(/page 2\.$/),
      next: [{ args: { format: 'image', section: 'page=2' } }],
    },
  ])
})

test('private-use code points of the Symbol font are mapped to Unicode', async () => {
  const markdown = await convertSinglePage((pdf) => {
    const ToUnicode = pdf.ref({})
    ToUnicode.end(`/CIDInit /ProcSet findresource begin 12 dict begin begincmap
      1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <21> <FF> <F021> endbfrange endcmap end end`)
    const font = pdf.ref({ Type: 'Font', Subtype: 'Type1', BaseFont: 'Symbol', ToUnicode })
    font.end()
    pdf.page.fonts.S = font
    drawLines(pdf, PROSE_LINES)
    pdf.addContent(
      'q 1 0 0 -1 0 792 cm BT 60 600 Td /S 10 Tf <A3> Tj /F1 10 Tf ( 5 ) Tj /S 10 Tf <6D> Tj /F1 10 Tf (g) Tj ET Q',
    )
  })
  expect(markdown).toContain('\n\n≤ 5 μg')
})

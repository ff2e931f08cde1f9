import { describe, expect, test } from 'vitest'
import {
  convertDrawnPdf,
  convertSinglePage,
  drawLines,
  drawRows,
  drawRule,
  extractTableRows,
  PROSE_LINES,
} from './draw-pdf.ts'

const BOLD = { font: 'Helvetica-Bold' }

describe('headings', () => {
  const convertWithTitle = (title) =>
    convertSinglePage((pdf) => {
      drawLines(pdf, PROSE_LINES)
      drawLines(pdf, [title], { y: 170, ...BOLD })
      drawLines(pdf, PROSE_LINES, { y: 190 })
    })

  test('a short bold line that ends in a period is a heading', async () => {
    expect(await convertWithTitle('How the river is measured.')).toContain('\n# How the river is measured.\n')
  })

  test('two bold sentences are not a heading', async () => {
    expect(await convertWithTitle('Do not enter. The bank is soft.')).not.toContain('#')
  })

  test('side-by-side panels are read one at a time when their titles are drawn first', async () => {
    const titles = ['Safety', 'Moorings', 'Fuel dock']
    const markdown = await convertSinglePage((pdf) => {
      for (const [index, title] of titles.entries()) drawLines(pdf, [title], { x: 60 + 170 * index, ...BOLD })
      for (const [index, title] of titles.entries())
        drawLines(pdf, [`${title} rules are posted`, 'at the gate.'], { x: 60 + 170 * index, y: 140 })
    })
    expect(markdown).toBe(titles.map((title) => `# ${title}\n\n${title} rules are posted at the gate.`).join('\n\n'))
  })
})

describe('table rows', () => {
  const COLUMNS = [60, 160, 260, 340]
  const drawRules = (pdf, offsets) => {
    for (const y of offsets) drawRule(pdf, 60, y, 400, y)
  }

  test('a label that is centered beside several rows is repeated in each', async () => {
    const markdown = await convertSinglePage((pdf) => {
      const rows = ['Basin|Boat|Days|Fee', '|Petrel|3|40', '|Tern|5|60', '|Skua|2|25', '|Gull|7|90']
      const offsets = drawRows(pdf, rows, COLUMNS)
      drawRules(pdf, [offsets[0], offsets[1], offsets[5]])
      drawLines(pdf, ['North', 'Quay'], { x: 62, y: offsets[1] + 8 })
      drawLines(pdf, ['South'], { x: 62, y: offsets[3] + 14 })
    })
    expect(extractTableRows(markdown).slice(1)).toEqual([
      'North Quay|Petrel|3|40',
      'North Quay|Tern|5|60',
      'South|Skua|2|25',
      'South|Gull|7|90',
    ])
  })

  test('a subtotal without a label does not get the label above it', async () => {
    const markdown = await convertSinglePage((pdf) => {
      const offsets = drawRows(pdf, ['Item|May|June|July', 'Rope|10|20|30', '|11|21|31', 'Ice|1|2|3'], COLUMNS)
      drawRules(pdf, offsets.toSpliced(2, 1))
    })
    expect(extractTableRows(markdown)).toContain('|11|21|31')
  })

  test('rows of words between the same two rules stay separate', async () => {
    const rows = [
      'Name of boat|Type of hull|Home port',
      'petrel|wood|Ayr',
      'tern|steel|Oban',
      'skua|wood|Wick',
      'gull|steel|Hull',
    ]
    const markdown = await convertSinglePage((pdf) => drawRules(pdf, drawRows(pdf, rows, COLUMNS).toSpliced(2, 1)))
    expect(extractTableRows(markdown)).toEqual(rows)
  })

  test('a header with an empty first cell is not merged with the first row', async () => {
    const rows = ['|Cases|Controls', 'Smokers|many|few', 'Others|14|20', 'Total|30|41']
    expect(extractTableRows(await convertSinglePage((pdf) => drawRows(pdf, rows, COLUMNS)))).toEqual(rows)
  })

  test('a wrapped row of prose on the next page continues its table', async () => {
    const task = 'Inspect the mooring lines and replace any that show signs of wear'
    const { markdown } = await convertDrawnPdf((pdf) => {
      drawRows(pdf.addPage(), ['Berth|Task|Fee', `North|${task}|40`, 'South|Check the lights|25'], [60, 160, 500], {
        y: 700,
      })
      drawRows(pdf.addPage(), [`West|${task}/before May|15`], [60, 160, 500])
    })
    expect(extractTableRows(markdown).slice(-2)).toEqual(['Berth|Task|Fee', `West|${task} before May|15`])
  })
})

describe('table cells', () => {
  const convertWithLabelFonts = (fonts) =>
    convertSinglePage((pdf) => {
      const offsets = drawRows(pdf, ['Boat|Days|Fee', '|3|40', '|5|60', '|8|100'], [60, 160, 260])
      for (const y of offsets) drawRule(pdf, 60, y, 340, y)
      for (const [index, label] of ['Petrel', 'Tern', 'Total'].entries())
        drawLines(pdf, [label], { x: 62, y: offsets[index + 1] + 5, font: fonts[index] })
    })

  test('row headers that are all bold are not emphasized', async () => {
    const markdown = await convertWithLabelFonts([BOLD.font, BOLD.font, BOLD.font])
    expect(extractTableRows(markdown)).toEqual(['Boat|Days|Fee', 'Petrel|3|40', 'Tern|5|60', 'Total|8|100'])
  })

  test('a single bold row header is emphasized', async () => {
    const markdown = await convertWithLabelFonts(['Helvetica', 'Helvetica', BOLD.font])
    expect(extractTableRows(markdown).at(-1)).toBe('**Total**|8|100')
  })

  test('headers that are one space apart are split where their columns start', async () => {
    const headers = ['Boat name', 'Days spent in port', 'Mooring fee']
    const markdown = await convertSinglePage((pdf) => {
      let x = 60
      for (const [index, header] of headers.entries()) {
        drawLines(pdf, [header], { x, ...BOLD })
        const nextX = x + pdf.widthOfString(`${header} `)
        drawLines(pdf, [['Tern', '3', '40'][index], ['Skua', '5', '60'][index]], { x, y: 134 })
        x = nextX
      }
    })
    expect(extractTableRows(markdown)).toEqual([headers.join('|'), 'Tern|3|40', 'Skua|5|60'])
  })
})

describe('inline text', () => {
  test('punctuation in the area of a link is not part of its printed URL', async () => {
    const url = 'https://example.test/tides'
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, [`(${url}).`])
      pdf.link(55, 115, 200, 20, url)
    })
    expect(markdown).toBe(`(<${url}>).`)
  })

  test('a raised letter o before a temperature scale is a degree sign', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, ['The water was at 12'])
      const x = 60 + pdf.widthOfString('The water was at 12')
      drawLines(pdf, ['o'], { x, y: 118, size: 7 })
      drawLines(pdf, ['C all night.'], { x: x + 4 })
    })
    expect(markdown).toBe('The water was at 12°C all night.')
  })
})

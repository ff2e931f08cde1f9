import { describe, expect, test } from 'vitest'
import { convertSinglePage, drawLines, drawRows, drawRule, extractTableRows, PROSE_LINES } from './draw-pdf.ts'

const BOLD = { font: 'Helvetica-Bold' }
const PROSE = PROSE_LINES.join(' ')

/** Draws `text` from (`x`, `y`), rotated counterclockwise by `angle` degrees. */
function drawRotatedText(pdf, text, x, y, angle = 90) {
  pdf.save().rotate(-angle, { origin: [x, y] })
  drawLines(pdf, [text], { x, y })
  pdf.restore()
}

describe('rotated text', () => {
  test('rotated column headers are the header row of their table', async () => {
    const markdown = await convertSinglePage((pdf) => {
      const offsets = drawRows(pdf, ['Petrel|3|40', 'Tern|5|60', 'Skua|2|25'], [60, 160, 220], { y: 200 })
      for (const y of [120, ...offsets]) drawRule(pdf, 60, y, 280, y)
      for (const x of [60, 160, 220, 280]) drawRule(pdf, x, 120, x, offsets.at(-1))
      drawLines(pdf, ['Boat'], { x: 62, y: 186 })
      drawRotatedText(pdf, 'Days in port', 162, 196)
      drawRotatedText(pdf, 'Fee', 222, 196)
    })
    expect(extractTableRows(markdown)).toEqual(['Boat|Days in port|Fee', 'Petrel|3|40', 'Tern|5|60', 'Skua|2|25'])
  })

  test.each([90, 45])('axis labels at %i degrees are read with their chart', async (angle) => {
    const markdown = await convertSinglePage((pdf) => {
      for (const [index, month] of ['May', 'June', 'September', 'October'].entries()) {
        pdf.rect(100 + 60 * index, 180 - 20 * index, 30, 40 + 20 * index).fill('#4472c4')
        pdf.fillColor('black')
        const length = pdf.fontSize(10).widthOfString(month)
        const radians = (angle * Math.PI) / 180
        const [x, y] = [110 + 60 * index - length * Math.cos(radians), 225 + length * Math.sin(radians)]
        drawRotatedText(pdf, month, x, y, angle)
      }
      drawLines(pdf, PROSE_LINES, { y: 320 })
    })
    expect(markdown).toBe(`May June September October\n\n${PROSE}`)
  })

  test('a rotated note in the margin follows the body', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawRotatedText(pdf, 'Draft of 3 May', 20, 200)
      drawLines(pdf, PROSE_LINES)
      drawLines(pdf, PROSE_LINES, { y: 260 })
    })
    expect(markdown).toBe(`${PROSE}\n\n${PROSE}\n\nDraft of 3 May`)
  })
})

describe('reading order', () => {
  test('a page number under the left column follows both columns', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, ['39'], { y: pdf.page.height - 40 })
      for (const x of [60, 320]) drawLines(pdf, Array(4).fill(PROSE_LINES).flat(), { x })
    })
    expect(markdown).toMatch(/^\D+\n\n39$/)
  })

  test('a caption beside the last line of a paragraph is not part of that line', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, PROSE_LINES)
      drawLines(pdf, ['Figure 2. The meadow in March'], { x: 340, y: 130, size: 8 })
    })
    expect(markdown).toBe(`${PROSE}\n\nFigure 2. The meadow in March`)
  })

  test('a subheading that is drawn last is read between the title and its paragraph', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, ['Floods'], { y: 100, size: 42 })
      drawLines(pdf, PROSE_LINES, { y: 185 })
      drawLines(pdf, ['The first night'], { y: 165, ...BOLD })
    })
    expect(markdown).toBe(`# Floods\n\n## The first night\n\n${PROSE}`)
  })

  test('a bold line is not joined to the sentence that starts below it', async () => {
    const markdown = await convertSinglePage((pdf) => {
      drawLines(pdf, ['Do not enter. The bank is soft and it may slip.'], BOLD)
      drawLines(pdf, PROSE_LINES, { y: 132 })
    })
    expect(markdown).toBe(`**Do not enter. The bank is soft and it may slip.**\n\n${PROSE}`)
  })
})

describe('a line above a title', () => {
  const convertWithOverline = (text, size) =>
    convertSinglePage((pdf) => {
      drawLines(pdf, [text], { y: 100, size })
      drawLines(pdf, ['The Lost Meadow'], { y: 140, size: 24, ...BOLD })
      drawLines(pdf, [...PROSE_LINES, ...PROSE_LINES], { y: 190 })
    })

  test.each([
    ['Chapter 2', 16],
    ['2', 30],
  ])('the number "%s" is part of the heading', async (text, size) => {
    expect(await convertWithOverline(text, size)).toMatch(new RegExp(`^# ${text} The Lost Meadow\n`))
  })

  test('smaller text does not start an empty section', async () => {
    expect(await convertWithOverline('From the archive', 16)).toMatch(/^From the archive\n\n# The Lost Meadow\n/)
  })
})

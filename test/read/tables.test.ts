import { describe, expect, test } from 'vitest'
import { openFile, repeatText } from './pages.ts'

const csvRows = ['Niger', 'Nigeria', 'Chad']
  .map((name, index) => repeatText(30, (year) => `${name},${1990 + year},${index}.5`, '\n'))
  .join('\n')
const createTable = (header, rows) =>
  `| ${header} |\n|${' --- |'.repeat(header.split('|').length)}\n${rows.map((row) => `| ${row} |`).join('\n')}`
const costRows = Array.from({ length: 20 }, (_, index) => `Cost ${index} | 1 | 2`)

describe('CSV', () => {
  test.each(['', 'sep=,\n', 'Census\n', 'Census,,\n,,\n', 'Census, 2027\n\n', '# by hand, in May\n'])(
    'after %j, a query returns the header and only the row with every term',
    async (preamble) => {
      const file = await openFile('a.csv', `${preamble}Country,Year,Rate\n${csvRows}\n`)
      const { text, notes } = await file.read({ query: 'rate of Niger in 2010' })
      expect(text).toBe('Country,Year,Rate\nNiger,2010,0.5')
      expect(notes[0]).toContain('1 of 90 rows')
    },
  )

  test('a row comes with both rows of a grouped header', async () => {
    const header = 'Place,,Values\nCountry,Year,Rate'
    const file = await openFile('a.csv', `${header}\n${csvRows}`)
    expect((await file.read({ query: 'Chad 1999' })).text).toBe(`${header}\nChad,1999,2.5`)
  })

  test('a row comes with the row of units under the header', async () => {
    const header = 'Country,Year,Rate\n,,per 1000 people'
    const file = await openFile('a.csv', `${header}\n${csvRows}`)
    expect((await file.read({ query: 'Chad 1999' })).text).toBe(`${header}\nChad,1999,2.5`)
  })

  test('a row comes with a row of units that has a label', async () => {
    const header = 'Country,Year,Rate\nname,year,%'
    const file = await openFile('a.csv', `${header}\n${csvRows}`)
    expect((await file.read({ query: 'Chad 1999' })).text).toBe(`${header}\nChad,1999,2.5`)
  })

  test.each(['\n\n', '\n  \n', '\n,,\n'])('blank rows %j do not separate the units from a row', async (blankRows) => {
    for (const rows of [`Country,Year,Rate\nname,year,%${blankRows}`, `Country,Year,Rate${blankRows}name,year,%\n`]) {
      const { text } = await (await openFile('a.csv', rows + csvRows)).read({ query: 'Chad 1999' })
      expect(text).toMatch(/^Country,Year,Rate[\s,]+name,year,%\nChad,1999,2.5$/)
    }
  })

  test.each(['Mali,,', 'Mali,NA,N/A', 'Mali,2001,pending'])('the first row %j is data', async (row) => {
    const file = await openFile('a.csv', `Country,Year,Rate\n${row}\n${csvRows}`)
    expect((await file.read({ query: 'Chad 1999' })).text).toBe('Country,Year,Rate\nChad,1999,2.5')
  })

  test('a closing code fence is not a row', async () => {
    const file = await openFile('a.csv', `\`\`\`csv\nCountry,Year,Rate\n${csvRows}\n\`\`\`\n`)
    expect((await file.readOutline()).text).toContain('- t1, 90 rows: Country,Year,Rate')
  })

  test('domain names do not select the language', async () => {
    const rows = repeatText(30, (index) => `user${index}@mail.com,${index === 7 ? 'dry' : 'wet'}`, '\n')
    const file = await openFile('a.csv', `Email,State\n${rows}`)
    expect((await file.read({ query: 'drying' })).text).toBe('Email,State\nuser7@mail.com,dry')
  })

  test('a first row with an empty first cell and a value is data', async () => {
    const file = await openFile('a.csv', `Country,Year,Rate\n,2001,9.5\n${csvRows}`)
    expect((await file.read({ query: 'Chad 1999' })).text).toBe('Country,Year,Rate\nChad,1999,2.5')
  })

  const openCsv = () => openFile('a.csv', `Country,Year,Rate\r\n${csvRows.repeat(3)}\r\n"Old\r\nmill",2020,7\r\n`)
  test('the outline has the columns and the row count', async () => {
    expect((await (await openCsv()).readOutline()).text).toContain('- t1, 269 rows: Country,Year,Rate')
  })

  test('a text fragment selects its row', async () => {
    expect((await (await openCsv()).read({ section: '#:~:text=mill' })).text).toBe(
      'Country,Year,Rate\r\n"Old\r\nmill",2020,7',
    )
  })

  test('find shows a match as its row under the header', async () => {
    expect((await (await openCsv()).find({ text: 'mill' })).text).toBe(
      '1 match for "mill".\n\nCountry,Year,Rate\n"Old\r\nmill",2020,7',
    )
  })
})

describe('a Markdown table', () => {
  const statement = createTable(' | Year ended | ', [
    '(in millions) | 2025 | 2026',
    ...costRows,
    'Net income | 439 | 12',
  ])
  test('row comes with all header rows', async () => {
    const { text } = await (await openFile('a.md', statement)).read({ query: 'net income' })
    expect(text).toMatch(/Year ended.*\n.*\n\| \(in millions\) \| 2025 \| 2026 \|\n\| Net income \| 439 \| 12 \|$/)
  })

  test('repeats all header rows in a later part', async () => {
    const file = await openFile('a.md', statement)
    const { next } = await file.read({ maxLength: 200 })
    expect((await file.read({ maxLength: 200, startIndex: next.start_index })).text).toContain('| 2025 | 2026 |')
  })

  const groups = createTable('Item | A | B', [
    ...costRows,
    'Assets |  | ',
    'Cash | 3 | 4',
    'Boats | 5 | 6',
    'Debts |  | ',
    'Loans | 7 | 8',
  ])
  test('row comes with the label of its group', async () => {
    expect((await (await openFile('a.md', groups)).read({ query: 'boats' })).text).toMatch(
      /Assets.*\n\| … \|\n\| Boats/,
    )
  })

  test('group label comes with its rows, which are counted', async () => {
    const { text, notes } = await (await openFile('a.md', groups)).read({ query: 'assets' })
    expect(text).toMatch(/Assets.*\n\| Cash.*\n\| Boats[^\n]*$/)
    expect(notes[0]).toContain('2 of 23 rows of table t1')
  })

  test('is a section by its id', async () => {
    expect((await (await openFile('a.md', `Intro.\n\n${groups}\n\nEnd.`)).read({ section: 't1' })).text).toBe(groups)
  })

  test('is not split after a group label', async () => {
    const { text } = await (await openFile('a.md', groups)).read({ maxLength: groups.indexOf('| Cash') + 5 })
    expect(text).toMatch(/Cost 19[^\n]*$/)
  })
})

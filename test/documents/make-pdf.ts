import { buffer } from 'node:stream/consumers'
import PDFDocument from 'pdfkit'

/** The bytes of a PDF that `draw` fills. It starts without a page. */
export async function makePdf(
  draw: (pdf: PDFKit.PDFDocument) => void,
  options: PDFKit.PDFDocumentOptions = {},
): Promise<Uint8Array> {
  const pdf = new PDFDocument({ autoFirstPage: false, size: 'A4', margin: 0, ...options })
  draw(pdf)
  pdf.end()
  return new Uint8Array(await buffer(pdf))
}

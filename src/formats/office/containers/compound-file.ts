import { toBuffer } from '../../../core/to-buffer.ts'
import { createDamagedFileError } from '../model/errors.ts'
import { readNullTerminatedWideString } from './binary.ts'

/** Returns a stream of the root storage by its case-insensitive name. */
export type StreamReader = (name: string) => Buffer | undefined

const HEADER = { sectorShift: 30, directory: 48, miniFat: 60, difat: 68, firstFatSectors: 76, size: 512 }
const ENTRY = { nameBytes: 64, left: 68, right: 72, child: 76, start: 116, length: 120, size: 128 }
const MINI_SECTOR_BYTES = 64
const MINI_STREAM_CUTOFF = 4096
/** Higher sector and entry numbers mark the end of a chain, or an unused slot. */
const MAX_INDEX = 0xfffffffa

const toIndexes = (bytes: Buffer): number[] =>
  Array.from({ length: bytes.length >> 2 }, (_, index) => bytes.readUInt32LE(4 * index))

/** Concatenates the sectors of `data` that `table` links from `start`. */
function readChain(data: Buffer, sectorBytes: number, table: number[], start: number): Buffer {
  const sectors: Buffer[] = []
  for (let index = start; index < MAX_INDEX; index = table[index] ?? MAX_INDEX) {
    const sector = data.subarray(index * sectorBytes, (index + 1) * sectorBytes)
    // A chain with more sectors than the file is a cycle.
    if (sectors.push(sector) > Math.ceil(data.length / sectorBytes)) throw createDamagedFileError()
  }
  return Buffer.concat(sectors)
}

/** Opens the container of doc, xls and ppt files ([MS-CFB]). Streams are copied only when they are read. */
export function openCompoundFile(bytes: Uint8Array): StreamReader {
  const file = toBuffer(bytes)
  const sectorBytes = 2 ** file.readUInt16LE(HEADER.sectorShift)
  if (sectorBytes < HEADER.size) throw createDamagedFileError()
  const data = file.subarray(sectorBytes)
  const readIndexes = (sector: number): number[] =>
    toIndexes(data.subarray(sector * sectorBytes, (sector + 1) * sectorBytes))
  const fatSectors = toIndexes(file.subarray(HEADER.firstFatSectors, HEADER.size))
  const maxFatSectors = Math.ceil((4 * data.length) / sectorBytes ** 2) + 1
  for (let sector = file.readUInt32LE(HEADER.difat); sector < MAX_INDEX && fatSectors.length < maxFatSectors;) {
    const indexes = readIndexes(sector)
    sector = indexes.pop() ?? MAX_INDEX
    fatSectors.push(...indexes)
  }
  const fat = fatSectors.slice(0, maxFatSectors).flatMap(readIndexes)
  const readSectors = (start: number): Buffer => readChain(data, sectorBytes, fat, start)
  const directory = readSectors(file.readUInt32LE(HEADER.directory))
  const entries = new Map<string, Buffer>()
  // Iterating a Set visits the siblings that are added to it, each once.
  const entryIndexes = new Set([directory.readUInt32LE(ENTRY.child)])
  for (const index of entryIndexes) {
    if (index >= MAX_INDEX) continue
    const entry = directory.subarray(index * ENTRY.size, (index + 1) * ENTRY.size)
    entries.set(readNullTerminatedWideString(entry.subarray(0, ENTRY.nameBytes)).toLowerCase(), entry)
    entryIndexes.add(entry.readUInt32LE(ENTRY.left)).add(entry.readUInt32LE(ENTRY.right))
  }
  const readMiniSectors = (start: number): Buffer => {
    const miniFat = toIndexes(readSectors(file.readUInt32LE(HEADER.miniFat)))
    return readChain(readSectors(directory.readUInt32LE(ENTRY.start)), MINI_SECTOR_BYTES, miniFat, start)
  }
  return (name) => {
    const entry = entries.get(name.toLowerCase())
    if (!entry) return undefined
    const length = entry.readUInt32LE(ENTRY.length)
    const stream = (length < MINI_STREAM_CUTOFF ? readMiniSectors : readSectors)(entry.readUInt32LE(ENTRY.start))
    if (stream.length < length) throw createDamagedFileError()
    return stream.subarray(0, length)
  }
}

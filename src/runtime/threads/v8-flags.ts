/** A document above this size is converted with early garbage collection, in a thread that exits afterwards. */
export const HUGE_DOCUMENT_BYTES = 3_000_000

let areV8FlagsAllowed = false
let activeTaskCount = 0

/**
 * V8 flags apply to the entire process, so only an entry point that owns its process may call this. The library and the
 * framework plugins run in a user's process, and do not.
 */
export function allowV8Flags(): void {
  areV8FlagsAllowed = true
}

/** Not every flag is safe to change at run time: `--no-regexp-tier-up`, for one, can crash the process. */
function setV8Flags(flags: string): void {
  // Loaded on demand, because the CLI imports this module at startup.
  if (areV8FlagsAllowed) process.getBuiltinModule('node:v8').setFlagsFromString(flags)
}

/** The default budget is 920 bytes. Our profile is flat, so compiling the inlined copies costs more than they save. */
const INLINING_FLAGS = [
  '--max-inlined-bytecode-size-cumulative=300',
  '--max-maglev-inlined-bytecode-size-cumulative=200',
]
const COMPILER_FLAGS = [
  // At the default of 3,000, TurboFan compiles hundreds of functions that never repay the time.
  '--invocation-count-for-turbofan=50000',
  ...INLINING_FLAGS,
]

const INITIAL_OLD_SPACE_MB = 128
const HEAP_SHRINK_DELAY_MS = 3_600_000
const HEAP_GROWTH_FLAG = '--heap-growing-percent=100'
const SERVER_FLAGS = [
  // All of a conversion's objects die with it. A major collection would then free their hidden classes, which discards
  // the optimized code.
  '--retain-maps-for-n-gc=1000000',
  // The collection that shrinks an idle heap ignores that flag. By default it runs within 30 seconds.
  `--memory-reducer-delay-ms=${HEAP_SHRINK_DELAY_MS}`,
  `--gc-memory-reducer-start-delay-ms=${HEAP_SHRINK_DELAY_MS}`,
  // A thread retains about 20 MB, so V8 would run a major collection every ten pages.
  `--initial-old-space-size=${INITIAL_OLD_SPACE_MB}`,
  // The main thread's heap exists before that flag is set, and would get a major collection every 30 calls.
  HEAP_GROWTH_FLAG,
  ...COMPILER_FLAGS,
]

/**
 * For a process that serves many calls. Call it after start-up: once a flag is set, V8 rejects the code cache of each
 * built-in module that Node has yet to load.
 */
export function setServerFlags(): void {
  setV8Flags(SERVER_FLAGS.join(' '))
}

/** For a process that indexes one site and exits. */
export function setIndexingFlags(): void {
  setV8Flags(COMPILER_FLAGS.join(' '))
}

const SINGLE_PDF_FLAGS = [
  // TurboFan costs more CPU time to compile the layout code than it saves over Maglev. WASM still tiers up.
  '--no-turbofan',
  // A batch's words survive until its layout, and each minor collection copies them.
  '--semi-space-growth-factor=16',
  // Most of PDFium's functions are never called.
  '--wasm-lazy-validation',
  // These copy loops, and compiling the copies costs more than they save in one document.
  '--no-wasm-loop-unrolling',
  '--no-wasm-loop-peeling',
  '--no-maglev-loop-peeling',
  // At the default of 400, Maglev compiles layout functions that run only a few times for each page.
  '--invocation-count-for-maglev=1200',
  // A pattern's bytecode runs once, before it is compiled to machine code.
  '--no-regexp-peephole-optimization',
  ...INLINING_FLAGS,
]

/** For a process that converts one PDF and exits. */
export function setSinglePdfFlags(): void {
  setV8Flags(SINGLE_PDF_FLAGS.join(' '))
}

/**
 * V8 lets a heap grow by 50% or more between collections, which is over 100 MB of garbage on a huge page. There is no
 * per-thread setting, so the process-wide flag is set until the result is disposed. A smaller heap limit would have the
 * same effect, but would reject pages that fit. A thread that starts meanwhile gets the `gc` global.
 */
export function enableMemorySaverMode(): Disposable {
  if (activeTaskCount === 0) setV8Flags('--memory-saver-mode --expose-gc --heap-growing-percent=0')
  activeTaskCount++
  return {
    [Symbol.dispose]() {
      activeTaskCount--
      if (activeTaskCount === 0) setV8Flags(`--no-memory-saver-mode --no-expose-gc ${HEAP_GROWTH_FLAG}`)
    },
  }
}

/** Memory-saver mode causes frequent GC pauses on the main thread, so it is disabled when other calls arrive. */
export function disableMemorySaverMode(): void {
  if (activeTaskCount > 0) setV8Flags('--no-memory-saver-mode')
}

import { PageError } from '../core/errors.ts'
import { formatMessage } from '../core/message.ts'
import { formatAdvice } from '../core/suggestions.ts'
import { VERSION } from '../core/version.ts'
import { allowV8Flags } from '../runtime/threads/v8-flags.ts'
import { parseCommandLine } from './commands.ts'
import { CLI_SUGGESTION_FORMATTER } from './format-suggestion.ts'
import { formatHelp } from './help.ts'
import { printJson, printText } from './terminal/output.ts'
import { UsageError } from './terminal/usage-error.ts'

const EXIT_CODES = { success: 0, failure: 1, usage: 2 }

/** Imports each command lazily, so that it does not load the dependencies of other commands. */
async function runCommand(args: string[]): Promise<void> {
  if (args[0] === 'site') return (await import('./site/site-command.ts')).runSiteCommand(args.slice(1))
  if (args[0] === 'actdown') return (await import('./actdown-command.ts')).runActdownCommand(args.slice(1))
  const { command, operands, flags } = parseCommandLine(args)
  if (command === 'help') return printText('stdout', formatHelp())
  if (command === 'version') return printText('stdout', VERSION)
  if (command === 'serve' || command === 'stdio') {
    return (await import('./server-command.ts')).runServerCommand(command, operands, flags)
  }
  return (await import('./page-command.ts')).runPageCommand(command, operands, flags)
}

function describeError(error: Error): { code: string; message: string; next_step?: string } {
  if (error instanceof UsageError) {
    const subcommand = process.argv[2] ?? ''
    const command = ['site', 'actdown'].includes(subcommand) ? `plainpage ${subcommand}` : 'plainpage'
    return { code: 'usage', message: error.message, next_step: `See ${command} --help.` }
  }
  if (!(error instanceof PageError)) return { code: 'failed', message: error.message }
  return {
    code: error.code,
    message: formatMessage(error.template, CLI_SUGGESTION_FORMATTER.formatArgument),
    next_step: formatAdvice(error, CLI_SUGGESTION_FORMATTER),
  }
}

async function main(args: string[]): Promise<number> {
  if (args.length === 0) return printText('stderr', formatHelp()).then(() => EXIT_CODES.usage)
  try {
    await runCommand(args)
    return EXIT_CODES.success
  } catch (error) {
    const failure = describeError(error as Error)
    if (args.includes('--json')) await printJson('stderr', { error: failure })
    else await printText('stderr', `plainpage: ${failure.message} ${failure.next_step ?? ''}`.trimEnd())
    return failure.code === 'usage' || failure.code === 'bad_argument' ? EXIT_CODES.usage : EXIT_CODES.failure
  }
}

allowV8Flags()
// Exits explicitly, because idle connections would keep the process alive for several seconds.
process.exit(await main(process.argv.slice(2)))

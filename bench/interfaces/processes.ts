import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'

export const parsePeakMegabytes = (status: string): number => Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024

/** Peak resident set size of process `pid`, in MB. NaN on platforms other than Linux. */
export function getPeakMegabytes(pid: number | undefined): number {
  const path = `/proc/${pid}/status`
  return existsSync(path) ? parsePeakMegabytes(readFileSync(path, 'utf8')) : Number.NaN
}

/** PID of the newest child process whose command is `name`. Linux only. */
export function findChildPid(name: string): number | undefined {
  const path = `/proc/self/task/${process.pid}/children`
  const pids = existsSync(path) ? readFileSync(path, 'utf8').trim().split(' ').map(Number) : []
  return pids.findLast((pid) => pid > 0 && readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === name)
}

export async function stopProcess(child: ChildProcess): Promise<void> {
  child.kill()
  await once(child, 'exit')
}

/** Cumulative CPU time of all threads of process `pid`, in ms. Linux reports it in 10 ms ticks. */
export function getCpuMs(pid: number | undefined): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15)
  return (Number(user) + Number(system)) * 10
}

export const getChildCpuMs = (name: string): number => getCpuMs(findChildPid(name))

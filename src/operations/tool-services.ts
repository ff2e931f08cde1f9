import type { PageLoader } from '../page/page-request.ts'
import type { PageQueryRunner } from '../page/query-executor.ts'
import type { SiteDeps } from '../site/site-deps.ts'
import type { Hashers } from '../store/digest.ts'
import type { Limiter } from '../store/limiter.ts'

/** The services that a running tool can use. */
export interface ToolServices extends SiteDeps, Hashers {
  readonly limiter: Limiter
  readonly loadPage: PageLoader
  readonly queryPage: PageQueryRunner
  /** Pages are read with the user's cookies, so this instance must not serve other clients. */
  readonly signedIn: boolean
  /** Terminates the threads, and the browser or the connection to it. */
  close(): Promise<void>
}

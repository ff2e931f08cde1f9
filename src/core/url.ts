/** Keeps the rest of a string as written, so it also accepts a relative URL. */
export const withoutFragment = (url: URL | string): string => String(url).split('#', 1)[0] as string

export const isHttpUrl = ({ protocol }: URL): boolean => protocol === 'http:' || protocol === 'https:'

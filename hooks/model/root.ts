/** The package's own directory. */
export const ROOT = new URL('../../', import.meta.url);

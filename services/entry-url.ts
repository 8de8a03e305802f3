/** The built entry of a service. Bundles that call this lie one folder below dist, as dist/cli does. */
export function entryUrl(algorithm: string): URL {
  return new URL(`../services/${algorithm}/index.js`, import.meta.url);
}

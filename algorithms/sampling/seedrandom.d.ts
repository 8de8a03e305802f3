// The package's own entry loads all seven of its generators, and @types/seedrandom types only that.
declare module "seedrandom/lib/alea.js" {
  export default function alea(seed: string): { double(): number };
}

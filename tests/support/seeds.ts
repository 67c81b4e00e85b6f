/** How much the property tests and the fault tests try, as the environment says. */
export const FIRST_SEED = Number(process.env.DAYBOOK_PROPERTY_SEED ?? 1);

export const isExhaustive = Boolean(process.env.DAYBOOK_PROPERTY_ROUNDS);

/** The seeds of a property test: DAYBOOK_PROPERTY_ROUNDS of them, from the first on. */
export function seeds(usualRounds: number): number[] {
  const rounds = Number(process.env.DAYBOOK_PROPERTY_ROUNDS ?? usualRounds);
  return Array.from({ length: rounds }, (_, round) => FIRST_SEED + round);
}

/** The seeds of a property test: DAYBOOK_PROPERTY_ROUNDS of them, from DAYBOOK_PROPERTY_SEED on. */
export function seeds(usualRounds: number): number[] {
  const first = Number(process.env.DAYBOOK_PROPERTY_SEED ?? 1);
  const rounds = Number(process.env.DAYBOOK_PROPERTY_ROUNDS ?? usualRounds);
  return Array.from({ length: rounds }, (_, round) => first + round);
}

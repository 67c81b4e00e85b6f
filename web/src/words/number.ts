export const number = (count: number) => count.toLocaleString();

export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const rowsSoFar = (rows: number, expected: number | null) =>
  expected && expected > rows ? `${number(rows)} of about ${number(expected)} rows` : `${number(rows)} rows`;

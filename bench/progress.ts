/** Progress goes to stderr, so that stdout holds the report alone. */

export function say(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** One line that a terminal rewrites in place. A log gets every tenth step. */
export function showProgress(job: string, step: number, steps: number): void {
  const line = `${job}: ${String(step)} of ${String(steps)}`;
  if (process.stderr.isTTY) process.stderr.write(`\r${line}${step === steps ? "\n" : ""}`);
  else if (step % 10 === 0 || step === steps) say(line);
}

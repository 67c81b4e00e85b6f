/** A spreadsheet would run text that starts like a formula, and drop the zeros of one such as 007. */
export function asSpreadsheetText(text: string): string {
  const safe = /^\s*[=+\-@]|^0\d+$|^\d{16,}$/.test(text) ? `'${text}` : text;
  return /["\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** It must be called while the user's key or click is being handled. */
export function copyTable(rows: string[][]): void {
  void navigator.clipboard.writeText(rows.map((cells) => cells.join("\t")).join("\n"));
}

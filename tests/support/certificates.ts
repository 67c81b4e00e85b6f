import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** Writes NAME.crt, which vouches for itself, and NAME.key. It is for 127.0.0.1 and `hosts`. Gives its path. */
export function writeCertificate(folder: string, name: string, subject: string, ...hosts: string[]): string {
  const names = ["IP:127.0.0.1", ...hosts.map((host) => `DNS:${host}`)];
  const flags = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${subject}
    -addext subjectAltName=${names.join()} -keyout ${name}.key -out ${name}.crt`;
  execFileSync("openssl", flags.split(/\s+/), { cwd: folder, stdio: "pipe" });
  return join(folder, `${name}.crt`);
}

/** Certificates and a real nginx, on loopback. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeCertificate } from "./certificates.js";
import { send } from "./http.js";
import { expect } from "./index.js";
import type { Project, Server } from "./index.js";
import { freePort } from "./ports.js";

/** Writes NAME.crt and NAME.key, for 127.0.0.1 and bank.invalid, and gives the certificate. */
export function makeCertificate(project: Project, name: string): string {
  writeCertificate(project.folder, name, name, "bank.invalid");
  return project.read(`${name}.crt`);
}

/** HOST:PORT of the server's own socket, whatever its public URL. */
export async function addressOf(server: Server): Promise<string> {
  await expect.poll(() => server.output.stderr).toContain("listening on");
  return /listening on (\S+)/.exec(server.output.stderr)?.[1] ?? "";
}

function nginxSettings(port: number, upstream: string): string {
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path .;`);
  return `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${folders.join(" ")}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate proxy.crt; ssl_certificate_key proxy.key;
        location /daybook/ {
          proxy_pass ${upstream};
          proxy_bind 127.0.0.2;
          proxy_http_version 1.1;
          proxy_set_header Host $host;
          proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
          proxy_set_header X-Forwarded-Proto $scheme;
        }
      }
    }`;
}

/** Serves the project under /daybook through nginx, which comes from 127.0.0.2, while `use` runs. */
export async function behindNginx(
  project: Project,
  strips: boolean,
  use: (site: { url: string; ca: string; server: Server }) => Promise<void>,
): Promise<void> {
  const [port, ca] = [await freePort(), makeCertificate(project, "proxy")];
  const url = `https://127.0.0.1:${port}/daybook`;
  const server = await project.serve(["serve", "--url", url, "--proxy", "127.0.0.2"]);
  const upstream = `http://${await addressOf(server)}${strips ? "/" : ""}`;
  project.write({ "nginx.conf": nginxSettings(port, upstream) });
  const nginx = spawn("nginx", ["-p", project.folder, "-c", "nginx.conf", "-e", "stderr"], {
    env: { PATH: `${process.env.PATH ?? ""}:/usr/sbin` },
    stdio: "inherit",
  });
  const ended = once(nginx, "close");
  try {
    await expect.poll(() => send(`${url}/healthz`, { ca }).then(({ text }) => text, String)).toBe("ok\n");
    await use({ url, ca, server });
  } finally {
    nginx.kill();
    await ended;
  }
}

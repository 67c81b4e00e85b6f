/** A real OpenLDAP server on loopback, with its files in a project's folder. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { writeCertificate } from "./certificates.js";
import { freePort } from "./ports.js";
import type { Project } from "./project.js";

export const BASE = "dc=bank,dc=test";
export const MANAGER = { dn: `cn=manager,${BASE}`, password: "the manager's secret" };

/** Its certificate is the project's slapd.crt. Like Active Directory, it takes an empty password as anonymous. */
export async function startSlapd(project: Project) {
  writeCertificate(project.folder, "slapd", "slapd");
  project.write({
    "ldap/.keep": "",
    "slapd.conf": `include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
allow bind_anon_dn
TLSCertificateFile ${project.path("slapd.crt")}
TLSCertificateKeyFile ${project.path("slapd.key")}
database mdb
dbnosync
suffix "${BASE}"
rootdn "${MANAGER.dn}"
rootpw "${MANAGER.password}"
directory ${project.path("ldap")}
overlay memberof
`,
  });
  const url = `ldap://127.0.0.1:${await freePort()}`;
  const secureUrl = `ldaps://127.0.0.1:${await freePort()}`;
  const flags = ["-d", "0", "-f", project.path("slapd.conf"), "-h", `${url} ${secureUrl}`];
  const child = spawn("/usr/sbin/slapd", flags, { stdio: "inherit" });
  const ended = once(child, "close");
  const change = (ldif: string) => {
    const bind = ["-x", "-H", url, "-D", MANAGER.dn, "-w", MANAGER.password];
    execFileSync("ldapmodify", ["-a", ...bind], { input: ldif, stdio: "pipe" });
  };
  for (;;) {
    try {
      change(`dn: ${BASE}\nobjectClass: dcObject\nobjectClass: organization\no: bank\ndc: bank\n`);
      break;
    } catch (error) {
      if (child.exitCode !== null || (error as { status?: number }).status !== 255) throw error;
      await setTimeout(50);
    }
  }
  const stop = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  return { url, secureUrl, change, stop };
}

export type Slapd = Awaited<ReturnType<typeof startSlapd>>;

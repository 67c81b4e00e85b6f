/** Asks a home through its server, and holds the answers against those from before it was archived. */
import { start } from "../../tests/support/daybook.js";
import { findDifference, type Answer } from "../answers.js";
import { Connection } from "../engines/connection.js";
import { adminHeader } from "../engines/daybook.js";

export interface Asker {
  /** Never from the cache of results. */
  ask(query: object): Promise<Answer>;
  close(): Promise<void>;
}

export async function serveHome(home: string): Promise<Asker> {
  const admin = await adminHeader(home);
  const server = await start(home, ["serve"]);
  const stop = () => void server.stop();
  process.once("exit", stop);
  let connection = await Connection.open(server.origin, admin);
  return {
    async ask(query) {
      if (connection.isClosed) connection = await Connection.open(server.origin, admin);
      const response = await connection.send(
        "POST",
        "/api/v1/query",
        JSON.stringify({ ...query, skip: ["cache"] }),
      );
      if (!response.ok) throw new Error(`daybook refused ${JSON.stringify(query)}: ${response.text()}`);
      return JSON.parse(response.text()) as Answer;
    },
    async close() {
      process.off("exit", stop);
      connection.close();
      await server.stop();
    },
  };
}

export function checkAnswer(what: string, answer: Answer, expected: Answer): void {
  const difference = findDifference(answer, expected);
  if (difference) throw new Error(`${what} differs from the answer before archiving: ${difference}`);
}

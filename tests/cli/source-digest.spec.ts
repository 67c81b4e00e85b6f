import { DRIVERS, dec, expect, range, test } from "./feeding.js";

/** Each leaves a careless digest as it was. */
const CHANGES = [
  "a = 'ab', b = 'c'",
  "a = 'AB'",
  "a = 'AB,1', b = ''",
  "a = 'AB', b = '1,'",
  "a = NULL, b = 'x'",
  "a = 'x', b = NULL",
  "rate = 1.2345679",
  "note = concat(repeat('n', 5000), 'b')",
];

for (const driver of DRIVERS.slice(0, 2)) {
  test(`${driver.name}: a recheck finds the smallest change, and none where there is none`, async ({
    open,
  }) => {
    const [latin1, single] = driver.engine === "mariadb" ? ["CHARACTER SET latin1", "float"] : ["", "real"];
    const fed = await open(
      driver,
      `CREATE TABLE loans (as_of date, id varchar(9), amount decimal(18,2), a varchar(9) ${latin1}, b varchar(9), rate ${single}, note text);
      INSERT INTO loans VALUES ('${dec(1)}', 'l1', 1, 'a', 'bc', 1.2345678, concat(repeat('n', 5000), 'a'))`,
    );
    fed.model({ columns: "a: text, b: text, rate: float, note: text" });
    const isUnchanged = async () => (await fed.refresh(2, range(1))).includes("1 date unchanged");
    await fed.refresh(2, range(1));
    for (const change of CHANGES) {
      await fed.database.run(`UPDATE loans SET ${change}`);
      expect(await isUnchanged(), change).toBe(false);
    }
    expect(await isUnchanged()).toBe(true);
  });
}

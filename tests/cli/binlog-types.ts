/** A column of each type of MariaDB and MySQL, with values at its edges, as SQL. */

export type Samples = Record<string, string[]>;

const quoted = (...texts: string[]) => texts.map((text) => `'${text}'`);
const labels = (count: number) => Array.from({ length: count }, (_, i) => `'l${i}'`).join();
const TIMES = quoted(
  "-838:59:58.987654",
  "838:59:58.5",
  "-00:00:00.5",
  "-00:00:01.000001",
  "0:0:0",
  "-1:02:03",
);
const MOMENTS = quoted("1970-01-01 00:00:01", "2038-01-19 03:14:06.987654", "2024-02-29 23:59:58.1");

function withEachScale(type: string, values: string[]): Samples {
  return Object.fromEntries([0, 1, 2, 3, 4, 5, 6].map((scale) => [`${type}(${scale})`, values]));
}

/* Types that have a sign or a character set alternate with those that have none, since the binlog counts them. */
const COMMON: Samples = {
  TINYINT: ["-128", "127", "0"],
  YEAR: ["0", "1901", "2155"],
  "TINYINT UNSIGNED": ["255"],
  "BIT(1)": ["1", "0"],
  SMALLINT: ["-32768", "32767"],
  "SMALLINT UNSIGNED": ["65535"],
  MEDIUMINT: ["-8388608", "8388607"],
  "MEDIUMINT UNSIGNED": ["16777215"],
  "BIT(13)": ["b'1000000000101'"],
  INT: ["-2147483648", "2147483647"],
  "INT(12) ZEROFILL": ["4294967295", "7"],
  BIGINT: ["-9223372036854775808", "9223372036854775807"],
  "BIGINT UNSIGNED": ["18446744073709551615", "0"],
  "BIT(64)": ["18446744073709551614"],
  "DECIMAL(12,2)": ["-9999999999.99", "0", "-0.01", "8150.25"],
  "DECIMAL(65,30)": [`-${"9".repeat(35)}.${"9".repeat(30)}`, `0.${"0".repeat(29)}1`, "0", "1000000000.5"],
  "DECIMAL(27,0)": ["-1000000000000000000", "0"],
  "DECIMAL(9,9)": ["-0.123456789", "0"],
  "DECIMAL(22,2) ZEROFILL": ["0.5", "12"],
  FLOAT: ["0.1", "-3.4e38", "16777217", "1e-37"],
  "FLOAT(7,2)": ["1234.56"],
  DOUBLE: ["0.1e0 + 0.2e0", "-1.7976931348623157e308", "5e-300"],
  DATE: quoted("1000-01-01", "9999-12-31", "2024-02-29"),
  ...withEachScale("TIME", TIMES),
  ...withEachScale("DATETIME", [...MOMENTS, ...quoted("1000-01-01", "9999-12-31 23:59:58.999999")]),
  ...withEachScale("TIMESTAMP", MOMENTS),
  "CHAR(5)": quoted("a  ", "", " é😀"),
  GEOMETRY: ["ST_GeomFromText('POINT(1 2)')", "ST_GeomFromText('LINESTRING(0 0, 1 1)')"],
  "CHAR(255)": ["REPEAT('😀', 255)", "'x'"],
  "BINARY(4)": ["X'61'", "X'00ff0020'", "''"],
  "VARCHAR(10) CHARACTER SET latin1": ["'é€ '", "X'818d9d'"],
  "VARCHAR(300)": ["REPEAT('é', 300)", ...quoted("", "tab\\t''quote'' \\\\ ")],
  "VARBINARY(9)": ["X'00ff00'", "''"],
  "ENUM('a','é','') CHARACTER SET latin1": quoted("é", "a", ""),
  [`ENUM(${labels(300)})`]: quoted("l299", "l0"),
  "SET('x','я','z') CHARACTER SET cp1251": quoted("", "я", "z,x"),
  [`SET(${labels(64)})`]: quoted("l0,l63"),
  "TINYTEXT CHARACTER SET koi8r": quoted("Привет"),
  "TEXT CHARACTER SET sjis": quoted("表示ｱ\\\\~"),
  "TEXT CHARACTER SET ujis": quoted("表示ｱé"),
  "TEXT CHARACTER SET gbk": quoted("账户a"),
  "TEXT CHARACTER SET euckr": quoted("계좌a"),
  "CHAR(6) CHARACTER SET ucs2": quoted("aя ", ""),
  "CHAR(6) CHARACTER SET utf32": quoted("a😀 "),
  "VARCHAR(6) CHARACTER SET utf16": quoted("a😀 "),
  "VARCHAR(6) CHARACTER SET utf16le": quoted("a😀 "),
  MEDIUMTEXT: ["REPEAT('ab', 40000)"],
  BLOB: ["X'00ff'", "''"],
  LONGBLOB: ["X'5c7800'"],
  JSON: quoted(`{"b":[1,2.50,null],  "a":"é"}`),
};

export const MARIADB_TYPES: Samples = {
  ...COMMON,
  UUID: quoted(
    "123e4567-e89b-12d3-a456-426614174000",
    "018f3a2b-7c4d-7e5f-8a6b-0123456789ab",
    "00000000-0000-0000-0000-000000000000",
    "f47ac10b-58cc-4372-0567-0e02b2c3d479",
  ),
  INET6: quoted(
    "::",
    "::1",
    "1::",
    "1:0:2:3:4:5:6:7",
    "1:0:0:2:0:0:0:3",
    "::ffff:1.2.3.4",
    "::1.2.3.4",
    "1:2:3:4:5:6:7:0",
  ),
  INET4: quoted("10.0.0.0", "255.1.2.3"),
  "YEAR(2)": ["1999", "2005"],
  "TEXT COMPRESSED CHARACTER SET latin1": ["REPEAT('é', 500)", "'short'", "''"],
  "VARCHAR(255) COMPRESSED CHARACTER SET latin1": ["REPEAT('é', 255)", "'short'", "''"],
  "VARBINARY(254) COMPRESSED": ["REPEAT('a', 254)", "'short'"],
  "VARCHAR(9) COLLATE utf8mb4_uca1400_ai_ci": quoted("é"),
};

const DOUBLES =
  "0.0, -0.0, 0.1, 1e2, 1e14, 1e15, 1.5e15, 1234567890123456.5, 1e-5, 1e-15, 1e-16, -1.25e-300, 5e-324";

export const MYSQL_TYPES: Samples = {
  ...COMMON,
  "TEXT CHARACTER SET gb18030": quoted("账😀a"),
  JSON: [
    ...quoted(`{"bb": {}, "a": [[], true, false, null], "": "é😀"}`, "null", `"text"`, `[${DOUBLES}]`),
    "'[-1, 32767, 32768, -32769, 65535, 2147483648, -9223372036854775808, 18446744073709551615]'",
    `JSON_OBJECT('k"\\n', CONCAT('"\\\\/', CHAR(0, 1, 8, 9, 10, 12, 13, 31, 127 USING utf8mb4)))`,
    "JSON_ARRAY(1.50, -0.001, DATE '2026-12-30', TIME '-100:00:00.5', TIMESTAMP '2026-12-30 08:15:00')",
    "JSON_ARRAY(X'00ff', CAST(REPEAT('a', 130) AS BINARY), b'101', CAST(7 AS UNSIGNED))",
    "JSON_OBJECT('long', REPEAT('a', 70000), 'inline', 100000, 'in', JSON_ARRAY(-7, REPEAT('b', 70000), -100000))",
  ],
};

/** Only SQLite, and MySQL itself, can hold these. */
export const ODD_TYPES: Samples = {
  DATE: quoted("0000-00-00", "2026-00-00", "2026-02-30"),
  "DATETIME(3)": quoted("0000-00-00", "2026-12-00 01:02:03.5"),
  "TIMESTAMP(2)": quoted("0000-00-00"),
  "ENUM('a')": quoted("none of them"),
  "VARCHAR(5)": ["X'610062'"],
};

export function createSamples(table: string, samples: Samples): string {
  const columns = Object.keys(samples).map(
    (type, i) => `c${i} ${type}${type.startsWith("TIMESTAMP") ? " NULL" : ""}`,
  );
  return `CREATE TABLE ${table} (id INT PRIMARY KEY, ${columns.join()}) CHARACTER SET utf8mb4;`;
}

/** Rows from that id on. A column is NULL once its values have run out, as all have in the last row. */
export function insertSamples(table: string, samples: Samples, firstId: number): string {
  const columns = Object.values(samples);
  const rows = Array.from(
    { length: Math.max(...columns.map((values) => values.length)) + 1 },
    (_, row) =>
      `INSERT INTO ${table} VALUES (${firstId + row}, ${columns.map((values) => values[row] ?? "NULL").join()});`,
  );
  return `SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'; ${rows.join("\n")}`;
}

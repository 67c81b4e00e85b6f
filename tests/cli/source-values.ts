/** Awkward values of each database, and what must become of them. */
import type { Engine } from "../support/databases.js";

interface Result {
  csv: string;
  /** The type in Parquet as DuckDB names it, or null if Parquet must refuse the value. */
  parquet: string | null;
  /** As DuckDB spells it, where that differs from the CSV. */
  held?: string;
}

interface Case extends Result {
  type: string;
  literal: string;
  /** What differs through the ODBC driver. */
  odbc?: Partial<Result>;
}

function value(
  type: string,
  literal: string,
  csv: string,
  parquet: string | null,
  more?: Partial<Case>,
): Case {
  return { type, literal, csv, parquet, ...more };
}

/** A value that arrives as it was written. */
function same(type: string, text: string, parquet: string | null, more?: Partial<Case>): Case {
  return value(type, `'${text}'`, text, parquet, more);
}

const WIDE = "-1234567890123456789012345678.0123456789";
const WIDEST = "12345678901234567890123456789012345678901234567890.123456789012345";
const UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
const BYTES = { held: String.raw`\x00\xFF` };
const INSTANT = "TIMESTAMP WITH TIME ZONE";

const postgres = [
  same("bigint", "-9223372036854775808", "BIGINT"),
  same("numeric(12,2)", "-0.50", "DECIMAL(12,2)"),
  same("numeric(12,2)", "NaN", null),
  same("numeric(38,10)", WIDE, "DECIMAL(38,10)"),
  same("numeric", WIDEST, "VARCHAR"),
  same("numeric", "1.500", "VARCHAR"),
  same("numeric", "NaN", "VARCHAR"),
  same("real", "1.2345678", "FLOAT"),
  same("float8", "0.30000000000000004", "DOUBLE"),
  same("float8", "NaN", "DOUBLE", { held: "nan" }),
  same("float8", "-Infinity", "DOUBLE", { held: "-inf" }),
  same("boolean", "false", "BOOLEAN"),
  same("date", "1899-12-31", "DATE"),
  same("date", "infinity", null),
  same("date", "0044-03-15 BC", "DATE", { held: "0044-03-15 (BC)", odbc: { parquet: null } }),
  same("timestamp", "2026-03-29 02:30:00.000001", "TIMESTAMP"),
  same("timestamp", "-infinity", null),
  value("timestamptz", "'2026-12-30 01:15:00+05:30'", "2026-12-29 19:45:00+00", INSTANT),
  same("time", "24:00:00", "VARCHAR"),
  same("timetz", "08:15:00+02", "VARCHAR"),
  same("interval", "1 year 2 days 03:00:00", "VARCHAR"),
  same("bit(10)", "0000000101", "VARCHAR"),
  same("bytea", String.raw`\x00ff`, "BLOB", BYTES),
  same("text", "Ærø € 😀\r\n", "VARCHAR"),
  same("varchar(5)", "😀😀😀😀😀", "VARCHAR"),
  same("text", "", "VARCHAR"),
  same("uuid", UUID, "VARCHAR"),
  same("json", '{"b":  1.10, "a": "é"}', "VARCHAR"),
  same("jsonb", '{"a": [1, null]}', "VARCHAR"),
  same("text[]", '{a,NULL,"b c"}', "VARCHAR"),
  same("int[]", "{{1,2},{3,4}}", "VARCHAR"),
];

const mariadb = [
  same("bigint", "-9223372036854775808", "BIGINT"),
  same("bigint unsigned", "18446744073709551615", "DECIMAL(20,0)"),
  same("int unsigned", "4294967295", "BIGINT"),
  same("mediumint", "-8388608", "BIGINT"),
  same("tinyint(1)", "-7", "BIGINT"),
  same("int(8) zerofill", "42", "BIGINT"),
  same("decimal(12,2)", "-0.50", "DECIMAL(12,2)"),
  same("decimal(30,2) zerofill", "0.50", "DECIMAL(30,2)"),
  same("decimal(38,10)", WIDE, "DECIMAL(38,10)"),
  same("decimal(65,15)", WIDEST, "VARCHAR"),
  same("float", "1.2345678", "FLOAT"),
  same("double", "0.30000000000000004", "DOUBLE"),
  value("bit(10)", "b'101'", "0000000101", "VARCHAR", {
    odbc: { csv: String.raw`\x0005`, parquet: "BLOB", held: String.raw`\x00\x05` },
  }),
  value("bit(8)", "b'110101'", "00110101", "VARCHAR", {
    odbc: { csv: String.raw`\x35`, parquet: "BLOB", held: "5" },
  }),
  value("bit(1)", "1", "1", "VARCHAR", { odbc: { csv: "true", parquet: "BOOLEAN" } }),
  same("year", "2155", "BIGINT"),
  same("date", "1000-01-01", "DATE"),
  same("date", "0000-00-00", null),
  same("date", "2026-00-00", null),
  same("datetime(6)", "2026-03-29 02:30:00.000001", "TIMESTAMP"),
  same("datetime", "0000-00-00 00:00:00", null),
  value("timestamp NULL", "'2026-12-30 01:15:00'", "2026-12-29 19:45:00+00", INSTANT),
  same("time(2)", "-838:00:00.50", "VARCHAR"),
  same("time", "00:00:00", "VARCHAR"),
  value("varbinary(4)", "X'00ff'", String.raw`\x00ff`, "BLOB", BYTES),
  value("blob", "X'00ff'", String.raw`\x00ff`, "BLOB", BYTES),
  value("varchar(5) CHARACTER SET latin1", "X'c6f880'", "Æø€", "VARCHAR"),
  same("varchar(5) COLLATE utf8mb4_bin", "😀😀😀😀😀", "VARCHAR"),
  same("text", "", "VARCHAR"),
  same("json", '{"b":  1.10, "a": "é"}', "VARCHAR"),
  same("enum('z','a')", "a", "VARCHAR"),
  same("set('z','a')", "z,a", "VARCHAR"),
  same("uuid", UUID, "VARCHAR"),
  same("inet6", "2001:db8::1", "VARCHAR"),
];

/** Its ODBC driver takes a DECIMAL for text. */
const AS_TEXT = { parquet: "VARCHAR" };

const sqlite = [
  same("integer", "-9223372036854775808", "BIGINT"),
  same("integer", "many", null),
  same("integer", "1.5", null),
  same("decimal(12,2)", "-0.50", "DECIMAL(12,2)", { odbc: { ...AS_TEXT, csv: "-0.5" } }),
  value("decimal(12,2)", "7", "7.00", "DECIMAL(12,2)", { odbc: { ...AS_TEXT, csv: "7" } }),
  same("decimal(12,2)", "0.125", null, { odbc: AS_TEXT }),
  same("decimal(4,2)", "123.45", null, { odbc: AS_TEXT }),
  same("numeric", "1234.5678", "VARCHAR", { odbc: { parquet: "DOUBLE" } }),
  value("real", "0.1 + 0.2", "0.30000000000000004", "DOUBLE"),
  value("real", "-9e999", "-Infinity", "DOUBLE", { held: "-inf" }),
  value("boolean", "1", "true", "BOOLEAN"),
  same("boolean", "2", null),
  same("date", "1899-12-31", "DATE"),
  same("date", "0000-00-00", null),
  same("datetime", "2026-03-29 02:30:00.000001", "TIMESTAMP"),
  value("datetime", "'2026-12-30T08:15:00Z'", "2026-12-30 08:15:00", "TIMESTAMP", {
    odbc: { csv: "2026-12-30T08:15:00Z", parquet: null },
  }),
  same("datetime", "2026-12-30 08:15:00+02:00", null),
  same("datetime", "1798618500", null),
  value("blob", "X'00ff'", String.raw`\x00ff`, "BLOB", BYTES),
  same("varchar(3)", "Ærø € 😀, past its size", "VARCHAR"),
  same("text", "007", "VARCHAR"),
  same("text", "", "VARCHAR"),
  value("text", "CAST(X'c6f8' AS text)", String.raw`\xc6f8`, "VARCHAR"),
  same("json", '{"b":  1.10, "a": "é"}', "VARCHAR"),
];

export const CASES: Record<Engine, Case[]> = { postgres, mariadb, sqlite };

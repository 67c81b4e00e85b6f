/* Values as the binlog stores them, spelled as a SELECT gives them. Each call appends to `out`. */
#pragma once

#include "replica/capture/binlog/table_map.h"

/* Takes one value's bytes from a row. */
Bytes binlog_take_value(const MapColumn *column, Bytes *row);
/* Bytes that make no sense give false without an error. */
bool binlog_spell_value(const MapColumn *column, Bytes value, GString *out, GError **error);

/* numbers.c */

size_t binlog_decimal_size(unsigned precision, unsigned scale);
bool binlog_spell_decimal(Bytes value, unsigned precision, unsigned scale, GString *out);
/* These take MySQL's packed form: the fields, and then 24 bits of microseconds. */
void binlog_spell_date(int64_t packed, GString *out);
void binlog_spell_datetime(int64_t packed, unsigned decimals, GString *out);
void binlog_spell_time(int64_t packed, unsigned decimals, GString *out);
/* A column's DATE, TIME, DATETIME or TIMESTAMP. */
void binlog_spell_temporal(const MapColumn *column, Bytes value, GString *out);

/* json.c */

bool binlog_spell_json(Bytes value, GString *out);

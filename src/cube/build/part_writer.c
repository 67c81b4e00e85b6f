#include "cube/build/part_writer.h"

#include "base/key_table.h"
#include "cube/build/rows.h"

struct PartWriter {
    Workers *workers;
    FileWriter *file;
    GByteArray *index;
    const PartSource *part; /* in hand, */
    StripEncoder *encoders; /* with one for each strip */
};

PartWriter *part_writer_new(Workers *workers, const char *folder, Date first, const char *suffix,
                            GError **error)
{
    FileWriter *file = file_writer_new(folder, date_text(first).text, suffix, error);
    return file ? g_memdup2(&(PartWriter){workers, file, g_byte_array_sized_new(1), NULL, NULL},
                            sizeof(PartWriter))
                : NULL;
}

void part_writer_free(PartWriter *writer)
{
    file_writer_free(writer->file);
    g_byte_array_unref(writer->index);
    g_free(writer);
}

static void encode_strip(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const PartWriter *writer = data;
    const PartSource *part = writer->part;
    const StripSource *strip = &g_array_index(part->strips, StripSource, index);
    Datum block[BLOCK_ROWS];
    strip_encoder_init(&writer->encoders[index], part->rows);
    writer->encoders[index].plain = strip->column == STRIP_PRESENT;
    for (size_t first = 0; first < part->rows; first += BLOCK_ROWS) {
        size_t n = MIN(BLOCK_ROWS, part->rows - first);
        if (!part->sources)
            memcpy(block, strip->data + first, n * sizeof *block);
        else if (strip->data)
            rows_gather(strip->data, part->sources + first, n, block);
        else
            for (size_t i = 0; i < n; i++)
                block[i] = part->sources[first + i] != KEY_MISSING;
        strip_encoder_add(&writer->encoders[index], block, n);
    }
}

static Date date_at(const PartSource *part, size_t row)
{
    /* A part that leans has gaps, but only one date. */
    return (Date)part->dates[part->leans ? 0 : part->sources ? part->sources[row] : row];
}

static GArray *dates_of(const PartSource *part)
{
    GArray *dates = g_array_new(FALSE, FALSE, sizeof(DateRows));
    for (size_t start = 0; part->dates && start < part->rows;) {
        DateRows rows = {date_at(part, start), (uint32_t)part->rows};
        for (start++; start < rows.end;) {
            size_t middle = (start + rows.end) / 2;
            if (date_at(part, middle) == rows.date)
                start = middle + 1;
            else
                rows.end = (uint32_t)middle;
        }
        g_array_append_val(dates, rows);
    }
    return dates;
}

void part_writer_add(PartWriter *writer, const PartSource *part)
{
    g_autofree StripEncoder *encoders = g_new(StripEncoder, part->strips->len);
    writer->part = part;
    writer->encoders = encoders;
    workers_run(writer->workers, part->strips->len, encode_strip, writer);

    g_autoptr(GArray) dates = dates_of(part);
    PartIndex index = {(uint32_t)part->rows, dates->len, part->strips->len, part->leans};
    g_byte_array_append(writer->index, (const guint8 *)&index, sizeof index);
    g_byte_array_append(writer->index, (const guint8 *)dates->data, dates->len * (guint)sizeof(DateRows));
    for (guint i = 0; i < part->strips->len; i++) {
        const StripSource *source = &g_array_index(part->strips, StripSource, i);
        Extremes extremes = encoders[i].extremes;
        StripIndex strip = {file_writer_add(writer->file, encoders[i].data, encoders[i].size),
                            extremes.min,
                            extremes.max,
                            source->id,
                            source->column,
                            extremes.has_blank};
        g_byte_array_append(writer->index, (const guint8 *)&strip, sizeof strip);
        strip_encoder_clear(&encoders[i]);
    }
}

char *part_writer_finish(PartWriter *writer, GError **error)
{
    return file_writer_finish(writer->file, writer->index->data, writer->index->len, error);
}

/* Any bytes as a segment. Checksums would turn nearly all away, so the input is also read as changes to a
 * sound segment, which is then written with the right ones. */
#include "cube/store/segment.h"
#include "cube/store/selection.h"
#include "fuzz.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    ROWS = BLOCK_ROWS + 100,
    N_STRIPS = 6,
};

typedef struct {
    PartIndex part;
    DateRows dates;
    StripIndex strips[N_STRIPS];
} Index;

/* Each strip comes out in another encoding. */
static Datum datum_at(size_t strip, size_t row)
{
    Datum at = (Datum)row;
    const Datum data[N_STRIPS] = {7,        at * 37 % 1000,           at / 300, at % 50 ? 1 : at,
                                  at << 40, at % 9 ? at : DATUM_BLANK};
    return data[strip];
}

static const StripEncoder *sound_strip(size_t strip)
{
    static StripEncoder encoders[N_STRIPS];
    StripEncoder *encoder = &encoders[strip];
    if (encoder->data)
        return encoder;
    strip_encoder_init(encoder, ROWS);
    for (size_t start = 0; start < ROWS; start += BLOCK_ROWS) {
        Datum data[BLOCK_ROWS];
        for (size_t i = 0; i < BLOCK_ROWS; i++)
            data[i] = datum_at(strip, start + i);
        strip_encoder_add(encoder, data, MIN(ROWS - start, BLOCK_ROWS));
    }
    return encoder;
}

/* Four bytes make a change: what it is to, where, in two, and the bits to flip. */
static void apply_changes(const uint8_t *changes, size_t size, size_t target, uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i + 4 <= size; i += 4)
        if (changes[i] % (N_STRIPS + 1) == target)
            bytes[(changes[i + 1] | (size_t)changes[i + 2] << 8) % length] ^= changes[i + 3];
}

static char *write_changed(const char *folder, const uint8_t *changes, size_t size)
{
    g_autoptr(FileWriter) writer = file_writer_new(folder, "fuzz", "segment", NULL);
    Index index = {{ROWS, 1, N_STRIPS, 0}, .dates = {1, ROWS}};
    for (size_t i = 0; i < N_STRIPS; i++) {
        const StripEncoder *sound = sound_strip(i);
        g_autofree uint8_t *bytes = g_memdup2(sound->data, sound->size);
        apply_changes(changes, size, i, bytes, sound->size);
        index.strips[i] = (StripIndex){file_writer_add(writer, bytes, sound->size),
                                       sound->extremes.min,
                                       sound->extremes.max,
                                       0,
                                       (int32_t)i,
                                       sound->extremes.has_blank};
    }
    apply_changes(changes, size, N_STRIPS, (uint8_t *)&index, sizeof index);
    return file_writer_finish(writer, &index, sizeof index, NULL);
}

static void read_strip(Strip *strip, size_t rows)
{
    g_autoptr(GError) error = NULL;
    bool is_sound = strip_verify(strip, &error);
    fuzz_check_outcome(is_sound ? strip : NULL, error);
    const Kernels *kernels = kernels_choose();
    for (size_t block = 0; is_sound && block < blocks_of(rows); block++) {
        Datum data[BLOCK_ROOM];
        size_t n = MIN(rows - block * BLOCK_ROWS, BLOCK_ROWS);
        strip_decode(strip, block, n, kernels, data);
        for (size_t row = n - 1; row < n; row -= 97)
            if (strip_get(strip, block * BLOCK_ROWS + row, kernels) != data[row])
                abort();
    }
}

static void read_segment(const char *folder, const char *name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Segment) segment =
        segment_open(model_cube(fuzz_model(), "book", NULL), folder, name, NULL, &error);
    fuzz_check_outcome(segment, error);
    for (size_t i = 0; segment && i < segment->n_parts; i++)
        for (size_t k = 0; k < segment->parts[i].n_strips; k++)
            read_strip(&segment->parts[i].strips[k], segment->parts[i].rows);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[] = "/dev/shm/daybook-fuzz-XXXXXX";
    if (!mkdtemp(folder))
        abort();
    g_autofree char *path = g_build_filename(folder, "raw", NULL);
    g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    read_segment(folder, "raw");
    g_autofree char *name = write_changed(folder, data, size);
    read_segment(folder, name);
    rmdir(folder);
    return 0;
}

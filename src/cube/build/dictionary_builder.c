#include "cube/build/dictionary_builder.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum {
    BATCH = 128,
    PREFIX_LEVELS = 5, /* texts are sorted by this many 8-byte pieces, and then by comparing them */
    LEAF_RATIO = 8,    /* a leaf stays apart only if it is this much larger than those after it */
};

#define LEAF_BYTES (UINT64_C(1) << 31)
#define MAX_TEXTS (UINT64_C(1) << 31)

/* A leaf that is being filled. */
typedef struct {
    Leaf leaf;
    GArray *offsets;
    GString *texts;
    uint32_t *slots;
} Draft;

struct DictionaryBuilder {
    const Dictionary *known;
    Draft fresh;
};

static void draft_put_slot(Draft *draft, uint32_t number, uint64_t hash)
{
    size_t at = hash & (draft->leaf.n_slots - 1);
    while (draft->slots[at])
        at = (at + 1) & (draft->leaf.n_slots - 1);
    draft->slots[at] = leaf_tag(&draft->leaf, hash) | (number + 1);
}

static size_t leaf_length(const Leaf *leaf, uint32_t number)
{
    return leaf->offsets[number + 1] - leaf->offsets[number] - 1;
}

/* At most three quarters of the slots are used. */
static void draft_make_room(Draft *draft, size_t count)
{
    Leaf *leaf = &draft->leaf;
    if (count * 4 < leaf->n_slots * 3)
        return;
    g_free(draft->slots);
    leaf->n_slots = (size_t)1 << g_bit_storage(count * 4 / 3 + 1);
    leaf->slots = draft->slots = LARGE_NEW(uint32_t, leaf->n_slots);
    for (uint32_t i = 0; i < leaf->count; i++)
        draft_put_slot(draft, i, text_hash(leaf_text(leaf, i), leaf_length(leaf, i)));
}

static void draft_init(Draft *draft, size_t first, size_t expected)
{
    *draft = (Draft){
        {.first = (uint32_t)first}, g_array_new(FALSE, TRUE, sizeof(uint32_t)), g_string_new(NULL), NULL};
    g_array_set_size(draft->offsets, 1);
    draft_make_room(draft, expected);
}

static void draft_clear(Draft *draft)
{
    g_array_unref(draft->offsets);
    g_string_free(draft->texts, TRUE);
    g_free(draft->slots);
}

static uint32_t draft_add(Draft *draft, const char *text, size_t length, uint64_t hash)
{
    draft_make_room(draft, draft->leaf.count + 1);
    g_string_append_c(g_string_append_len(draft->texts, text, (gssize)length), '\0');
    uint32_t end = (uint32_t)draft->texts->len;
    g_array_append_val(draft->offsets, end);
    draft->leaf.offsets = (const uint32_t *)draft->offsets->data;
    draft->leaf.texts = draft->texts->str;
    draft_put_slot(draft, draft->leaf.count, hash);
    return draft->leaf.count++;
}

static void draft_copy(Draft *draft, const Leaf *leaf, uint32_t number)
{
    const char *text = leaf_text(leaf, number);
    size_t length = leaf_length(leaf, number);
    draft_add(draft, text, length, text_hash(text, length));
}

DictionaryBuilder *dictionary_builder_new(const Dictionary *known)
{
    DictionaryBuilder *builder = g_new(DictionaryBuilder, 1);
    builder->known = known;
    draft_init(&builder->fresh, known->count, 16);
    return builder;
}

void dictionary_builder_free(DictionaryBuilder *builder)
{
    draft_clear(&builder->fresh);
    g_free(builder);
}

/* Texts that are still without a code. */
typedef struct {
    size_t n;
    uint32_t rows[BATCH];
    uint64_t hashes[BATCH];
} Pending;

/* A look-up misses the cache three times, one after another, so each step is started for the whole batch. */
static void prefetch_batch(const Leaf *leaf, const Pending *pending)
{
    uint32_t numbers[BATCH];
    for (size_t i = 0; i < pending->n; i++)
        __builtin_prefetch(&leaf->slots[pending->hashes[i] & (leaf->n_slots - 1)]);
    for (size_t i = 0; i < pending->n; i++) {
        size_t at = pending->hashes[i];
        uint32_t tag = leaf_tag(leaf, pending->hashes[i]), slot;
        while ((slot = leaf->slots[at++ & (leaf->n_slots - 1)]) && (slot ^ tag) >= leaf->n_slots)
            continue;
        numbers[i] = slot ? leaf_number(leaf, slot) : 0;
        __builtin_prefetch(&leaf->offsets[numbers[i]]);
    }
    for (size_t i = 0; i < pending->n; i++)
        __builtin_prefetch(leaf_text(leaf, numbers[i]));
}

static void find_batch(const Leaf *leaf, const TextRef *texts, Pending *pending, Datum *codes)
{
    if (leaf->count > 30000)
        prefetch_batch(leaf, pending);
    size_t left = 0;
    for (size_t i = 0; i < pending->n; i++) {
        uint32_t row = pending->rows[i];
        uint32_t slot = leaf->slots[leaf_slot(leaf, texts[row].text, texts[row].length, pending->hashes[i])];
        if (slot) {
            codes[row] = leaf->first + leaf_number(leaf, slot);
        } else {
            pending->rows[left] = row;
            pending->hashes[left++] = pending->hashes[i];
        }
    }
    pending->n = left;
}

static const char *add_batch(Draft *fresh, const TextRef *texts, const Pending *pending, Datum *codes)
{
    for (size_t i = 0; i < pending->n; i++) {
        const TextRef *text = &texts[pending->rows[i]];
        uint32_t slot = fresh->slots[leaf_slot(&fresh->leaf, text->text, text->length, pending->hashes[i])];
        if (memchr(text->text, '\0', text->length))
            return "a text holds a NUL character";
        if (fresh->texts->len + text->length >= LEAF_BYTES)
            return "one load brings more than 2 GB of new texts";
        if (fresh->leaf.first + fresh->leaf.count >= MAX_TEXTS)
            return "it has more than 2,147,483,648 different texts";
        codes[pending->rows[i]] =
            fresh->leaf.first + (slot ? leaf_number(&fresh->leaf, slot)
                                      : draft_add(fresh, text->text, text->length, pending->hashes[i]));
    }
    return NULL;
}

const char *dictionary_builder_code(DictionaryBuilder *builder, const TextRef *texts, size_t n, Datum *codes)
{
    for (size_t row = 0; row < n;) {
        Pending pending;
        for (pending.n = 0; row < n && pending.n < BATCH; row++) {
            codes[row] = DATUM_BLANK;
            if (!texts[row].text)
                continue;
            pending.rows[pending.n] = (uint32_t)row;
            pending.hashes[pending.n++] = text_hash(texts[row].text, texts[row].length);
        }
        for (size_t i = 0; i < builder->known->n_leaves; i++)
            find_batch(&builder->known->leaves[i], texts, &pending, codes);
        find_batch(&builder->fresh.leaf, texts, &pending, codes);
        const char *refusal = add_batch(&builder->fresh, texts, &pending, codes);
        if (refusal)
            return refusal;
    }
    return NULL;
}

/* Eight bytes of the lower-cased text, as a number. UTF-8 keeps the order of code points. */
static uint64_t lower_prefix(const char *text, size_t level)
{
    char lower[8 * PREFIX_LEVELS + 8] = {0};
    for (size_t length = 0; *text && length < 8 * (level + 1); text = g_utf8_next_char(text)) {
        if (*text & 0x80)
            length += (size_t)g_unichar_to_utf8(text_lower(g_utf8_get_char(text)), lower + length);
        else
            lower[length++] = g_ascii_tolower(*text);
    }
    uint64_t prefix;
    memcpy(&prefix, lower + 8 * level, sizeof prefix);
    return GUINT64_FROM_BE(prefix);
}

static int compare_texts(const void *a, const void *b, void *leaf)
{
    return text_compare(leaf_text(leaf, ((const SortEntry *)a)->item),
                        leaf_text(leaf, ((const SortEntry *)b)->item));
}

static void text_keys(void *leaf, size_t level, SortEntry *entries, size_t n)
{
    if (level == PREFIX_LEVELS)
        qsort_r(entries, n, sizeof *entries, compare_texts, leaf);
    for (size_t i = 0; i < n; i++)
        entries[i].key = level == PREFIX_LEVELS ? i : lower_prefix(leaf_text(leaf, entries[i].item), level);
}

static SortEntry *sort_leaf(Leaf *leaf)
{
    return sort_window(leaf->count, 0, leaf->count, PREFIX_LEVELS + 1, text_keys, leaf, &(Charge){0});
}

/* `in_order` says that the texts were added in their order. */
static char *write_leaf(Draft *draft, bool in_order, const char *folder, GError **error)
{
    const Leaf *leaf = &draft->leaf;
    g_autoptr(FileWriter) file = file_writer_new(folder, "texts", "leaf", error);
    if (!file)
        return NULL;
    size_t size = (2 * (size_t)leaf->count + 1 + leaf->n_slots) * sizeof(uint32_t) + draft->texts->len;
    g_autofree void *data = g_malloc(size);
    uint32_t *out = mempcpy(data, leaf->offsets, (leaf->count + 1) * sizeof *out);
    g_autofree SortEntry *order = in_order ? NULL : sort_leaf(&draft->leaf);
    for (uint32_t i = 0; i < leaf->count; i++)
        *out++ = order ? order[i].item : i;
    memcpy(mempcpy(out, leaf->slots, leaf->n_slots * sizeof *out), leaf->texts, draft->texts->len);
    LeafIndex index = {file_writer_add(file, data, size), leaf->count, leaf->n_slots};
    return file_writer_finish(file, &index, sizeof index, error);
}

/* How many of the known leaves stay as they are. */
static size_t leaves_kept(const DictionaryBuilder *builder)
{
    const Dictionary *known = builder->known;
    size_t kept = known->n_leaves, count = builder->fresh.leaf.count, bytes = builder->fresh.texts->len;
    for (; kept > 0; kept--) {
        const Leaf *leaf = &known->leaves[kept - 1];
        bytes += leaf->offsets[leaf->count];
        if (leaf->count > count * LEAF_RATIO || bytes > LEAF_BYTES)
            break;
        count += leaf->count;
    }
    return kept;
}

bool dictionary_builder_finish(DictionaryBuilder *builder, Datum *codes, size_t n, const char *folder,
                               GPtrArray *names, GError **error)
{
    const Dictionary *known = builder->known;
    Leaf *fresh = &builder->fresh.leaf;
    if (!fresh->count)
        return true;
    size_t kept = leaves_kept(builder);
    size_t first = kept < known->n_leaves ? known->leaves[kept].first : known->count;
    Draft merged;
    draft_init(&merged, first, known->count - first + fresh->count);
    for (size_t i = kept; i < known->n_leaves; i++)
        for (uint32_t number = 0; number < known->leaves[i].count; number++)
            draft_copy(&merged, &known->leaves[i], number);

    /* New texts are numbered in their order, which keeps the codes of neighbouring rows close together. */
    g_autofree SortEntry *order = sort_leaf(fresh);
    g_autofree uint32_t *final = g_new(uint32_t, fresh->count);
    for (uint32_t i = 0; i < fresh->count; i++) {
        draft_copy(&merged, fresh, order[i].item);
        final[order[i].item] = fresh->first + i;
    }
    for (size_t i = 0; i < n; i++)
        if (codes[i] >= fresh->first)
            codes[i] = final[codes[i] - fresh->first];

    char *name = write_leaf(&merged, kept == known->n_leaves, folder, error);
    draft_clear(&merged);
    if (!name)
        return false;
    g_ptr_array_set_size(names, (gint)kept);
    g_ptr_array_add(names, name);
    return true;
}

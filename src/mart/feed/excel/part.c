#include "mart/feed/excel/part.h"

#include <expat.h>
#include <string.h>

enum {
    PIECE = 1 << 16,
    LONGEST_TAG = 1 << 20,
    MOST_DEPTH = 64,
    /* A part may unpack to this many bytes, and so many times the size of the workbook. */
    FREE_BYTES = 16 << 20,
    MOST_EXPANSION = 200,
};

struct ExcelPart {
    const Input *input;
    zip_file_t *file;
    XML_Parser parser;
    ExcelHandlers handlers;
    void *data;
    GString *text; /* being collected, or NULL */
    int depth;
    int64_t bytes_left;
    int64_t silent_bytes; /* since the last tag or text, all of which the parser holds */
    const char *refusal;
};

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *excel_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(*attributes), name) == 0 && !g_str_has_prefix(*attributes, "xmlns"))
            return attributes[1];
    return NULL;
}

bool excel_damaged(const Input *input, const char *cause, GError **error)
{
    error_set(error, DAYBOOK_ERROR_INPUT, "%s is half-written or damaged: %s", input->name, cause);
    return error_hint(error, "run `daybook refresh` again when the file is complete");
}

void excel_part_collect(ExcelPart *part, GString *text)
{
    part->text = text;
}

void excel_part_pause(ExcelPart *part)
{
    XML_StopParser(part->parser, true);
}

void excel_part_refuse(ExcelPart *part, const char *cause)
{
    part->refusal = cause;
    XML_StopParser(part->parser, false);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    ExcelPart *part = data;
    part->silent_bytes = 0;
    part->text = NULL;
    if (++part->depth > MOST_DEPTH)
        excel_part_refuse(part, "its XML is nested more than 64 deep");
    else
        part->handlers.start(part->data, part, local_name(name), attributes);
}

static void on_end(void *data, const char *name)
{
    ExcelPart *part = data;
    part->depth--;
    part->text = NULL;
    if (part->handlers.end && !part->refusal)
        part->handlers.end(part->data, part, local_name(name));
}

static void on_text(void *data, const char *text, int length)
{
    ExcelPart *part = data;
    part->silent_bytes = 0;
    if (part->text && g_string_append_len(part->text, text, length)->len > EXCEL_CELL_LIMIT)
        excel_part_refuse(part, "a cell is longer than 128 kB");
}

static void on_doctype(void *part, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED const char *system,
                       G_GNUC_UNUSED const char *public, G_GNUC_UNUSED int has_subset)
{
    excel_part_refuse(part, "its XML has a DOCTYPE, which could declare entities");
}

ExcelPart *excel_part_open(const Input *input, zip_t *zip, const char *path, ExcelHandlers handlers,
                           void *data, GError **error)
{
    zip_file_t *file = zip_fopen(zip, path, ZIP_FL_NOCASE);
    if (!file) {
        g_autofree char *cause = g_strdup_printf("%s: %s", path, zip_strerror(zip));
        excel_damaged(input, cause, error);
        return NULL;
    }
    ExcelPart *part = g_new(ExcelPart, 1);
    *part = (ExcelPart){
        input,    file, XML_ParserCreate(NULL),
        handlers, data, .bytes_left = FREE_BYTES + MOST_EXPANSION * input_stamp_size(input->stamp)};
    XML_SetUserData(part->parser, part);
    XML_SetElementHandler(part->parser, on_start, on_end);
    XML_SetCharacterDataHandler(part->parser, on_text);
    XML_SetStartDoctypeDeclHandler(part->parser, on_doctype);
    return part;
}

void excel_part_close(ExcelPart *part)
{
    XML_ParserFree(part->parser);
    zip_fclose(part->file);
    g_free(part);
}

static enum XML_Parsing state_of(const ExcelPart *part)
{
    XML_ParsingStatus status;
    XML_GetParsingStatus(part->parser, &status);
    return status.parsing;
}

bool excel_part_has_ended(const ExcelPart *part)
{
    return state_of(part) == XML_FINISHED;
}

static bool check(const ExcelPart *part, enum XML_Status status, GError **error)
{
    if (!part->refusal)
        return status != XML_STATUS_ERROR ||
               excel_damaged(part->input, XML_ErrorString(XML_GetErrorCode(part->parser)), error);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s cannot be read: %s", part->input->name, part->refusal);
    return error_hint(error, "save it again from a spreadsheet program, as xlsx or CSV");
}

static bool parse_piece(ExcelPart *part, GError **error)
{
    void *buffer = XML_GetBuffer(part->parser, PIECE);
    if (!buffer)
        return check(part, XML_STATUS_ERROR, error);
    zip_int64_t size = zip_fread(part->file, buffer, PIECE);
    if (size < 0)
        return excel_damaged(part->input, zip_file_strerror(part->file), error);
    part->bytes_left -= size;
    part->silent_bytes += size;
    if (part->bytes_left < 0)
        excel_part_refuse(part, "it unpacks to more than 200 times its size");
    else if (part->silent_bytes > LONGEST_TAG)
        excel_part_refuse(part, "its XML has a tag longer than 1 MB");
    return check(part, XML_ParseBuffer(part->parser, (int)size, size == 0), error);
}

bool excel_part_run(ExcelPart *part, GError **error)
{
    bool good = state_of(part) != XML_SUSPENDED || check(part, XML_ResumeParser(part->parser), error);
    while (good && state_of(part) != XML_SUSPENDED && !excel_part_has_ended(part))
        good = parse_piece(part, error);
    return good;
}

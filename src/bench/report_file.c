#include "bench/report_file.h"

#include "config/conditions.h"
#include "util/alloc.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A report is about 4 KB, plus its option strings and 1 KB for each run.
enum { MAX_REPORT_BYTES = 4 << 20 };

#define USAGE_HINT "; use the output of kmstri bench --json"

void report_write_json(FILE *stream, const json_t *report) {
    json_dumpf(report, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
}

// `bytes` has a capacity of MAX_REPORT_BYTES + 1, to detect a larger file.
static bool read_file(const char *path, char *bytes, size_t *size, struct error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    *size = stream ? fread(bytes, 1, MAX_REPORT_BYTES + 1, stream) : 0;
    int read_errno = !stream || ferror(stream) ? errno : 0;
    if (stream && stream != stdin)
        fclose(stream);
    if (read_errno)
        return error_fail(error, "cannot read %s: %s" USAGE_HINT, path, strerror(read_errno));
    if (*size > MAX_REPORT_BYTES)
        return error_fail(error, "%s is too large for a report (over %d MiB)" USAGE_HINT, path,
                          MAX_REPORT_BYTES >> 20);
    return *size > 0 || error_fail(error, "%s is empty" USAGE_HINT, path);
}

static json_t *parse_json(const char *path, const char *bytes, size_t size, struct error *error) {
    size_t bom_size = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t cause;
    json_t *document =
        json_loadb(bytes + bom_size, size - bom_size, JSON_REJECT_DUPLICATES, &cause);
    if (!document)
        error_fail(error, "%s is not valid JSON: line %d: %s" USAGE_HINT ", and save it as UTF-8",
                   path, cause.line, cause.text);
    return document;
}

static bool has_type(const json_t *value, enum field_type type) {
    switch (type) {
    case TYPE_STRING:
        return json_is_string(value);
    case TYPE_BOOLEAN:
        return json_is_boolean(value);
    case TYPE_COUNT:
        return json_is_number(value) && json_number_value(value) >= 0 &&
               json_number_value(value) == floor(json_number_value(value));
    case TYPE_NUMBER:
        return json_is_number(value);
    case TYPE_OBJECT:
        return json_is_object(value);
    case TYPE_ARRAY:
        return json_is_array(value);
    }
    return false;
}

// Most fields are optional, because the report may predate them.
static bool is_valid_field(const json_t *report, enum field field) {
    const json_t *value = report_get_value(report, field);
    if (!value && (field == FIELD_FRAME_COUNT || field == FIELD_RENDER_TIME))
        return report_get_value(report, FIELD_SUITE_VERSION) != nullptr;
    if (!value)
        return field != FIELD_FORMAT_VERSION && field != FIELD_RUN_KIND;
    if (field_specs[field].role == ROLE_DISTRIBUTION)
        for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
            if (isnan(report_get_time_ms(report, field, statistic)))
                return false;
    return has_type(value, field_specs[field].type);
}

static bool validate_report(const char *path, const json_t *report, struct error *error) {
    if (strcmp(report_get_string(report, FIELD_FORMAT) ?: "", REPORT_FORMAT) != 0)
        return error_fail(error,
                          "%s is not a benchmark report: \"format\" is not \"" REPORT_FORMAT
                          "\"" USAGE_HINT,
                          path);
    double version = report_get_number(report, FIELD_FORMAT_VERSION);
    if (version > REPORT_FORMAT_VERSION)
        return error_fail(
            error, "%s has format_version %g, and the maximum supported is %d; use a newer kmstri",
            path, version, REPORT_FORMAT_VERSION);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (!is_valid_field(report, field))
            return error_fail(error,
                              "%s is invalid: \"%s\" is missing or has the wrong type" USAGE_HINT,
                              path, field_specs[field].key);
    return true;
}

// A feature that a report predates was not in use, so its value is known although it was not
// recorded.
static void migrate_report(json_t *report) {
    json_object_update_missing_new(
        report, json_pack("{sb sb sn sn}", field_specs[FIELD_OVERLAP].key, false,
                          field_specs[FIELD_PLANE_SCALING].key, false,
                          field_specs[FIELD_SUITE_VERSION].key, field_specs[FIELD_THROTTLED].key));
    conditions_add_missing_defaults(report_get_value(report, FIELD_OPTIONS));
}

json_t *report_load_file(const char *path, struct error *error) {
    char *bytes = xcalloc(MAX_REPORT_BYTES + 1, 1);
    size_t size;
    json_t *report =
        read_file(path, bytes, &size, error) ? parse_json(path, bytes, size, error) : nullptr;
    free(bytes);
    if (report && validate_report(path, report, error)) {
        migrate_report(report);
        return report;
    }
    json_decref(report);
    return nullptr;
}

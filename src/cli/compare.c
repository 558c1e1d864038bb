// kmstri compare: saved reports, side by side.
#include "cli/commands.h"

#include "bench/compare/plot.h"
#include "bench/compare/table.h"
#include "bench/report_file.h"
#include "cli/output_files.h"

#include <stdlib.h>

enum { FILE_JSON, FILE_PLOT, FILE_COUNT };

static int publish_comparison(const struct config *config, const struct named_report reports[],
                              struct output_files *outputs) {
    struct comparison *comparison = comparison_create(reports, config->operand_count);
    if (outputs->files[FILE_JSON].stream) {
        json_t *document = comparison_export_json(comparison);
        report_write_json(outputs->files[FILE_JSON].stream, document);
        json_decref(document);
    }
    if (outputs->files[FILE_PLOT].stream)
        comparison_write_svg(outputs->files[FILE_PLOT].stream, comparison);
    bool all_written = output_files_commit(outputs);
    comparison_print_table(outputs->text_stream, comparison);
    all_written &= output_files_flush_text(outputs);

    struct error error = {};
    enum verdict verdict =
        config->max_regression_percent == NUMBER_UNSET
            ? VERDICT_PASSED
            : comparison_find_regressions(comparison, config->max_regression_percent, &error);
    free(comparison);
    log_error(&error);
    if (!all_written || verdict == VERDICT_UNDECIDED)
        return EXIT_FAILURE;
    return verdict == VERDICT_REGRESSED ? EXIT_OVER_BUDGET : EXIT_SUCCESS;
}

int run_compare(const struct config *config) {
    const struct path_option paths[] = {
        [FILE_JSON] = {"--json", config->json, "json"},
        [FILE_PLOT] = {"--plot", config->plot, "svg"},
    };
    struct path_option inputs[MAX_REPORT_COUNT];
    for (int i = 0; i < config->operand_count; i++)
        inputs[i] = (struct path_option){.name = "report", .path = config_get_operand(config, i)};
    struct output_files outputs;
    int status = output_files_open(&outputs, paths, FILE_COUNT, inputs, config->operand_count);

    struct named_report reports[MAX_REPORT_COUNT] = {};
    for (int i = 0, count = status == EXIT_SUCCESS ? config->operand_count : 0; i < count; i++) {
        struct error error = {};
        reports[i] =
            (struct named_report){inputs[i].path, report_load_file(inputs[i].path, &error)};
        if (!reports[i].report)
            status = report_failure(&error, EXIT_FAILURE);
    }
    if (status == EXIT_SUCCESS)
        status = publish_comparison(config, reports, &outputs);
    for (int i = 0; i < config->operand_count; i++)
        json_decref(reports[i].report);
    output_files_discard(&outputs);
    return status;
}

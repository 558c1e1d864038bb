// kmstri bench: the output files and the text report of a measurement.
#include "cli/commands.h"

#include "bench/plot.h"
#include "bench/report_file.h"
#include "bench/suite.h"
#include "bench/summary.h"
#include "bench/test_results.h"
#include "bench/text.h"
#include "cli/output_files.h"

#include <unistd.h>

// The reports of the outputs after the first, inside the report of the first.
#define OTHER_OUTPUTS_KEY "other_outputs"

enum { FILE_JSON, FILE_CSV, FILE_PLOT, FILE_JUNIT, FILE_LAVA, FILE_COUNT };

// Returns the exit status.
static int open_outputs(struct output_files *outputs, struct benchmark *benchmark) {
    const struct config *config = benchmark->config;
    const struct path_option paths[] = {
        [FILE_JSON] = {"--json", config->json, "json"},
        [FILE_CSV] = {"--csv", config->csv, "csv"},
        [FILE_PLOT] = {"--plot", config->plot, "svg"},
        [FILE_JUNIT] = {"--junit", config->junit, "xml"},
        [FILE_LAVA] = {"--lava", config->lava, "txt"},
    };
    struct content content;
    struct scene_options options = config_get_scene_options(config);
    content_init(&content, config->scene, &options, &(struct error){});
    // Before the run, because a file may be edited during it.
    content_hash_files(&content, benchmark->content_hash);
    int input_count;
    struct path_option *inputs = list_input_files(config, &content, &input_count);
    int status = output_files_open(outputs, paths, FILE_COUNT, inputs, input_count);
    free(inputs);
    content_finish(&content);
    return status;
}

static bool write_outputs(struct output_files *outputs, json_t *const reports[], int report_count,
                          const struct statistics *statistics) {
    struct atomic_file *files = outputs->files;
    if (files[FILE_JSON].stream)
        report_write_json(files[FILE_JSON].stream, reports[0]);
    if (files[FILE_PLOT].stream)
        plot_write_svg(files[FILE_PLOT].stream, statistics, reports[0]);
    if (files[FILE_JUNIT].stream)
        test_results_write_junit(files[FILE_JUNIT].stream, reports, report_count);
    if (files[FILE_LAVA].stream)
        test_results_write_lava(files[FILE_LAVA].stream, reports, report_count);
    bool all_written = output_files_commit(outputs);
    for (int i = 0; i < report_count; i++) {
        fputs(i ? "\n" : "", outputs->text_stream);
        text_print_report(outputs->text_stream, reports[i]);
    }
    return output_files_flush_text(outputs) && all_written;
}

static int publish_report(struct output_files *outputs, const struct benchmark *benchmark,
                          const struct measurement measurements[]) {
    json_t *reports[MAX_LIST_LENGTH] = {summary_build_report(benchmark, measurements)};
    int count = benchmark_count_outputs(benchmark), status = EXIT_SUCCESS;
    if (count > 1)
        json_object_set_new(reports[0], OTHER_OUTPUTS_KEY, json_array());
    for (int i = 1; i < count; i++) {
        reports[i] = summary_build_report(benchmark, &measurements[i]);
        json_array_append_new(json_object_get(reports[0], OTHER_OUTPUTS_KEY), reports[i]);
    }
    bool all_written = write_outputs(outputs, reports, count, measurements->recording.statistics);
    for (int i = 0; i < count; i++) {
        struct error error = {};
        if (budgets_check_passed(reports[i], &error))
            continue;
        if (count > 1)
            error_append(&error, " (on %s)", measurements[i].connector_name);
        status = report_failure(&error, EXIT_OVER_BUDGET);
    }
    json_decref(reports[0]);
    if (measurements->workload_error.code)
        return report_failure(&measurements->workload_error, EXIT_FAILURE);
    return all_written ? status : EXIT_FAILURE;
}

static int measure_and_publish(struct output_files *outputs, const struct benchmark *benchmark) {
    FILE *csv = outputs->files[FILE_CSV].stream;
    FILE *progress = isatty(STDERR_FILENO) && !(csv && isatty(fileno(csv))) ? stderr : nullptr;
    struct measurement measurements[MAX_LIST_LENGTH];
    struct error error = {};
    struct app *app = app_create(benchmark->config);
    bool is_measured =
        benchmark->config->suite
            ? suite_run_measurement(benchmark, app, progress, measurements, &error)
            : benchmark_run_measurement(benchmark, app, csv, progress, measurements, &error);
    app_destroy(app);
    log_error(&error);
    int status = is_measured ? publish_report(outputs, benchmark, measurements) : EXIT_FAILURE;
    for (int i = 0; i < benchmark_count_outputs(benchmark); i++)
        measurement_finish(&measurements[i]);
    return status;
}

int run_bench(const struct config *config) {
    struct benchmark benchmark;
    struct error error = {};
    if (!benchmark_init(&benchmark, config, &error))
        return report_failure(&error, EXIT_USAGE);
    struct output_files outputs;
    int status = open_outputs(&outputs, &benchmark);
    if (status == EXIT_SUCCESS)
        status = measure_and_publish(&outputs, &benchmark);
    output_files_discard(&outputs);
    return status;
}

// kmstri info: the devices, and what a run would choose, as text or JSON. It changes no display.
#include "cli/commands.h"

#include "app/selection.h"
#include "cli/info_device.h"
#include "input/evdev.h"
#include "util/atomic_file.h"
#include "util/json_string.h"
#include "util/path_check.h"

#include <unistd.h>

static void add_problem(json_t *info, const struct error *error) {
    if (error->code)
        json_array_append_new(json_object_get(info, "obstacles"),
                              json_create_sanitized_string(error->message));
}

static json_t *describe_renderer(const struct gl_context *gl) {
    return json_pack("{so so sb si}", "name", json_create_sanitized_string(gl->renderer), "version",
                     json_create_sanitized_string(gl->version), "software", gl->is_software,
                     "max_side", gl->max_dimension);
}

static json_t *describe_output(const struct output *output) {
    return json_pack("{so ss ss ss#}", "device",
                     json_create_sanitized_string(output->pipe->device->path), "connector",
                     output->pipe->name.text, "mode", mode_get_name(&output->mode).text, "format",
                     (const char *)&output->buffer_layout.format, 4);
}

static bool init_renderer(json_t *info, struct device *device, struct error *error) {
    if (!device->gl && !device_init_gl(device, error))
        return false;
    if (json_is_null(json_object_get(info, "renderer")))
        json_object_set_new(info, "renderer", describe_renderer(device->gl));
    return true;
}

static void probe_output(json_t *info, struct selected_connector entry, bool has_siblings) {
    struct error error = {};
    struct output *output = init_renderer(info, entry.device, &error)
                                ? output_create(entry.device, entry.connector, &error)
                                : nullptr;
    if (output)
        output->has_siblings = has_siblings;
    if (output && output_choose_mode(output, &error))
        json_array_append_new(json_object_get(info, "outputs"), describe_output(output));
    else
        add_problem(info, &error);
}

// Does what a run does before its modeset.
static void probe_outputs(json_t *info, const struct config *config) {
    struct device_context context = {.config = config};
    struct device_list devices = TAILQ_HEAD_INITIALIZER(devices);
    struct selection selection;
    struct error error = {};
    if (!select_connectors(&devices, &context, config->device, &config->connectors, &selection,
                           &error))
        init_renderer(info, device_create(&devices, &context, nullptr, &error), &error);
    for (int i = 0; i < selection.count; i++)
        probe_output(info, selection.entries[i], selection.count > 1);
    json_object_set(info, "choice",
                    json_array_get(json_object_get(info, "outputs"), 0) ?: json_null());
    add_problem(info, &selection.error);
    add_problem(info, &error);
    while (!TAILQ_EMPTY(&devices))
        device_destroy(&devices, TAILQ_FIRST(&devices));
}

struct input_list {
    json_t *devices;
    struct error error;
};

static void add_input_device(void *data, struct input_device_info device) {
    struct input_list *list = data;
    if (access(device.node, R_OK | W_OK) != 0)
        error_set_permission_denied(&list->error, device.node);
    json_array_append_new(list->devices,
                          json_pack("{so so ss}", "path", json_create_sanitized_string(device.node),
                                    "name", json_create_sanitized_string(device.name), "kind",
                                    device.kind));
}

// docs/usage.md lists the keys.
static json_t *collect_system_info(const struct config *config) {
    json_t *info = json_pack("{ss s[] sn s[] sn s[] s[]}", "version", KMSTRI_VERSION, "cards",
                             "choice", "outputs", "renderer", "input", "obstacles");
    glob_t paths = kms_list_device_paths(config->device);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        json_array_append_new(json_object_get(info, "cards"),
                              info_describe_device(paths.gl_pathv[i]));
    globfree(&paths);
    probe_outputs(info, config);

    struct error render_node_error = {};
    gl_count_accessible_render_nodes(&render_node_error);
    add_problem(info, &render_node_error);

    struct input_list list = {.devices = json_object_get(info, "input")};
    enumerate_input_devices(add_input_device, &list, &list.error);
    add_problem(info, &list.error);
    return info;
}

static void print_system_info(const json_t *info) {
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(info, "cards"), index, item)
        info_print_device(item);
    json_array_foreach (json_object_get(info, "outputs"), index, item)
        printf("Output    %s on %s at %s, format %s\n", info_get_string(item, "connector"),
               info_get_string(item, "device"), info_get_string(item, "mode"),
               info_get_string(item, "format"));
    item = json_object_get(info, "renderer");
    if (json_is_object(item))
        printf("Renderer  %s, %s%s\n", info_get_string(item, "name"),
               info_get_string(item, "version"),
               json_is_true(json_object_get(item, "software")) ? " (software rendering)" : "");
    json_array_foreach (json_object_get(info, "input"), index, item) {
        printf("Input     %s (%s)", info_get_string(item, "path"), info_get_string(item, "kind"));
        info_print_line(": ", info_get_string(item, "name"));
    }
    json_array_foreach (json_object_get(info, "obstacles"), index, item)
        info_print_line("Problem   ", json_string_value(item));
    if (index == 0)
        puts("No problems found.");
}

int run_info(const struct config *config) {
    struct path_option output = {"--json", config->json, "json"};
    struct error error = {};
    if (!path_check_outputs(&output, 1, nullptr, 0, &error))
        return report_failure(&error, EXIT_USAGE);
    struct atomic_file file = {};
    if (config->json && !atomic_file_open(&file, config->json, &error))
        return report_failure(&error, EXIT_FAILURE);
    json_t *info = collect_system_info(config);
    if (!path_is_stdout(config->json))
        print_system_info(info);
    if (file.stream) {
        json_dumpf(info, file.stream, JSON_INDENT(2));
        fputc('\n', file.stream);
    }
    json_decref(info);
    if (file.stream && !atomic_file_commit(&file, &error))
        return report_failure(&error, EXIT_FAILURE);
    return EXIT_SUCCESS;
}

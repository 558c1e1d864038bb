#include "app/selection.h"

#include "kms/master.h"
#include "util/log.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

struct search {
    const struct string_list *names;
    struct selection *selection;
    bool is_seen[MAX_LIST_LENGTH]; // by index in `names`
    char connector_names[512];     // all that were seen, for the error message
    struct error error;            // the most specific so far
};

// By device number, because --device may be a link.
static struct device *find_or_open_device(struct device_list *devices,
                                          const struct device_context *context, const char *path,
                                          struct error *error) {
    struct stat status = {};
    stat(path, &status);
    struct device *device;
    TAILQ_FOREACH (device, devices, link) {
        if (device->kms->devnum == status.st_rdev)
            return device;
    }
    return device_create(devices, context, path, error);
}

static void consider_connector(struct search *search, struct device *device,
                               const drmModeConnector *connector) {
    struct connector_name name = connector_get_name(connector);
    string_append(search->connector_names, sizeof search->connector_names, "%s%s",
                  *search->connector_names ? ", " : "", name.text);
    enum connection_rank rank = connector_get_rank(connector);
    log_debug("%s on %s: %d modes, %s", name.text, device->kms->path, connector->count_modes,
              (const char *[]){"not usable", "unknown connection", "connected"}[rank]);
    int name_index = string_list_find(search->names, name.text);
    if (name_index >= 0)
        search->is_seen[name_index] = true;
    else if (search->names->count > 0)
        return;
    struct error error = {};
    if (rank == RANK_UNUSABLE) {
        error_set(&error, ERROR_DISCONNECTED,
                  "no display is connected to %s; connect one and switch it on (--kiosk waits "
                  "for that)",
                  name_index >= 0 ? name.text : device->kms->path);
    } else if (!kms_device_is_master(device->kms)) {
        // Without root, this descriptor can never become master, so the backend closes it.
        kms_describe_busy_master(device->kms, &error);
    } else if (search->selection->count < MAX_OUTPUTS) {
        search->selection->entries[search->selection->count++] =
            (struct selected_connector){device, connector};
    }
    error_merge(&search->error, &error);
}

// Device numbers depend on the order in which drivers load, so the order does not use them.
static int compare_entries(const void *left, const void *right, void *data) {
    const struct string_list *names = data;
    const drmModeConnector *a = ((const struct selected_connector *)left)->connector;
    const drmModeConnector *b = ((const struct selected_connector *)right)->connector;
    struct connector_name a_name = connector_get_name(a), b_name = connector_get_name(b);
    if (names->count > 0)
        return string_list_find(names, a_name.text) - string_list_find(names, b_name.text);
    return ((int)connector_get_rank(b) - (int)connector_get_rank(a))
               ?: strverscmp(a_name.text, b_name.text);
}

// A connector of unknown status, such as composite, is used only if no other is connected.
static void limit_default_selection(struct selection *selection, const struct config *config) {
    int count = 1;
    while (count < selection->count && config->command != COMMAND_BENCH &&
           connector_get_rank(selection->entries[count].connector) == RANK_CONNECTED)
        count++;
    selection->count = MIN(count, selection->count);
}

static void describe_unknown_name(const struct search *search, struct error *error) {
    for (int i = 0; i < search->names->count && *search->connector_names; i++)
        if (!search->is_seen[i])
            error_set(error, ERROR_NOT_FOUND,
                      "unknown connector \"%s\"; --connector accepts one of: %s",
                      search->names->items[i], search->connector_names);
}

static void describe_missing_device(const char *device_path, struct error *error) {
    glob_t paths = kms_list_device_paths(nullptr);
    if (device_path && paths.gl_pathc > 0) {
        error_set(error, ERROR_NOT_FOUND, "%s; --device accepts one of:", error->message);
        for (size_t i = 0; i < paths.gl_pathc; i++)
            error_append(error, " %s", paths.gl_pathv[i]);
    } else {
        error_set(error, ERROR_NO_DEVICE,
                  "no KMS driver is loaded (%s); on a Raspberry Pi, put dtoverlay=vc4-kms-v3d in "
                  "/boot/firmware/config.txt and reboot; kmstri render and kmstri bench "
                  "--offscreen need no display",
                  error->code ? error->message : "there is no /dev/dri/card*");
    }
    globfree(&paths);
}

bool select_connectors(struct device_list *devices, const struct device_context *context,
                       const char *device_path, const struct string_list *names,
                       struct selection *selection, struct error *error) {
    *selection = (struct selection){};
    struct search search = {.names = names, .selection = selection};
    glob_t paths = kms_list_device_paths(device_path);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct error cause = {};
        struct device *device = find_or_open_device(devices, context, paths.gl_pathv[i], &cause);
        error_merge(&search.error, &cause);
        if (!device) {
            log_debug("skipping a device: %s", cause.message);
            continue;
        }
        kms_device_read_connectors(device->kms);
        for (int index = 0; index < device->kms->connector_count; index++)
            consider_connector(&search, device, device->kms->connectors[index]);
    }
    globfree(&paths);
    qsort_r(selection->entries, selection->count, sizeof *selection->entries, compare_entries,
            (void *)names);
    if (names->count == 0)
        limit_default_selection(selection, context->config);
    if (selection->count > 0) {
        if (selection->count < names->count)
            selection->error = search.error;
        describe_unknown_name(&search, &selection->error);
        return true;
    }

    *error = search.error;
    if (error->code < ERROR_NOT_FOUND)
        describe_unknown_name(&search, error);
    if (error->code < ERROR_NOT_FOUND)
        describe_missing_device(device_path, error);
    return false;
}

const drmModeConnector *selection_find_connector(const struct selection *selection,
                                                 const struct output *output) {
    for (int i = 0; i < selection->count; i++)
        if (selection->entries[i].device == output->device &&
            selection->entries[i].connector->connector_id == output->pipe->connector.id)
            return selection->entries[i].connector;
    return nullptr;
}

bool selection_has_device(const struct selection *selection, const struct device *device) {
    for (int i = 0; i < selection->count; i++)
        if (selection->entries[i].device == device)
            return true;
    return false;
}

#include "cli/info_device.h"

#include "kms/mode.h"
#include "kms/modeline.h"
#include "kms/pipe.h"
#include "util/json_string.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xf86drm.h>

enum { LINE_WIDTH = 80 };

static json_t *describe_connector(const struct kms_device *device,
                                  const drmModeConnector *connector) {
    json_t *modes = json_array(), *modelines = json_array();
    for (int i = 0; i < connector->count_modes; i++) {
        json_array_append_new(modes, json_string(mode_get_name(&connector->modes[i]).text));
        json_array_append_new(modelines, json_string(modeline_format(&connector->modes[i]).text));
    }
    const drmModeModeInfo *preferred =
        mode_find_preferred(connector->modes, connector->count_modes);
    const char *status = connector->connection == DRM_MODE_CONNECTED      ? "connected"
                         : connector->connection == DRM_MODE_DISCONNECTED ? "disconnected"
                                                                          : "unknown";
    struct connector_name display_name = connector_get_display_name(device->fd, connector);
    return json_pack("{ss ss so? so so so? si si}", "name", connector_get_name(connector).text,
                     "status", status, "preferred",
                     preferred ? json_string(mode_get_name(preferred).text) : nullptr, "modes",
                     modes, "modelines", modelines, "display_name",
                     *display_name.text ? json_create_sanitized_string(display_name.text) : nullptr,
                     "width_mm", (int)connector->mmWidth, "height_mm", (int)connector->mmHeight);
}

static json_t *describe_modifier(uint64_t modifier) {
    char *name = drmGetFormatModifierName(modifier);
    json_t *description = name ? json_string(name) : json_sprintf("0x%" PRIx64, modifier);
    free(name);
    return description;
}

// Maps each format to its modifiers.
static json_t *describe_formats(int fd, const drmModePlane *info, const struct kms_object *plane) {
    json_t *formats = json_object();
    for (uint32_t i = 0; i < info->count_formats; i++) {
        uint64_t modifiers[MAX_MODIFIERS];
        int count = kms_plane_list_modifiers(fd, plane, info->formats[i], modifiers);
        json_t *names = json_array();
        for (int index = 0; index < count; index++)
            json_array_append_new(names, describe_modifier(modifiers[index]));
        char fourcc[5];
        snprintf(fourcc, sizeof fourcc, "%.4s", (const char *)&info->formats[i]);
        json_object_set_new(formats, fourcc, names);
    }
    return formats;
}

static void describe_primary_planes(int fd, json_t *descriptions) {
    drmModePlaneRes *planes = drmModeGetPlaneResources(fd);
    for (uint32_t i = 0; planes && i < planes->count_planes; i++) {
        struct kms_object plane;
        kms_object_init(&plane, fd, DRM_MODE_OBJECT_PLANE, planes->planes[i]);
        drmModePlane *info = drmModeGetPlane(fd, plane.id);
        if (info && kms_object_get_value(&plane, "type") == DRM_PLANE_TYPE_PRIMARY)
            json_array_append_new(descriptions, json_pack("{si so}", "id", (int)plane.id, "formats",
                                                          describe_formats(fd, info, &plane)));
        drmModeFreePlane(info);
        kms_object_finish(&plane);
    }
    drmModeFreePlaneResources(planes);
}

json_t *info_describe_device(const char *path) {
    struct error error = {};
    struct kms_device *device = kms_device_open(path, &error);
    json_t *connectors = json_array(), *planes = json_array();
    if (device) {
        kms_device_read_connectors(device);
        for (int i = 0; i < device->connector_count; i++)
            json_array_append_new(connectors, describe_connector(device, device->connectors[i]));
        describe_primary_planes(device->fd, planes);
    }
    json_t *description =
        json_pack("{so so? so? so so}", "path", json_create_sanitized_string(path), "driver",
                  device ? json_create_sanitized_string(device->driver) : nullptr, "problem",
                  device ? nullptr : json_create_sanitized_string(error.message), "connectors",
                  connectors, "primary_planes", planes);
    kms_device_close(device);
    return description;
}

const char *info_get_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

void info_print_line(const char *prefix, const char *text) {
    fputs(prefix, stdout);
    print_escaped(stdout, text);
    putchar('\n');
}

static void print_connector(const json_t *connector) {
    const char *preferred = info_get_string(connector, "preferred");
    printf("  %s: %s%s%s", info_get_string(connector, "name"), info_get_string(connector, "status"),
           preferred ? ", prefers " : "", preferred ?: "");
    int width_mm = (int)json_integer_value(json_object_get(connector, "width_mm"));
    if (width_mm)
        printf(", %dx%d mm", width_mm,
               (int)json_integer_value(json_object_get(connector, "height_mm")));
    const char *display_name = info_get_string(connector, "display_name");
    info_print_line(display_name ? ", " : "", display_name ?: "");
    size_t index;
    const json_t *mode;
    json_array_foreach (json_object_get(connector, "modes"), index, mode)
        printf("    %-17s %s\n", json_string_value(mode),
               json_string_value(json_array_get(json_object_get(connector, "modelines"), index)));
}

// Consecutive formats with the same modifiers share a line.
static void print_plane(const json_t *plane) {
    printf("  Primary plane %d:", (int)json_integer_value(json_object_get(plane, "id")));
    const char *format;
    const json_t *modifiers, *previous = nullptr, *modifier;
    int column = 0;
    json_object_foreach (json_object_get(plane, "formats"), format, modifiers) {
        if (!json_equal(modifiers, previous)) {
            column = printf("\n    %s", json_array_size(modifiers) ? "" : "implicit modifier");
            size_t index;
            json_array_foreach (modifiers, index, modifier)
                column += printf("%s%s", index ? ", " : "", json_string_value(modifier));
            column += printf(":");
        }
        if (column + 5 > LINE_WIDTH)
            column = printf("\n     ");
        column += printf(" %s", format);
        previous = modifiers;
    }
    putchar('\n');
}

void info_print_device(const json_t *device) {
    if (info_get_string(device, "problem")) {
        info_print_line("Device    ", info_get_string(device, "problem"));
        return;
    }
    printf("Device    %s (%s)\n", info_get_string(device, "path"),
           info_get_string(device, "driver"));
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(device, "connectors"), index, item)
        print_connector(item);
    json_array_foreach (json_object_get(device, "primary_planes"), index, item)
        print_plane(item);
}

#include "kms/atomic.h"

#include "util/alloc.h"
#include "util/log.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

void kms_object_init(struct kms_object *object, int fd, uint32_t type, uint32_t id) {
    *object = (struct kms_object){.id = id,
                                  .type_name = type == DRM_MODE_OBJECT_CONNECTOR ? "connector"
                                               : type == DRM_MODE_OBJECT_CRTC    ? "CRTC"
                                                                                 : "plane"};
    drmModeObjectProperties *list = drmModeObjectGetProperties(fd, id, type);
    if (!list)
        return;
    object->properties = xcalloc(list->count_props, sizeof *object->properties);
    for (uint32_t i = 0; i < list->count_props; i++) {
        drmModePropertyRes *info = drmModeGetProperty(fd, list->props[i]);
        if (info)
            object->properties[object->property_count++] =
                (struct kms_property){info, list->prop_values[i]};
    }
    drmModeFreeObjectProperties(list);
}

void kms_object_finish(struct kms_object *object) {
    for (uint32_t i = 0; i < object->property_count; i++)
        drmModeFreeProperty(object->properties[i].info);
    free(object->properties);
    *object = (struct kms_object){};
}

const struct kms_property *kms_object_find_property(const struct kms_object *object,
                                                    const char *name) {
    for (uint32_t i = 0; i < object->property_count; i++)
        if (strcmp(object->properties[i].info->name, name) == 0)
            return &object->properties[i];
    return nullptr;
}

uint64_t kms_object_get_value(const struct kms_object *object, const char *name) {
    const struct kms_property *property = kms_object_find_property(object, name);
    return property ? property->value : 0;
}

struct atomic_request atomic_begin(struct kms_device *device, uint32_t flags, struct error *error) {
    return (struct atomic_request){.device = device,
                                   .properties = check_allocation(drmModeAtomicAlloc()),
                                   .flags = flags,
                                   .error = error};
}

void atomic_add_property(struct atomic_request *request, const struct kms_object *object,
                         const char *name, uint64_t value) {
    if (request->has_failed)
        return;
    const struct kms_property *property = kms_object_find_property(object, name);
    if (!property) {
        error_set(request->error, ERROR_UNSUPPORTED, "%s %u has no property \"%s\"",
                  object->type_name, object->id, name);
        request->has_failed = true;
        return;
    }
    if (request->flags & DRM_MODE_ATOMIC_ALLOW_MODESET &&
        !(request->flags & DRM_MODE_ATOMIC_TEST_ONLY))
        log_debug("modeset: %s %u: %s = %" PRIu64, object->type_name, object->id, name, value);
    if (drmModeAtomicAddProperty(request->properties, object->id, property->info->prop_id, value) <
        0)
        log_fatal("out of memory");
}

void atomic_add_optional_property(struct atomic_request *request, const struct kms_object *object,
                                  const char *name, uint64_t value) {
    if (kms_object_find_property(object, name))
        atomic_add_property(request, object, name, value);
}

void atomic_add_blob(struct atomic_request *request, const struct kms_object *object,
                     const char *name, const void *data, size_t size) {
    uint32_t id;
    if (request->has_failed)
        return;
    if (drmModeCreatePropertyBlob(request->device->fd, data, size, &id) != 0) {
        error_set(request->error, ERROR_UNSUPPORTED, "cannot create the %s blob: %m", name);
        request->has_failed = true;
        return;
    }
    request->blob_ids[request->blob_count++] = id;
    atomic_add_property(request, object, name, id);
}

bool atomic_commit(struct atomic_request *request) {
    struct kms_device *device = request->device;
    if (!request->has_failed &&
        drmModeAtomicCommit(device->fd, request->properties, request->flags, device) != 0) {
        error_set(request->error, errno == EBUSY ? ERROR_COMMIT_BUSY : ERROR_UNSUPPORTED, "%m");
        request->has_failed = true;
    }
    // The kernel keeps its own reference to a blob that it uses.
    for (int i = 0; i < request->blob_count; i++)
        drmModeDestroyPropertyBlob(device->fd, request->blob_ids[i]);
    drmModeAtomicFree(request->properties);
    return !request->has_failed;
}

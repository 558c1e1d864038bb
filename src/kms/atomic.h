// KMS objects with their properties by name, and atomic requests that set those properties.
#pragma once

#include "kms/device.h"

// A connector, CRTC or plane. The values are those at the time of kms_object_init.
struct kms_object {
    const char *type_name;
    uint32_t id;
    uint32_t property_count;
    struct kms_property {
        drmModePropertyRes *info;
        uint64_t value;
    } *properties;
};

// `type` is a DRM_MODE_OBJECT_ constant. An object that cannot be read has no properties.
void kms_object_init(struct kms_object *object, int fd, uint32_t type, uint32_t id);
void kms_object_finish(struct kms_object *object);

// nullptr if the object has no such property.
const struct kms_property *kms_object_find_property(const struct kms_object *object,
                                                    const char *name);
// 0 if the object has no such property.
uint64_t kms_object_get_value(const struct kms_object *object, const char *name);

enum { ATOMIC_MAX_BLOBS = 16 };

// Keeps its first error, so that a list of properties needs only one check, at the commit.
struct atomic_request {
    struct kms_device *device;
    drmModeAtomicReq *properties;
    uint32_t flags; // DRM_MODE_ATOMIC_ and DRM_MODE_PAGE_FLIP_ flags
    uint32_t blob_ids[ATOMIC_MAX_BLOBS];
    int blob_count;
    bool has_failed;
    struct error *error;
};

struct atomic_request atomic_begin(struct kms_device *device, uint32_t flags, struct error *error);
void atomic_add_property(struct atomic_request *request, const struct kms_object *object,
                         const char *name, uint64_t value);
// For properties that not every driver has.
void atomic_add_optional_property(struct atomic_request *request, const struct kms_object *object,
                                  const char *name, uint64_t value);
void atomic_add_blob(struct atomic_request *request, const struct kms_object *object,
                     const char *name, const void *data, size_t size);

// Commits and frees the request. The kernel applies all of its properties or none.
bool atomic_commit(struct atomic_request *request);

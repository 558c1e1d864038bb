#include "kms/connector.h"

#include "kms/atomic.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

struct connector_name connector_get_name(const drmModeConnector *connector) {
    struct connector_name name;
    snprintf(name.text, sizeof name.text, "%s-%u",
             drmModeGetConnectorTypeName(connector->connector_type) ?: "Unknown",
             connector->connector_type_id);
    return name;
}

bool connector_matches_name(const drmModeConnector *connector, const char *name) {
    return !name || strcasecmp(name, connector_get_name(connector).text) == 0;
}

enum connection_rank connector_get_rank(const drmModeConnector *connector) {
    if (connector->count_modes == 0 || connector->connection == DRM_MODE_DISCONNECTED)
        return RANK_UNUSABLE;
    return connector->connection == DRM_MODE_CONNECTED ? RANK_CONNECTED : RANK_UNKNOWN;
}

bool connector_is_built_in(const drmModeConnector *connector) {
    uint32_t type = connector->connector_type;
    return type == DRM_MODE_CONNECTOR_DSI || type == DRM_MODE_CONNECTOR_DPI ||
           type == DRM_MODE_CONNECTOR_SPI || type == DRM_MODE_CONNECTOR_LVDS ||
           type == DRM_MODE_CONNECTOR_eDP;
}

// Returns the blob's ID, 0 if there is no EDID, or -1 if there is no such property.
static int64_t get_edid_id(int fd, const drmModeConnector *connector) {
    struct kms_object object;
    kms_object_init(&object, fd, DRM_MODE_OBJECT_CONNECTOR, connector->connector_id);
    const struct kms_property *property = kms_object_find_property(&object, "EDID");
    int64_t id = property ? (int64_t)property->value : -1;
    kms_object_finish(&object);
    return id;
}

bool connector_lacks_edid(int fd, const drmModeConnector *connector) {
    return connector->connection == DRM_MODE_CONNECTED && !connector_is_built_in(connector) &&
           get_edid_id(fd, connector) == 0;
}

struct connector_name connector_get_display_name(int fd, const drmModeConnector *connector) {
    enum { FIRST_DESCRIPTOR = 54, DESCRIPTOR_SIZE = 18, BLOCK_SIZE = 128, NAME_LENGTH = 13 };
    static const char NAME_HEADER[] = {0, 0, 0, '\xfc', 0};
    struct connector_name name = {};
    drmModePropertyBlobRes *edid = drmModeGetPropertyBlob(fd, (uint32_t)get_edid_id(fd, connector));
    for (int offset = FIRST_DESCRIPTOR;
         edid && edid->length >= BLOCK_SIZE && offset + DESCRIPTOR_SIZE < BLOCK_SIZE;
         offset += DESCRIPTOR_SIZE) {
        const char *descriptor = (const char *)edid->data + offset;
        if (memcmp(descriptor, NAME_HEADER, sizeof NAME_HEADER) == 0)
            memcpy(name.text, descriptor + sizeof NAME_HEADER, NAME_LENGTH);
    }
    drmModeFreePropertyBlob(edid);
    name.text[strcspn(name.text, "\n")] = '\0';
    return name;
}

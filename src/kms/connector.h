// A connector is a display's socket, such as HDMI-A-1, with the modes that the display lists.
#pragma once

#include <xf86drmMode.h>

struct connector_name {
    char text[32]; // the kernel's, such as HDMI-A-1
};

struct connector_name connector_get_name(const drmModeConnector *connector);

// Returns true if `name` is nullptr or equals the connector name, ignoring case.
bool connector_matches_name(const drmModeConnector *connector, const char *name);

// In increasing order of preference. Composite video cannot detect a display, so it is unknown.
enum connection_rank { RANK_UNUSABLE, RANK_UNKNOWN, RANK_CONNECTED };

enum connection_rank connector_get_rank(const drmModeConnector *connector);

// A panel inside the case, which a touchscreen most likely belongs to.
bool connector_is_built_in(const drmModeConnector *connector);

// Whether it should have an EDID and has none, so that its modes are the kernel's fallback list.
bool connector_lacks_edid(int fd, const drmModeConnector *connector);

// The product name in the EDID; empty if there is none.
struct connector_name connector_get_display_name(int fd, const drmModeConnector *connector);

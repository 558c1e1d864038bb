// The Raspberry Pi firmware's throttling flags, as `vcgencmd get_throttled` reads them.
#pragma once

// The current state. The firmware's latched bits are useless, because a driver clears them.
enum {
    THROTTLE_UNKNOWN = -1,
    THROTTLE_UNDER_VOLTAGE = 1,
    THROTTLE_FREQUENCY_CAPPED = 2,
    THROTTLE_ACTIVE = 4,
    THROTTLE_SOFT_TEMPERATURE_LIMIT = 8,
};

// `root` is the prefix of /dev.
int firmware_read_throttle_flags(const char *root);

// The service manager's notification protocol, as in sd_notify(3): one datagram per message.
#pragma once

#include "util/macros.h"

// Whether a service manager set NOTIFY_SOCKET. If not, notify_send does nothing.
bool notify_is_enabled(void);
PRINTF_FORMAT(1) void notify_send(const char *format, ...);

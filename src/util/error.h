// The one error type. A function that can fail takes a `struct error *` last, and returns false or
// nullptr after setting it. Only app/, bench/ and cli/ log errors or decide to retry.
#pragma once

#include "util/macros.h"

// In increasing order of specificity, which error_merge uses.
enum error_code {
    ERROR_NONE,
    ERROR_NO_DEVICE,    // no KMS driver is loaded
    ERROR_NOT_FOUND,    // --device or --connector names something that does not exist
    ERROR_DISCONNECTED, // no display is connected
    ERROR_UNSUPPORTED,  // the driver rejected the configuration
    ERROR_PERMISSION,
    ERROR_MASTER_BUSY, // another process is DRM master
    ERROR_COMMIT_BUSY, // EBUSY: the previous commit is still pending
    ERROR_FAILED,      // anything else; a retry would not help
};

enum { ERROR_MESSAGE_CAPACITY = 2048 };

// All zero means no error.
struct error {
    enum error_code code;
    // The operation, the object and the cause; then "; " and the fix. Control characters are
    // escaped, except for the newlines that error_add_line inserts.
    char message[ERROR_MESSAGE_CAPACITY];
};

// Replaces the error. The arguments may point into its message. Returns false.
PRINTF_FORMAT(3) bool error_set(struct error *error, enum error_code code, const char *format, ...);
// The same, with ERROR_FAILED.
PRINTF_FORMAT(2) bool error_fail(struct error *error, const char *format, ...);
// Adds a further diagnostic, or sets the first with ERROR_FAILED. Returns false.
PRINTF_FORMAT(2) bool error_add_line(struct error *error, const char *format, ...);
// Continues the last line.
PRINTF_FORMAT(2) void error_append(struct error *error, const char *format, ...);

// Keeps the more specific of the two in `error`, or the earlier if they are equal.
void error_merge(struct error *error, const struct error *other);

// Sets ERROR_PERMISSION for a device node, naming the group that owns it. Returns false.
bool error_set_permission_denied(struct error *error, const char *node_path);

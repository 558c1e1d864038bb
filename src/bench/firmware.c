#include "bench/firmware.h"

#include "util/macros.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define IOCTL_MAILBOX_PROPERTY _IOWR(100, 0, char *)
enum { TAG_GENERAL_COMMAND = 0x00030080, TEXT_CAPACITY = 1024 };

struct mailbox_message {
    uint32_t size, request_code;
    uint32_t tag, buffer_size, request_size;
    uint32_t status;
    char text[TEXT_CAPACITY]; // the command, and then the reply
    uint32_t end_tag;
};

static int query_device(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return THROTTLE_UNKNOWN;
    struct mailbox_message message = {.size = sizeof message,
                                      .tag = TAG_GENERAL_COMMAND,
                                      .buffer_size = TEXT_CAPACITY,
                                      .text = "get_throttled"};
    static const char prefix[] = "throttled=";
    bool has_reply = ioctl(fd, IOCTL_MAILBOX_PROPERTY, &message) == 0 && message.status == 0 &&
                     strncmp(message.text, prefix, strlen(prefix)) == 0;
    close(fd);
    return has_reply ? (int)(strtoul(message.text + strlen(prefix), nullptr, 16) & 0xf)
                     : THROTTLE_UNKNOWN;
}

// Raspberry Pi OS 13 grants group video the first node, and 12 the second.
int firmware_read_throttle_flags(const char *root) {
    static const char *const nodes[] = {"vcio_gencmd", "vcio"};
    int flags = THROTTLE_UNKNOWN;
    for (size_t i = 0; i < ARRAY_LENGTH(nodes) && flags == THROTTLE_UNKNOWN; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/dev/%s", root, nodes[i]);
        flags = query_device(path);
    }
    return flags;
}

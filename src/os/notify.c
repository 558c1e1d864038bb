#include "os/notify.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

bool notify_is_enabled(void) {
    return getenv("NOTIFY_SOCKET") != nullptr;
}

void notify_send(const char *format, ...) {
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!path || strlen(path) >= sizeof address.sun_path)
        return;
    size_t path_length = strlen(path);
    memcpy(address.sun_path, path, path_length + 1);
    if (*path == '@') // the abstract namespace
        address.sun_path[0] = '\0';

    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return;
    sendto(fd, message, strlen(message), 0, (struct sockaddr *)&address,
           offsetof(struct sockaddr_un, sun_path) + path_length);
    close(fd);
}

#include "os/vt.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int vt_open_active_file(void) {
    return open("/sys/class/tty/tty0/active", O_RDONLY | O_CLOEXEC);
}

int vt_get_active(int fd) {
    char name[16] = "";
    if (pread(fd, name, sizeof name - 1, 0) <= 0)
        return 0;
    return (int)strtol(name + strlen("tty"), nullptr, 10);
}

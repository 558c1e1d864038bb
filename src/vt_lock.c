// kmstri-vt-lock, the kiosk's only code that runs as root. An evdev grab ends with its process, so
// this disables the console's keyboard from the service's start to its stop, across restarts.
#include <errno.h>
#include <fcntl.h>
#include <linux/kd.h>
#include <linux/vt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

// Above the VTs on which logind starts a getty, and whose keyboard mode console-setup resets.
#define KIOSK_TTY "/dev/tty13"
enum { KIOSK_VT = 13, LOGIN_VT = 1 };

static int check_result(int result, const char *operation) {
    if (result < 0) {
        fprintf(stderr, "kmstri-vt-lock: %s failed: %s\n", operation, strerror(errno));
        exit(EXIT_FAILURE);
    }
    return result;
}

#define CHECK_IOCTL(fd, request, value) check_result(ioctl(fd, request, value), #request)

static int open_tty(const char *path) {
    return check_result(open(path, O_RDWR | O_NOCTTY), path);
}

static void activate_vt(int vt) {
    int fd = open_tty("/dev/tty0");
    CHECK_IOCTL(fd, VT_UNLOCKSWITCH, 0);
    // The kernel ignores a switch away from a VT that a splash screen left in KD_GRAPHICS.
    CHECK_IOCTL(fd, KDSETMODE, KD_TEXT);
    CHECK_IOCTL(fd, VT_ACTIVATE, vt);
    CHECK_IOCTL(fd, VT_WAITACTIVE, vt);
}

static void lock_console(void) {
    int fd = open_tty(KIOSK_TTY);
    // K_OFF also disables Alt+Fn and Ctrl+Alt+Delete.
    CHECK_IOCTL(fd, KDSKBMODE, K_OFF);
    check_result(dprintf(fd, "\033[2J\033[?25l"), "clearing the screen and hiding the cursor");
    activate_vt(KIOSK_VT);
    CHECK_IOCTL(fd, VT_LOCKSWITCH, 0);
}

static void unlock_console(void) {
    CHECK_IOCTL(open_tty(KIOSK_TTY), KDSKBMODE, K_UNICODE);
    activate_vt(LOGIN_VT);
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "lock") == 0) {
        lock_console();
    } else if (argc == 2 && strcmp(argv[1], "unlock") == 0) {
        unlock_console();
    } else {
        fputs("usage: kmstri-vt-lock lock|unlock\n", stderr);
        return 2;
    }
    return EXIT_SUCCESS;
}

#include "kms/console.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/fb.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Setting an fbdev's own parameters again makes it commit its whole KMS state.
static void reapply_fbdev(const char *path) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return;
    struct fb_var_screeninfo screen;
    if (ioctl(fd, FBIOGET_VSCREENINFO, &screen) == 0) {
        screen.activate = FB_ACTIVATE_NOW | FB_ACTIVATE_FORCE;
        ioctl(fd, FBIOPUT_VSCREENINFO, &screen);
    }
    close(fd);
}

void kms_restore_console(void) {
    glob_t paths = {};
    glob("/dev/fb[0-9]*", 0, nullptr, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        reapply_fbdev(paths.gl_pathv[i]);
    globfree(&paths);
}

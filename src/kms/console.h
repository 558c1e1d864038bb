// The kernel's framebuffer console.
#pragma once

// Restores the console on every display. The kernel does so by itself only when a device's last
// descriptor closes, which another process can delay indefinitely. No effect under a DRM master.
void kms_restore_console(void);

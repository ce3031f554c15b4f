// Preloaded into a subject, it makes each sync DELAY_MS slower, as on an SD card.
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
  usleep(DELAY_MS * 1000);
  return syscall(SYS_fsync, file);
}

/* Preloaded into brain, it brings about a fault from outside.
 *
 *   FAULT=kill    the process dies at a write, half of which reaches the file
 *   FAULT=full    from that write on, the disk has no room
 *   FAULT=denied  from that write on, nothing may be changed
 *   FAULT_AT      which write, from 1, counting those of all threads under the folder FAULT_UNDER
 *   FAULT_TALLY   a file that gets one byte for each write
 *   FAULT_CLOCK   seconds to add to the time of day
 *
 * It also gives up root's right to ignore permissions. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const char *fault, *under;
static long at, clock_shift, tally = -1;
static atomic_long writes;

static long number(const char *name) { return getenv(name) ? atol(getenv(name)) : 0; }

__attribute__((constructor)) static void start(void) {
    if (strcmp(program_invocation_short_name, "brain")) return;
    fault = getenv("FAULT"), under = getenv("FAULT_UNDER");
    at = number("FAULT_AT"), clock_shift = number("FAULT_CLOCK");
    if (getenv("FAULT_TALLY"))
        tally = syscall(SYS_openat, AT_FDCWD, getenv("FAULT_TALLY"), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0644);
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0}};
    syscall(SYS_capset, &header, none);
}

/* The number of this write, or 0 if it is not one to disturb. */
static long count(int fd, const char *path) {
    char link[32], target[PATH_MAX] = "";
    if (!fault) return 0;
    if (path[0] != '/') {
        fd == AT_FDCWD ? sprintf(link, "/proc/self/cwd") : sprintf(link, "/proc/self/fd/%d", fd);
        if (readlink(link, target, sizeof target - 1) < 0) return 0;
        path = target;
    }
    if (strncmp(path, under, strlen(under))) return 0;
    syscall(SYS_write, tally, ".", 1);
    return ++writes;
}

static bool strikes(long write, bool needs_room) {
    if (!write || write < at) return false;
    if (!strcmp(fault, "kill")) kill(getpid(), SIGKILL);
    errno = strcmp(fault, "full") ? EACCES : ENOSPC;
    return needs_room || errno == EACCES;
}

#define UNLESS_STRUCK(fd, path, needs_room, ...) (strikes(count(fd, path), needs_room) ? -1 : syscall(__VA_ARGS__))

static ssize_t put(long call, int fd, const void *bytes, size_t size, off64_t offset) {
    /* SQLite grows its shared memory by one byte for each page. The first stands for them all. */
    long write = size == 1 && offset > 4095 ? 0 : count(fd, "");
    if (write && write == at && size > 1) syscall(call, fd, bytes, size / 2, offset);
    return strikes(write, true) ? -1 : syscall(call, fd, bytes, size, offset);
}

ssize_t write(int fd, const void *bytes, size_t size) { return put(SYS_write, fd, bytes, size, 0); }
ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset) { return put(SYS_pwrite64, fd, bytes, size, offset); }
int fsync(int fd) { return UNLESS_STRUCK(fd, "", true, SYS_fsync, fd); }
int fdatasync(int fd) { return fsync(fd); }
int ftruncate64(int fd, off64_t size) { return UNLESS_STRUCK(fd, "", false, SYS_ftruncate, fd, size); }
int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) ? UNLESS_STRUCK(AT_FDCWD, path, true, SYS_mkdirat, AT_FDCWD, path, mode) : (errno = EEXIST, -1);
}
int unlinkat(int fd, const char *path, int flags) {
    bool is_there = !faccessat(fd, path, F_OK, AT_SYMLINK_NOFOLLOW);
    return is_there ? UNLESS_STRUCK(fd, path, false, SYS_unlinkat, fd, path, flags) : -1;
}
int unlink(const char *path) { return unlinkat(AT_FDCWD, path, 0); }
int rmdir(const char *path) { return unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }
int rename(const char *from, const char *to) {
    return UNLESS_STRUCK(AT_FDCWD, to, false, SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    bool creates = flags & O_CREAT && access(path, F_OK);
    return creates && strikes(count(AT_FDCWD, path), true) ? -1 : syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int failed = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME) time->tv_sec += clock_shift;
    return failed;
}

/*
 * Preloaded into a node, this shifts its clocks by the two numbers of seconds in the file that WALL_CLOCK_OFFSET names:
 * the wall clock by the first, and the monotonic clock by the second, which may only grow. The file is mapped, so a
 * change acts at once and costs nothing.
 *
 * libfaketime 0.9.10 will not do: on arm64 it ends each of the JVM's timed waits at once, so that idle threads spin.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* No machine has been up for this many seconds, so a later deadline is on the wall clock. */
#define LONGEST_UPTIME 500000000

/* How long a wait may go without noticing that the monotonic clock has moved. */
#define LOOK_NANOS 200000000

enum { WALL, MONOTONIC };

static int (*real_clock_gettime)(clockid_t, struct timespec *);
static const volatile int64_t *offset;

__attribute__((constructor)) static void map_offset(void) {
    const char *path = getenv("WALL_CLOCK_OFFSET");
    int file = path ? open(path, O_RDONLY) : -1;
    void *mapped = mmap(NULL, 2 * sizeof *offset, PROT_READ, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) {
        perror("WALL_CLOCK_OFFSET");
        _exit(1);
    }
    close(file);
    offset = mapped;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    if (!real_clock_gettime) {
        real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    }
    int result = real_clock_gettime(clock, now);
    if (result == 0 && offset && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)) {
        now->tv_sec += offset[WALL];
    } else if (result == 0 && offset && clock == CLOCK_MONOTONIC) {
        now->tv_sec += offset[MONOTONIC];
    }
    return result;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    struct timespec exact;
    int result = clock_gettime(CLOCK_REALTIME, &exact);
    TIMESPEC_TO_TIMEVAL(now, &exact);
    return result;
}

time_t time(time_t *copy) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (copy) {
        *copy = now.tv_sec;
    }
    return now.tv_sec;
}

/* Ends early, as any wait on a condition may, so that the caller waits again by the clock as it is then. */
static int wait_briefly(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
    struct timespec real = {deadline->tv_sec - offset[MONOTONIC], deadline->tv_nsec};
    struct timespec soon;
    real_clock_gettime(CLOCK_MONOTONIC, &soon);
    soon.tv_sec += (soon.tv_nsec + LOOK_NANOS) / 1000000000;
    soon.tv_nsec = (soon.tv_nsec + LOOK_NANOS) % 1000000000;
    if (real.tv_sec < soon.tv_sec || (real.tv_sec == soon.tv_sec && real.tv_nsec <= soon.tv_nsec)) {
        return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &real);
    }
    int result = pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &soon);
    return result == ETIMEDOUT ? 0 : result;
}

/* The kernel knows only the real clocks, so a deadline on a shifted one is shifted back. */
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
    if (deadline->tv_sec < LONGEST_UPTIME) {
        return offset[MONOTONIC] ? wait_briefly(condition, mutex, deadline)
                                 : pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, deadline);
    }
    struct timespec real = {deadline->tv_sec - offset[WALL], deadline->tv_nsec};
    return pthread_cond_clockwait(condition, mutex, CLOCK_REALTIME, &real);
}

/*
 * One task of a recorded workflow, under any system: task ID
 *
 * It reads its inputs from the current folder, sleeps for its work over its node's speed, and writes its outputs.
 * What it writes depends on every byte that it read, and cannot be compressed. It is in C so that thousands of them
 * leave the machine idle. lab.py describes the files under /run/lab.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SLICE 0.25
#define WORDS 16384

static const char *id;
static char node[64];
static uint64_t block[WORDS];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void note(const char *event) {
    FILE *log = fopen("/run/lab/log", "a");
    if (!log || fprintf(log, "%.3f %s %s %s\n", now(), node, id, event) < 0 || fclose(log)) exit(2);
}

static void require(int holds, const char *name) {
    if (holds) return;
    perror(name);
    note("failed");
    exit(1);
}

static uint64_t mix(uint64_t word) {
    word = (word + 1) * 0x9e3779b97f4a7c15;
    return word ^ word >> 29;
}

static uint64_t read_file(const char *name, uint64_t sum) {
    FILE *file = fopen(name, "r");
    require(file != NULL, name);
    for (size_t bytes; (bytes = fread(block, 1, sizeof block, file)) > 0; sum = mix(sum + bytes)) {
        for (size_t byte = bytes; byte % 8; byte++) ((char *) block)[byte] = 0;
        for (size_t word = 0; 8 * word < bytes; word++) sum += block[word] * (2 * word + 1);
    }
    require(!ferror(file) && !fclose(file), name);
    return sum;
}

static void write_file(const char *name, size_t size, uint64_t sum) {
    for (const char *letter = name; *letter; letter++) sum = mix(sum + *letter);
    FILE *file = fopen(name, "w");
    require(file != NULL, name);
    for (size_t bytes; size > 0; size -= bytes) {
        bytes = size < sizeof block ? size : sizeof block;
        for (size_t word = 0; 8 * word < bytes; word++) block[word] = sum = mix(sum);
        require(fwrite(block, 1, bytes, file) == bytes, name);
    }
    require(!fclose(file), name);
}

/* One long sleep would go on while the task is frozen, or while the owner has the CPU. */
static void compute(double seconds) {
    while (seconds > 0) {
        double began = now(), slice = seconds < SLICE ? seconds : SLICE;
        usleep(slice * 1e6);
        double slept = now() - began;
        if (access("/run/lab/local/owner", F_OK) != 0) seconds -= slept > slice + 1 ? slice : slept;
    }
}

int main(int count, char **words) {
    char name[256], direction;
    double speed, work;
    size_t size;
    if (count != 2) return 2;
    id = words[1];
    FILE *file = fopen("/run/lab/local/node", "r");
    require(file && fscanf(file, "%63s %lf", node, &speed) == 2, "the node");
    snprintf(name, sizeof name, "/run/lab/tasks/%s", id);
    require((file = fopen(name, "r")) && fscanf(file, "%lf", &work) == 1, name);

    note("started");
    uint64_t sum = 0;
    while (fscanf(file, " %c", &direction) == 1 && direction == '<' && fscanf(file, "%255s", name) == 1) {
        sum = read_file(name, sum);
    }
    note("read");
    compute(work / speed);
    note("computed");
    while (fscanf(file, "%255s %zu", name, &size) == 2) write_file(name, size, sum);
    note("done");
}

/* A stand-in for libnvidia-ml.so.1, for the real binding to load. Each reading comes from the file
 * $NVML_STUB/DEVICE/FIELD, which holds numbers or text, "!N" for error N, or "hang". A missing file is
 * an unsupported reading. -DOLD_DRIVER leaves out the newer symbols. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, VERSION_MISMATCH = 25 };
enum { TEXT = 256, SYSTEM = 999, MIG_SLOTS = 7 };
typedef unsigned long long u64;
typedef uintptr_t Device; /* its number plus one, so that no handle is null */
typedef struct { unsigned pid; u64 memory; unsigned instance, compute_instance; } Process;

static int load(Device device, const char *field, char *text) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d/%s", getenv("NVML_STUB"), (int)device - 1, field);
    for (;; usleep(20000)) {
        FILE *file = fopen(path, "r");
        if (!file) return NOT_SUPPORTED;
        text[fread(text, 1, TEXT - 1, file)] = 0;
        fclose(file);
        if (strcmp(text, "hang")) return text[0] == '!' ? atoi(text + 1) : OK;
    }
}

/* The field "fault" stands in for every other field of its device. */
static int text_of(Device device, const char *field, char *text) {
    int fault = load(device, "fault", text);
    return fault != NOT_SUPPORTED && fault != OK ? fault : load(device, field, text);
}

#define SCAN(device, field, ...) \
    ({ char text[TEXT]; int status = text_of(device, field, text); if (!status) sscanf(text, __VA_ARGS__); status; })

int nvmlInitWithFlags(unsigned flags) { char text[TEXT]; return text_of(SYSTEM + 1, "count", text); }
int nvmlDeviceGetCount_v2(unsigned *count) { return SCAN(SYSTEM + 1, "count", "%u", count); }
const char *nvmlErrorString(int code) { return "stub error"; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Device *device) {
    char text[TEXT];
    return text_of(*device = index + 1, "uuid", text);
}

int nvmlDeviceGetMigDeviceHandleByIndex(Device parent, unsigned slot, Device *device) {
    char text[TEXT];
    return text_of(*device = 100 * parent + slot + 1, "memory", text) ? NOT_FOUND : OK;
}

int nvmlDeviceGetMaxMigDeviceCount(Device d, unsigned *count) { *count = MIG_SLOTS; return OK; }
int nvmlDeviceGetMigMode(Device d, unsigned *now, unsigned *next) { return SCAN(d, "mig", "%u", now); }
int nvmlDeviceGetUUID(Device d, char *uuid, unsigned size) { return SCAN(d, "uuid", "%79[^\n]", uuid); }
int nvmlDeviceGetName(Device d, char *name, unsigned size) { return SCAN(d, "name", "%63[^\n]", name); }
int nvmlDeviceGetUtilizationRates(Device d, unsigned *rates) { return SCAN(d, "utilization", "%u", rates); }
int nvmlDeviceGetPowerUsage(Device d, unsigned *power) { return SCAN(d, "milliwatts", "%u", power); }
int nvmlDeviceGetEnforcedPowerLimit(Device d, unsigned *limit) { return SCAN(d, "limit", "%u", limit); }
int nvmlDeviceGetTotalEccErrors(Device d, int type, int since, u64 *count) { return SCAN(d, "ecc", "%llu", count); }

int nvmlDeviceGetClockInfo(Device d, int type, unsigned *clock) {
    return SCAN(d, type == 1 ? "sm_clock" : "memory_clock", "%u", clock);
}

int nvmlDeviceGetMemoryInfo(Device d, u64 *memory) { return SCAN(d, "memory", "%llu %llu", memory + 2, memory); }
int nvmlDeviceGetTemperature(Device d, int sensor, unsigned *c) { return SCAN(d, "temperature", "%u", c); }
int nvmlDeviceGetCurrentClocksThrottleReasons(Device d, u64 *bits) { return SCAN(d, "reasons", "%llu", bits); }

/* The file holds pairs of a process id and its bytes. */
int nvmlDeviceGetComputeRunningProcesses_v2(Device d, unsigned *count, Process *processes) {
    char text[TEXT];
    int status = text_of(d, "processes", text), length;
    unsigned room = *count;
    Process each = {0};
    if (status) return status;
    *count = 0;
    for (char *rest = text; sscanf(rest, "%u %llu%n", &each.pid, &each.memory, &length) == 2; rest += length)
        if (++*count <= room) processes[*count - 1] = each;
    return *count > room ? INSUFFICIENT_SIZE : OK;
}

#ifndef OLD_DRIVER
int nvmlDeviceGetMemoryInfo_v2(Device d, u64 *memory) {
    if (*(unsigned *)memory != 0x02000028) return VERSION_MISMATCH;
    return SCAN(d, "memory", "%llu %llu", memory + 4, memory + 1);
}

int nvmlDeviceGetTemperatureV(Device d, unsigned *reading) { return SCAN(d, "temperature", "%u", reading + 2); }
int nvmlDeviceGetCurrentClocksEventReasons(Device d, u64 *bits) { return SCAN(d, "reasons", "%llu", bits); }

int nvmlDeviceGetComputeRunningProcesses_v3(Device d, unsigned *count, Process *processes) {
    return nvmlDeviceGetComputeRunningProcesses_v2(d, count, processes);
}
#endif

/* Heat spreads into a square plate from its top edge. Each rank owns a band of rows and trades its edges with its
 * neighbours at every step. Plain MPI: nothing here knows of Dandori.
 *
 *     heat SIZE STEPS PICTURE.pgm
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate(size_t count, size_t each) {
    void *memory = calloc(count, each);
    if (memory == NULL) {
        fprintf(stderr, "heat: out of memory\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return memory;
}

static int first_row(int rank, int ranks, int size) { return (int)((long)size * rank / ranks); }

/* Collects the bands at rank 0, which writes them as a grey picture. */
static void save(const double *band, int size, int rank, int ranks, const char *name) {
    int *starts = allocate(ranks, sizeof(int)), *counts = allocate(ranks, sizeof(int));
    for (int other = 0; other < ranks; other++) {
        starts[other] = first_row(other, ranks, size) * size;
        counts[other] = first_row(other + 1, ranks, size) * size - starts[other];
    }
    unsigned char *own = allocate(counts[rank], 1), *all = rank == 0 ? allocate(size, size) : NULL;
    for (int i = 0; i < counts[rank]; i++) own[i] = (unsigned char)(255 * band[i]);
    MPI_Gatherv(own, counts[rank], MPI_BYTE, all, counts, starts, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        FILE *file = fopen(name, "wb");
        if (file == NULL || fprintf(file, "P5 %d %d 255\n", size, size) < 0 ||
            fwrite(all, size, size, file) != (size_t)size || fclose(file) != 0) {
            perror(name);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
    free(starts), free(counts), free(own), free(all);
}

int main(int argc, char **argv) {
    int rank, ranks, length;
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Get_processor_name(host, &length);
    int size = argc == 4 ? atoi(argv[1]) : 0, steps = argc == 4 ? atoi(argv[2]) : 0;
    if (size < ranks || size > 40000 || steps < 1) {
        if (rank == 0) fprintf(stderr, "usage: heat SIZE STEPS PICTURE.pgm, with SIZE from %d to 40000\n", ranks);
        MPI_Finalize();
        return 2;
    }
    int rows = first_row(rank + 1, ranks, size) - first_row(rank, ranks, size);
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    printf("rank %d of %d on %s has %d rows\n", rank, ranks, host, rows);

    /* Rows 0 and rows + 1 are copies of the neighbours' edges, or the plate's own. */
    double *now = allocate((size_t)(rows + 2) * size, sizeof(double));
    double *next = allocate((size_t)(rows + 2) * size, sizeof(double));
    for (int x = 0; rank == 0 && x < size; x++) now[x] = next[x] = 1;
    for (int step = 0; step < steps; step++) {
        MPI_Sendrecv(now + size, size, MPI_DOUBLE, above, 0, now + (rows + 1) * size, size, MPI_DOUBLE, below, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(now + rows * size, size, MPI_DOUBLE, below, 1, now, size, MPI_DOUBLE, above, 1, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        for (int y = 1; y <= rows; y++)
            for (int i = y * size + 1; i < (y + 1) * size - 1; i++)
                next[i] = (now[i - 1] + now[i + 1] + now[i - size] + now[i + size]) / 4;
        double *swap = now;
        now = next, next = swap;
    }
    save(now + size, size, rank, ranks, argv[3]);
    free(now), free(next);
    MPI_Finalize();
    return 0;
}

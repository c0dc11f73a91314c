/* Each process prints its node, and how many processes it has heard of. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    int one = 1, all;
    MPI_Init(&count, &words);
    MPI_Allreduce(&one, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%s:%d\n", getenv("SLURMD_NODENAME"), all);
    return MPI_Finalize();
}

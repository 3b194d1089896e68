"""A model of the cluster GEMM's launch, block by block, that shares nothing with the guards."""

from dataclasses import dataclass

from hypothesis import strategies as st


def cdiv(a, b):
    return (a + b - 1) // b


@dataclass(frozen=True)
class Tiling:
    TLE_REMOTE_BM: int = 64
    TLE_REMOTE_BN: int = 256
    TLE_REMOTE_BK: int = 64
    TLE_CLUSTER_SIZE: int = 2

    def clusters(self, M, N):
        return cdiv(M, self.TLE_REMOTE_BM) * self.clusters_per_row(N)

    def clusters_per_row(self, N):
        return cdiv(cdiv(N, self.TLE_REMOTE_BN), self.TLE_CLUSTER_SIZE)

    def is_ragged(self, M, N, K):
        """When an affected tree turns its masks on."""
        return bool(M % self.TLE_REMOTE_BM or N % self.TLE_REMOTE_BN or K % self.TLE_REMOTE_BK)

    def reaches_outside(self, M, N, K, clusters, masked):
        """Whether any block of the launch touches a row, column or term that does not exist."""
        if masked:
            return False
        for block in range(clusters * self.TLE_CLUSTER_SIZE):
            cluster, rank = divmod(block, self.TLE_CLUSTER_SIZE)
            row, group = divmod(cluster, self.clusters_per_row(N))
            column = group * self.TLE_CLUSTER_SIZE + rank
            if (row + 1) * self.TLE_REMOTE_BM > M or (column + 1) * self.TLE_REMOTE_BN > N:
                return True
        return cdiv(K, self.TLE_REMOTE_BK) * self.TLE_REMOTE_BK > K


def offsets_wrap(M, N, K, out_strides):
    """Whether int32 arithmetic misplaces a corner of a, b or c."""
    matrices = (M, K, (K, 1)), (K, N, (N, 1)), (M, N, out_strides)
    corners = [
        row * down + column * across
        for rows, columns, (down, across) in matrices
        for row in (0, rows - 1)
        for column in (0, columns - 1)
    ]
    return any((offset + 2**31) % 2**32 - 2**31 != offset for offset in corners)


def extents(tile, most):
    """Sizes of one to `most` tiles, whole more often than not."""
    spare = st.one_of(st.just(0), st.just(0), st.integers(0, tile - 1))
    return st.builds(lambda whole, spare: whole * tile + spare, st.integers(1, most), spare)


def shapes(tiling):
    return st.tuples(
        extents(tiling.TLE_REMOTE_BM, 4),
        extents(tiling.TLE_REMOTE_BN, 600),
        extents(tiling.TLE_REMOTE_BK, 200),
    )


# Sides that are powers of two, give or take one, put many products right at the limit.
HUGE_SIDES = st.builds(lambda power, off: 2**power + off, st.integers(9, 21), st.integers(-1, 1))

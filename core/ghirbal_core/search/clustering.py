"""Clusters copies, truncated copies and close rewordings of a text, in near-linear time.

MinHash (Broder, 1997) proposes a few neighbours for each text. Label propagation then moves each
text to the largest neighbouring cluster whose *core*, the words common among its members, it
resembles. Comparing with the core tolerates a different edit in each copy, and prevents the
chains of pairwise matches that would join unrelated texts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

from ghirbal_core.search.signatures import CONTENT_BIT, TextSignatures
from ghirbal_models.text.ngrams import SparseMatrix
from ghirbal_models.utils.scores import BoolArray, IntArray

MIN_CONTENT_WORDS = 3  # shorter texts are clustered only with exact copies

_BAND_COUNT = 24
_HASHES_PER_BAND = 3
_MIN_NEIGHBOUR_COSINE = 0.4
_MIN_COSINE = 0.6
_MIN_SHARED_WORDS = 5
_MAX_ADDED_WORDS = 2  # a text too short for `_MIN_SHARED_WORDS` may only gain or lose these
# The core of a cluster of this size has lost its members' edits, so weaker evidence suffices.
_ESTABLISHED_SIZE = 5
_MIN_ESTABLISHED_COSINE = 0.55
_MIN_ESTABLISHED_SHARED_WORDS = 4
_MIN_CORE_SHARE = 0.35
_MAX_ITERATIONS = 10
_CHUNK_SIZE = 20_000  # rows per step; bounds the temporary arrays


def hash_integers(values: IntArray, seed: int = 0) -> IntArray:
    """Return a deterministic pseudo-random value for each of `values` (SplitMix64's finaliser)."""
    state = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15 * (seed + 1) % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return state.view(np.int64)


def _iter_chunks(row_count: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK_SIZE) for start in range(0, row_count, _CHUNK_SIZE))


def _iter_key_chunks(signatures: TextSignatures) -> Iterator[tuple[slice, IntArray, IntArray]]:
    """Yield chunks of texts as (their rows, the row of each of their keys, those keys)."""
    start = 0
    for chunk in _iter_chunks(len(signatures.lengths)):
        lengths = signatures.lengths[chunk]
        rows = np.repeat(np.arange(chunk.start, chunk.start + len(lengths)), lengths)
        yield chunk, rows, signatures.keys[start : start + len(rows)]
        start += len(rows)


def _build_binary_matrix(
    rows: IntArray, columns: IntArray, shape: tuple[int, int]
) -> scipy.sparse.csr_array:
    coordinates = rows.astype(np.int32), columns.astype(np.int32)
    return scipy.sparse.csr_array((np.ones(len(rows), dtype=bool), coordinates), shape=shape)


def _build_word_matrix(
    signatures: TextSignatures, row_mask: BoolArray
) -> tuple[scipy.sparse.csr_array, IntArray]:
    """Return the binary (texts, content words) matrix of the texts in `row_mask`, and the word key
    of each column.
    """
    vocabulary: IntArray = np.empty(0, dtype=np.uint32)
    for _, _, keys in _iter_key_chunks(signatures):
        vocabulary = np.union1d(vocabulary, keys[keys & CONTENT_BIT > 0])
    blocks = [scipy.sparse.csr_array((0, len(vocabulary)), dtype=bool)]
    for chunk, rows, keys in _iter_key_chunks(signatures):
        is_content, chunk_mask = keys & CONTENT_BIT > 0, row_mask[chunk]
        block = _build_binary_matrix(
            rows[is_content] - chunk.start,
            np.searchsorted(vocabulary, keys[is_content]),
            (len(chunk_mask), len(vocabulary)),
        )
        blocks.append(block[np.flatnonzero(chunk_mask).astype(np.int32)])
    return scipy.sparse.vstack(blocks, format="csr"), vocabulary.astype(np.int64)


def _count_shared_words(
    left: scipy.sparse.csr_array,
    left_rows: IntArray,
    right: scipy.sparse.csr_array,
    right_rows: IntArray,
) -> IntArray:
    counts = np.zeros(len(left_rows), dtype=np.int64)
    for chunk in _iter_chunks(len(left_rows)):
        counts[chunk] = np.diff(left[left_rows[chunk]].multiply(right[right_rows[chunk]]).indptr)
    return counts


def _compute_band_keys(
    words: scipy.sparse.csr_array, rows: IntArray, vocabulary: IntArray, band: int
) -> IntArray:
    """Return the hash of one band of MinHash values for each of `rows`, the non-empty rows."""
    seeds = range(band * _HASHES_PER_BAND, (band + 1) * _HASHES_PER_BAND)
    word_hashes = [hash_integers(vocabulary, seed).astype(np.int32) for seed in seeds]
    band_keys: IntArray = np.zeros(len(rows), dtype=np.int64)
    for chunk in _iter_chunks(len(rows)):
        offsets = words.indptr[rows[chunk]]
        columns = words.indices[offsets[0] : words.indptr[rows[chunk][-1] + 1]].astype(np.intp)
        for hashes in word_hashes:
            minima = np.minimum.reduceat(hashes[columns], offsets - offsets[0])
            band_keys[chunk] = hash_integers(band_keys[chunk] ^ minima)
    return band_keys


def _find_neighbours(words: scipy.sparse.csr_array, vocabulary: IntArray) -> scipy.sparse.csr_array:
    """Return the symmetric binary matrix of rows that collide in a MinHash band and share many
    words.
    """
    shape, word_counts = (words.shape[0],) * 2, np.diff(words.indptr).astype(np.int64)
    rows = np.flatnonzero(word_counts)
    neighbours = scipy.sparse.csr_array(shape, dtype=bool)
    for band in range(_BAND_COUNT):
        band_keys = _compute_band_keys(words, rows, vocabulary, band)
        # Pairing each row with the next in its bucket keeps a large bucket linear. The order
        # within a bucket differs by band, so that the same rows yield new pairs.
        order = np.argsort((band_keys & ~0xFFFF) | (hash_integers(rows, band) & 0xFFFF))
        collisions = np.flatnonzero(np.diff(band_keys[order]) == 0)
        first, second = np.sort([rows[order[collisions]], rows[order[collisions + 1]]], axis=0)
        shared_counts = _count_shared_words(words, first, words, second)
        is_neighbour = (shared_counts >= MIN_CONTENT_WORDS) & (
            shared_counts**2 >= _MIN_NEIGHBOUR_COSINE**2 * word_counts[first] * word_counts[second]
        )
        neighbours += _build_binary_matrix(first[is_neighbour], second[is_neighbour], shape)
    return neighbours + neighbours.T


def _compute_cores(
    words: scipy.sparse.csr_array, membership: scipy.sparse.csr_array
) -> scipy.sparse.csr_array:
    """Return the binary (clusters, words) matrix of the words common within each cluster.

    `membership` is the binary (clusters, texts) matrix.
    """
    sizes, member_count = np.diff(membership.indptr), membership.nnz
    summation = scipy.sparse.csr_array(
        (
            np.ones(member_count, dtype=np.int32),
            np.arange(member_count, dtype=np.int32),
            membership.indptr,
        ),
        shape=(len(sizes), member_count),
    )
    counts = summation @ words[membership.indices]
    min_counts = np.maximum(np.minimum(sizes, 2), _MIN_CORE_SHARE * sizes)
    is_core = counts.data >= np.repeat(min_counts, np.diff(counts.indptr))
    cores = scipy.sparse.csr_array((is_core, counts.indices, counts.indptr), shape=counts.shape)
    cores.eliminate_zeros()
    cores.sort_indices()
    return cores


def _resembles_core(
    shared_counts: IntArray,
    word_counts: IntArray,
    core_counts: IntArray,
    sizes: IntArray,
    post_counts: IntArray,
) -> BoolArray:
    """Test (text, cluster) pairs. `sizes` count a cluster's distinct texts, `post_counts` all."""
    cosines = shared_counts / np.sqrt(np.maximum(word_counts * core_counts.astype(np.int64), 1))
    is_reworded = np.where(
        sizes >= _ESTABLISHED_SIZE,
        (cosines >= _MIN_ESTABLISHED_COSINE) & (shared_counts >= _MIN_ESTABLISHED_SHARED_WORDS),
        (cosines >= _MIN_COSINE) & (shared_counts >= _MIN_SHARED_WORDS),
    )
    is_extended = (shared_counts == np.minimum(word_counts, core_counts)) & (
        np.abs(word_counts - core_counts) <= _MAX_ADDED_WORDS
    )
    # The shortest texts occur within others by chance, unless they are slogans with many copies.
    is_slogan = (post_counts >= _ESTABLISHED_SIZE) | (word_counts == core_counts)
    min_shared_counts = MIN_CONTENT_WORDS + ~is_slogan
    return np.asarray(is_reworded | (is_extended & (shared_counts >= min_shared_counts)))


def _iter_core_matches(
    words: scipy.sparse.csr_array,
    neighbours: scipy.sparse.csr_array,
    membership: scipy.sparse.csr_array,
    post_counts: IntArray,
) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield chunks of (rows, clusters) where a member or its neighbour resembles the core."""
    # Each chunk of clusters has about `_CHUNK_SIZE` members.
    starts = np.unique(
        np.searchsorted(membership.indptr, np.arange(0, membership.nnz, _CHUNK_SIZE), "right") - 1
    )
    word_counts = np.diff(words.indptr)
    for start, end in pairwise([*starts, membership.shape[0]]):
        members = membership[start:end]
        cores = _compute_cores(words, members)
        clusters, rows = (members @ neighbours + members).tocoo().coords
        is_match = _resembles_core(
            _count_shared_words(words, rows, cores, clusters),
            word_counts[rows],
            np.diff(cores.indptr)[clusters],
            np.diff(members.indptr)[clusters],
            post_counts[start + clusters],
        )
        yield rows[is_match], start + clusters[is_match]


def _propagate_labels(
    words: scipy.sparse.csr_array, neighbours: scipy.sparse.csr_array, copy_counts: IntArray
) -> IntArray:
    """Return (2, links) rows: each row of `words` that has `neighbours`, and its
    cluster's first.
    """
    rows = np.flatnonzero(np.diff(neighbours.indptr))
    row_count, copy_counts = words.shape[0], copy_counts[rows]
    labels: IntArray = np.arange(len(rows))
    for _ in range(_MAX_ITERATIONS if len(rows) else 0):
        post_counts = np.bincount(labels, copy_counts).astype(np.int64)
        membership = _build_binary_matrix(labels, rows, (len(post_counts), row_count))
        # A rank encodes (post count, label). A row that matches no core keeps a negative one.
        ranks = -1 - np.arange(row_count)
        for matched_rows, clusters in _iter_core_matches(
            words, neighbours, membership, post_counts
        ):
            np.maximum.at(ranks, matched_rows, post_counts[clusters] * row_count + clusters)
        ranks = ranks[rows]
        _, new_labels = np.unique(
            np.where(ranks < 0, ranks, ranks % row_count), return_inverse=True
        )
        if np.array_equal(new_labels, labels):
            break
        labels = new_labels
    return np.stack([rows, rows[_find_first_rows(labels)]])


def _iter_prefix_hashes(
    signatures: TextSignatures,
) -> Iterator[tuple[IntArray, IntArray, IntArray]]:
    """Yield chunks of (rows, lengths, hashes), with an entry for each proper prefix of
    each text.
    """
    for chunk, rows, keys in _iter_key_chunks(signatures):
        lengths = signatures.lengths[chunk]
        text_starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
        positions = np.arange(len(rows)) - text_starts
        terms = hash_integers((keys | CONTENT_BIT).astype(np.int64) | positions << 32)
        sums = np.cumsum(terms) - terms  # integer overflow is intended
        yield rows, positions, sums - sums[text_starts]


def _link_truncated_copies(signatures: TextSignatures) -> IntArray:
    """Return (2, links) rows: a truncated text, and the longest text that starts as it does."""
    truncated_parts = [np.empty((2, 0), dtype=np.int64)]
    for rows, lengths, hashes in _iter_prefix_hashes(signatures):
        is_cut = signatures.may_be_truncated[rows] & (lengths == signatures.lengths[rows] - 1)
        truncated_parts.append(np.stack([rows[is_cut], hashes[is_cut]]))
    truncated_rows, truncated_hashes = np.hstack(truncated_parts)
    prefixes, prefix_indices = np.unique(truncated_hashes, return_inverse=True)
    row_count, ranks = len(signatures.lengths), np.zeros(len(prefixes), dtype=np.int64)
    for rows, _, hashes in _iter_prefix_hashes(signatures) if len(prefixes) else ():
        indices = np.minimum(np.searchsorted(prefixes, hashes), len(prefixes) - 1)
        is_match = prefixes[indices] == hashes
        matched_rows = rows[is_match]
        np.maximum.at(
            ranks, indices[is_match], signatures.lengths[matched_rows] * row_count + matched_rows
        )
    return np.stack([truncated_rows, ranks[prefix_indices] % max(row_count, 1)])


def _find_first_rows(keys: IntArray) -> IntArray:
    """Return, for each of `keys`, the first row that has it."""
    _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first_rows.astype(np.int32)[inverse]


@dataclass(frozen=True)
class ClusteringInput:
    """All that clustering needs of the signatures, which a caller can therefore release."""

    copy_counts: IntArray  # by row; 0 for all but the first of exact copies
    words: SparseMatrix  # a row for each text that has a copy count
    vocabulary: IntArray
    fixed_links: IntArray  # (2, links) rows: exact and truncated copies

    @classmethod
    def from_signatures(cls, signatures: TextSignatures, exact_keys: IntArray) -> ClusteringInput:
        """`exact_keys` are equal among exact copies, which are compared once."""
        original_rows = _find_first_rows(exact_keys)
        copy_counts = np.bincount(original_rows, minlength=len(exact_keys)).astype(np.int32)
        copy_rows = np.flatnonzero(copy_counts == 0)
        fixed_links = np.hstack(
            [np.stack([copy_rows, original_rows[copy_rows]]), _link_truncated_copies(signatures)],
            dtype=np.int32,
        )
        return cls(copy_counts, *_build_word_matrix(signatures, copy_counts > 0), fixed_links)

    def compute_clusters(self) -> IntArray:
        """Return, for each text, the lowest row of its cluster."""
        rewording_links = _propagate_labels(
            self.words,
            _find_neighbours(self.words, self.vocabulary),
            self.copy_counts[self.copy_counts > 0],
        )
        first, second = np.hstack(
            [np.flatnonzero(self.copy_counts)[rewording_links], self.fixed_links]
        )
        graph = _build_binary_matrix(first, second, (len(self.copy_counts),) * 2)
        components = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
        return _find_first_rows(components).astype(np.int64)


def cluster_signatures(signatures: TextSignatures, exact_keys: IntArray) -> IntArray:
    """Return, for each text, the lowest row of its cluster. Equal `exact_keys` share a cluster."""
    return ClusteringInput.from_signatures(signatures, exact_keys).compute_clusters()

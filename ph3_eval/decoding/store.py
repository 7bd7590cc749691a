"""One layer's keys or values, for the rows being continued."""

from torch import Tensor

from ph3_eval.decoding.lookups import as_keys


class Store:
    """Its memory serves one shape after another, since fresh pages are slow to come by."""

    def __init__(self, like: Tensor, is_table: bool) -> None:
        self._heads, self._size, self._is_table = like.shape[1], like.shape[3], is_table
        self._memory = like.new_empty(0)
        self.states = like.new_empty(0, self._heads, 0, self._size)
        """As [rows, heads, width, size]."""

    def reshape(self, rows: int, width: int, most_tokens: int, kept: tuple[int, int]) -> None:
        """All but the `kept` rows and columns become zeros. There is room for `most_tokens`."""
        held = self.states[: kept[0], :, : kept[1]].clone()
        size = self._size + self._is_table
        if len(self._memory) < (count := rows * width * self._heads * size):
            self._memory = held.new_empty(max(count, most_tokens * self._heads * size))
        flat = self._memory[:count].zero_()
        if self._is_table:
            self.states = as_keys(flat.view(rows, self._heads, size, width))
        else:
            self.states = flat.view(rows, self._heads, width, size)
        self.states[: len(held), :, : held.shape[2]] = held

from copy import deepcopy

import pytest
import torch
from transformers import DebertaV2Config, DebertaV2Model

from zhupi.models.layers import skip_absent_positions


@pytest.mark.parametrize("length", [1, 5, 20, 70])
@pytest.mark.parametrize("buckets", [16, -1])
def test_skipping_absent_positions_changes_no_state(length, buckets):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    relative = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": buckets}
    config = DebertaV2Config(
        vocab_size=9,
        max_relative_positions=32,
        share_att_key=True,
        initializer_range=0.5,
        **sizes,
        **relative,
    )
    plain = DebertaV2Model(config).eval()
    skip_absent_positions(quick := deepcopy(plain))
    ids = torch.randint(9, (3, length))
    torch.testing.assert_close(quick(ids).last_hidden_state, plain(ids).last_hidden_state, atol=1e-4, rtol=0)

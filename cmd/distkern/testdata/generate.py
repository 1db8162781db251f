"""Write the fixtures with NumPy, pandas and safetensors themselves. Run it in this folder."""

import numpy as np
import pandas as pd
import torch
from safetensors.torch import save_file

LOGITS = np.arange(6, dtype="f4").reshape(3, 2) / 4 - 1

np.savez("plain.npz", logits=LOGITS, other=np.zeros(2))
np.savez_compressed("packed.npz", np.asfortranarray(LOGITS))

tensors = {name: torch.tensor(LOGITS).to(getattr(torch, name)) for name in ("bfloat16", "float16", "float64")}
tensors |= {"counts": torch.tensor([3, -1], dtype=torch.int16), "tiny": torch.zeros(2).to(torch.float8_e4m3fn)}
save_file(tensors, "tensors.safetensors", metadata={"format": "pt"})

frame = pd.DataFrame({"id": ["a", "b", "c"], "logit_0": LOGITS[:, 0], "logit_1": LOGITS[:, 1], "y": [0.5, None, 0.25]})
frame.to_csv("frame.csv.gz", compression={"method": "gzip", "mtime": 0})
frame.to_parquet("frame.parquet")

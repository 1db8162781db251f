"""Whether a peer computed the same thing as distkern. How accurately is for accuracy.py to say."""

import numpy as np

# In float32 the peers lose most digits on some ordinary inputs, while another function would agree on almost none.
RELATIVE_TOLERANCE = 0.01
WANTED_SHARE = 0.7
LEVELS = np.linspace(0.05, 0.95, 19)


def require_agreement(got: np.ndarray, want: np.ndarray, random: bool) -> None:
    """Draws come from different generators, so only their quantiles are compared."""
    if got.shape != want.shape:
        raise ValueError(f"its result has the shape {got.shape}, and distkern's {want.shape}")
    if random:
        # Each quantile of ours must lie between two of theirs, six standard errors to either side.
        slack = 6 / np.sqrt(got.size)
        low, up = np.quantile(got, np.clip([LEVELS - slack, LEVELS + slack], 0, 1))
        agrees = (low <= (quantiles := np.quantile(want, LEVELS))) & (quantiles <= up)
    else:
        agrees = np.isclose(got, want, rtol=RELATIVE_TOLERANCE, atol=np.finfo(np.float32).tiny)
    if (share := agrees.mean()) < WANTED_SHARE:
        raise ValueError(f"only {share:.0%} of its results agree with distkern's")
